/* The server's socket, and the names under which it may be asked for. */
#pragma once

#include "base/error.h"

typedef struct {
	int fd;
	const char *name; /* as the user gave it */
	bool is_loopback;
	char *url;
} kf_listener;

/* NAME is an address or a host name, and must outlive LISTENER. Fails with KF_ERROR_INPUT. */
bool kf_listener_open(kf_listener *listener, const char *name, const char *port, GError **error);
void kf_listener_clear(kf_listener *listener);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_listener, kf_listener_clear)

/*
 * Whether a Host header names this server. A foreign page can point its own name at our address,
 * and would then count as our origin. The port may be any, as it is behind an SSH tunnel.
 */
bool kf_listener_is_named(const kf_listener *listener, const char *header);

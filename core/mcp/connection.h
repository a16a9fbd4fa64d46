/* Requests to one process of a server. Tasks may ask side by side. */
#pragma once

#include "mcp/message.h"

typedef struct kf_mcp_connection kf_mcp_connection;

/* SETTINGS is the server's entry in the config file. */
kf_mcp_connection *kf_mcp_connection_new(const json_t *settings, GError **error);
kf_mcp_connection *kf_mcp_connection_ref(kf_mcp_connection *connection);
/* The last reference kills the process. */
void kf_mcp_connection_unref(kf_mcp_connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_mcp_connection, kf_mcp_connection_unref)
/* The same, but it first lets the process end by itself, which blocks for a moment. */
void kf_mcp_connection_close(kf_mcp_connection *connection);

/* Whether the server is there, and has kept to the protocol. */
bool kf_mcp_connection_is_sound(const kf_mcp_connection *connection);

typedef struct {
	const char *method;
	json_t *params; /* an object, which is taken */
	double seconds;
	bool is_cancellable;             /* the server is told if nobody waits any more */
	const kf_mcp_progress *progress; /* NULL, unless the params have a "_meta" for its token */
} kf_mcp_question;

/*
 * Returns the response, which may hold an error. Fails with KF_ERROR_CANCELLED, KF_ERROR_TIMEOUT
 * or KF_ERROR_CRASHED, saying what the server did and last printed.
 */
json_t *kf_mcp_ask(kf_mcp_connection *connection, const kf_mcp_question *question, GError **error);
/* Takes PARAMS, which may be NULL. */
void kf_mcp_notify(kf_mcp_connection *connection, const char *method, json_t *params);

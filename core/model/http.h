/* HTTP for tasks. All transfers share one pool of connections, and run while any task waits. */
#pragma once

#include "base/json.h"

typedef struct {
	const char *url;      /* http or https */
	const char *body;     /* JSON or "" to post, or NULL to get. It must outlive the transfer */
	char *const *headers; /* "Name: value", ending in NULL */
	size_t limit;         /* of the response's body, once inflated */
	long redirects;       /* how many to follow. Headers would go along, so none with a key */
} kf_http_request;

typedef enum {
	KF_HTTP_SOUND,
	KF_HTTP_UNREACHABLE, /* there was no connection */
	KF_HTTP_BROKEN,      /* the connection failed on the way */
	KF_HTTP_HOPELESS,    /* a limit or a certificate: trying again would end the same */
} kf_http_fault;

typedef struct {
	long status;
	json_t *headers; /* by their names in lower case */
	GString *body;   /* what has come so far. The caller may empty it, or at the end take it */
	bool ended;
	kf_http_fault fault;
} kf_http;

kf_http *kf_http_start(const kf_http_request *request, GError **error);
/* Also abandons a transfer that has not ended. */
void kf_http_free(kf_http *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_http, kf_http_free)

/* Waits for more of the body, or for its end. Any status is a success. */
bool kf_http_wait(kf_http *http, gint64 deadline, GError **error);

/* How far off the date in a response's header is. 0 if DATE, which may be NULL, is none. */
double kf_http_seconds_until(const char *date);

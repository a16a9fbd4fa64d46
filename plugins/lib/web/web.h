/*
 * A well-mannered client of public services: it names itself, keeps a pause between requests to one
 * host, waits when told to, and leaves a host alone that keeps refusing. Link kf_web, and declare
 * KFLOW_NEEDS_NETWORK. Its waiting counts against the tool's timeout.
 */
#pragma once

#include <kflow/plugin.h>

#include "lib/fields.h"
#include "lib/mail/stream.h"

#define KF_WEB_ERROR g_quark_from_static_string("kf-web")
enum {
	KF_WEB_MISSING, /* the service answered that it has no such thing */
	KF_WEB_FAILED,  /* it might have, another time */
};

typedef struct kf_web kf_web;

/* CONTACT, a URL or an address for the User-Agent, may be NULL. PAUSE is in seconds. */
kf_web *kf_web_new(kflow_call *call, const char *contact, double pause);
void kf_web_free(kf_web *web);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_web, kf_web_free)

typedef struct {
	kf_span body; /* followed by a NUL */
	int status;
	json_t *response;
	kflow_call *call;
	const kflow_bytes *loan;
} kf_page;

/* Both fail unless the status is 2xx and the answer is something other than a web page. */
kf_page *kf_web_get(kf_web *web, const char *url, GError **error);
/* REQUEST is kflow_http()'s, and is taken over. One that asks for text/html may get it. */
kf_page *kf_web_send(kf_web *web, json_t *request, GError **error);
void kf_page_free(kf_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_page, kf_page_free)

/* "" if there is no such header. NAME is in lower case. */
const char *kf_page_header(const kf_page *page, const char *name);
json_t *kf_page_json(const kf_page *page, const char *url, GError **error);

/* LINK, which may be relative and have "&amp;" in it, as a URL. NULL if it is none. */
char *kf_url_resolve(const char *base, const char *link);
/* The value of a parameter in URL's query, or NULL. */
char *kf_url_parameter(const char *url, const char *name);

/* A file of any size, which comes in pieces if the server can do that. */
typedef struct kf_download kf_download;

kf_download *kf_download_new(kf_web *web, const char *url);
/* The kf_stream_source. DATA is the download. */
ssize_t kf_download_read(void *data, const void **bytes);
/* Why it broke off, or NULL. */
const GError *kf_download_error(const kf_download *download);
void kf_download_free(kf_download *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_download, kf_download_free)

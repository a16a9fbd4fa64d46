/* One call as the worker sees it, and what the functions of plugin.h are built from. */
#pragma once

#include <kflow/plugin.h>

#include "base/channel.h"

struct kflow_call {
	const json_t *step;
	bool ends_turn;

	GMutex lock; /* for the rest, which the plugin's threads share */
	const char *error;
	kf_error_code error_code;
	GStringChunk *reasons; /* all of this call's, since another thread may hold an older one */
	GHashTable *loans;
};

void kf_call_init(kflow_call *call, const json_t *step);
void kf_call_clear(kflow_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kflow_call, kf_call_clear)

/* Makes ERROR, which it takes, the call's latest. Returns false. */
bool kf_call_fail(kflow_call *call, GError *error);
/* Takes BYTES, which a NUL follows, and lends them to the plugin. */
const kflow_bytes *kf_call_lend(kflow_call *call, GBytes *bytes);

/* Asks kflow for a service, from any thread. Takes REQUEST; REPLY may be NULL. */
bool kf_ask(const char *service, json_t *request, GBytes *bytes, kf_message *reply, GError **error);
/* The same for the plugin, which gets the error, and one part of the reply. */
bool kf_call_ask(kflow_call *call, const char *service, json_t *request, const void *data,
		 size_t size);
json_t *kf_call_ask_json(kflow_call *call, const char *service, json_t *request);
const kflow_bytes *kf_call_ask_bytes(kflow_call *call, const char *service, json_t *request);

/* The workspace may have changed, so the next read asks for it again. */
void kf_trees_expire(void);

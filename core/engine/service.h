/* What the host does for a plugin. Each file in engine/services/ offers some of it. */
#pragma once

#include "base/channel.h"
#include "base/util.h"
#include "engine/host.h"

typedef struct {
	const char *name;
	unsigned need; /* the KFLOW_NEEDS_* that the plugin must have declared, or 0 */
	/*
	 * REQUEST comes from the plugin, so nothing in it is trusted. An error goes back to the
	 * plugin. This runs in the calling task, and may wait. call->workspace is the call's own
	 * fork, whose edits count if the call succeeds and the tool is not read-only.
	 */
	bool (*serve)(kf_host *host, kf_call *call, const kf_message *request, kf_message *reply,
		      GError **error);
} kf_service;

#define KF_SERVICE(SERVICE) KF_TABLE_ENTRY(kf_services, SERVICE)

const kf_config *kf_host_config(const kf_host *host);
/* A service's own state, which lasts as long as the host: g_datalist_get_data() and its kin. */
GData **kf_host_state(kf_host *host);
/* Whether PATH is, or lies in, something that the user gave as an input. */
bool kf_host_is_granted(const kf_host *host, const char *path);

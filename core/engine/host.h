/* Calls tools and serves what they ask for. A run has one host, and so has `kflow tool`. */
#pragma once

#include "engine/commons.h"
#include "plugin/registry.h"
#include "workspace/workspace.h"

typedef struct kf_host kf_host;

/* Who hears what a call reports. Any member may be NULL. */
typedef struct {
	void (*progress)(void *data, const char *line);
	bool (*attach)(void *data, const char *name, GBytes *content, GError **error);
	/* The kind of sandbox that the call used: "jail", "vm (kvm)", ... */
	void (*sandbox)(void *data, const char *kind);
	void *data;
} kf_call_observer;

typedef struct {
	const kf_tool *tool;
	const json_t *args;
	kf_workspace *workspace; /* gets the call's edits if it succeeds */
	const json_t *step;      /* what kflow_step() returns; may be NULL */
	const json_t *shape;     /* from kf_host_shape(), in place of the tool's schemas; or NULL */
	kf_call_observer observer;

	bool ends_turn; /* out: the tool called kflow_end_turn() */

	/* The host's own count of what the plugin has asked for, which has limits. */
	struct {
		size_t attached, written;
		gint64 progress_clock;
	} used;
} kf_call;

/* CONFIG must outlive the host. With no COMMONS it gets its own. */
kf_host *kf_host_new(const kf_config *config, kf_commons *commons);
kf_commons *kf_host_commons(const kf_host *host);
/*
 * For a plugin's author: show what workers print, or run them, unconfined, under DEBUGGER, a
 * command such as { "gdb", "--args", NULL } that must outlive the host.
 */
void kf_host_debug(kf_host *host, bool echo, const char *const *debugger);
/* Ends the workers and sandboxes that no other host shares. */
void kf_host_free(kf_host *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_host, kf_host_free)

/*
 * Lets plugins with KFLOW_NEEDS_INPUTS read each string in VALUES that SCHEMA calls a path, and
 * makes it absolute. Only for what the user typed, never for what a model said.
 */
void kf_host_grant_paths(kf_host *host, const json_t *schema, json_t *values);

/*
 * Checks the arguments, runs the tool in a worker, and checks its results. Tasks may call side by
 * side. Bad arguments are a KF_ERROR_MISTAKE; a worker that dies or hangs is a KF_ERROR_CRASHED.
 */
json_t *kf_host_call(kf_host *host, kf_call *call, GError **error);
/* {"arguments": SCHEMA, "results": SCHEMA} of call->tool for call->step. */
json_t *kf_host_shape(kf_host *host, kf_call *call, GError **error);

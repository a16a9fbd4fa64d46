/* kflow's side of one worker process, and the limits that it is held to. */
#pragma once

#include "base/channel.h"
#include "plugin/protocol.h"
#include "plugin/registry.h"

typedef struct kf_worker kf_worker;

typedef struct {
	unsigned memory_mb;
	bool echo; /* show what the plugin prints */
	/* A command such as gdb. Under it the worker has the terminal, no confinement and no limit.
	 */
	const char *const *debugger;
} kf_worker_options;

/* Says why this kernel cannot confine a worker. */
bool kf_worker_check_kernel(GError **error);

/* GRANTS, which may be NULL, are options from protocol.h that name what the plugin may open. */
kf_worker *kf_worker_start(const kf_plugin *plugin, const char *const *grants,
			   const kf_worker_options *options, GError **error);
/* Kills it. */
void kf_worker_free(kf_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_worker, kf_worker_free)
/* Asks it to stop, and frees it once it has had a moment for that. */
void kf_worker_dismiss(kf_worker *worker);
/* Waits for the dismissed ones. This blocks, since a cancelled task cannot wait. */
void kf_worker_await_dismissed(void);

bool kf_worker_matches(const kf_worker *worker, const kf_plugin *plugin, const char *const *grants);
/* Whether it has neither died nor spoken out of turn since its last call. */
bool kf_worker_is_ready(const kf_worker *worker);

/* Starts the clock for one call. */
void kf_worker_begin(kf_worker *worker, double seconds);
/* Takes the time from SINCE until now off that clock. */
void kf_worker_excuse(kf_worker *worker, gint64 since);

/*
 * Both fail with KF_ERROR_CANCELLED, or with a KF_ERROR_CRASHED that says what the plugin did and
 * last printed. The worker is then of no more use.
 */
bool kf_worker_send(kf_worker *worker, const json_t *json, GBytes *bytes, GError **error);
bool kf_worker_receive(kf_worker *worker, kf_message *message, GError **error);

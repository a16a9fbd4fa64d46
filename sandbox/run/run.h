/* One command over one tree: found in the cache, or run by a backend. */
#pragma once

#include "sandbox/backend.h"
#include "sandbox/layer/store.h"
#include "sandbox/run/progress.h"
#include "sandbox/run/system.h"
#include "workspace/workspace.h"

typedef struct {
	const json_t *request; /* from kf_request_check() */
	const char *owner;     /* whose keys these are */
	const kf_tree *tree;
	kf_workspace *workspace; /* for TakeEdits and History */
	const kf_system *system;
	unsigned jobs;
	kf_progress progress;
	/* As a backend's run(). It is called only if the cache has no answer. */
	bool (*execute)(void *data, kf_sandbox_job *job, int *status, const char **kind,
			GError **error);
	void *data;
} kf_sandbox_command;

typedef struct {
	kf_layer *layer; /* a draft unless it is kept; NULL if CachedOnly found none */
	GBytes *output;
	const char *kind;
	int status;
	bool was_cached, timed_out;
	json_t *edited;
} kf_sandbox_result;

/* RESULT must start zeroed, and be cleared whatever this returns. */
bool kf_sandbox_run(kf_sandbox_command *run, kf_sandbox_result *result, GError **error);
void kf_sandbox_result_clear(kf_sandbox_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_sandbox_result, kf_sandbox_result_clear)

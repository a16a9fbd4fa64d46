/*
 * A run that has no flow: a model outside kflow says what to call, and when. Tasks may call side by
 * side. No path in the arguments counts as one that the user gave.
 */
#pragma once

#include "engine/run.h"

typedef struct kf_session kf_session;

typedef struct {
	const json_t *args;
	/* Hears of each step that starts inside the call, and of what tools report. */
	void (*progress)(void *data, const char *line);
	void *data;
} kf_session_call;

/* Takes WORKSPACE. The run is stored with the first call. ENGINE and OPTIONS must outlive it. */
kf_session *kf_session_new(const kf_engine *engine, const char *name, kf_workspace *workspace,
			   const kf_run_options *options, GError **error);
/* Once all calls have returned. FAILURE is what has ended the session, or NULL. */
bool kf_session_end(kf_session *session, const GError *failure, GError **error);
void kf_session_free(kf_session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_session, kf_session_free)

/* A call sees the edits of all tool calls that were made before it, and waits for those. */
json_t *kf_session_call_tool(kf_session *session, const kf_tool *tool, const kf_session_call *call,
			     GError **error);
/*
 * Runs FLOW with INPUTS in WORKSPACE or, if that is NULL, in a copy of the session's. So its edits
 * last only as long as it does. The call's arguments are only recorded.
 */
json_t *kf_session_call_flow(kf_session *session, const kf_flow *flow, const json_t *inputs,
			     kf_workspace *workspace, const kf_session_call *call, GError **error);

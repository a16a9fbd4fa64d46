/* The tools of one agent: what the model is told of them, and making one call. */
#pragma once

#include "engine/scope.h"

typedef struct {
	kf_scope *scope;
	const kf_agent *agent;
	json_t *step;   /* what kflow_step() returns */
	json_t *shapes; /* by name, for the tools that shape themselves */
	GQueue recent;  /* checksums of the latest calls */
} kf_toolbox;

/* The scope is inside the agent's span. */
kf_toolbox *kf_toolbox_new(kf_scope *scope, const kf_step *step, GError **error);
void kf_toolbox_free(kf_toolbox *toolbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_toolbox, kf_toolbox_free)

/* For kf_chat_new(). */
json_t *kf_toolbox_declarations(const kf_toolbox *toolbox);

/* Fails with what to tell the model if its CALL is not to be run. TOOL is NULL if unknown. */
bool kf_toolbox_vet(kf_toolbox *toolbox, const kf_agent_tool *tool, const json_t *call,
		    GError **error);
/* The scope is inside the call's span. Results that end the agent's turn are validated. */
json_t *kf_toolbox_call(const kf_toolbox *toolbox, kf_scope *scope, const kf_agent_tool *tool,
			const json_t *args, GError **error);
/* Once the model has lost sight of earlier answers, asking again is no repeat. */
void kf_toolbox_forget_calls(kf_toolbox *toolbox);

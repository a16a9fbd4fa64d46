/* The tools of one agent: what the model is told of them, and answering its calls. */
#pragma once

#include "engine/scope.h"

typedef struct kf_toolbox kf_toolbox;

/* The scope is inside the agent's span. */
kf_toolbox *kf_toolbox_new(kf_scope *scope, const kf_step *step, GError **error);
void kf_toolbox_free(kf_toolbox *toolbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_toolbox, kf_toolbox_free)

/* For kf_chat_new(). */
json_t *kf_toolbox_declarations(const kf_toolbox *toolbox);

typedef struct {
	json_t *answers; /* for kf_chat_add_answers() */
	json_t *results; /* the agent's, if a call delivered them */
	char *complaint; /* if no call was in order, what was wrong with the last */
} kf_round;

void kf_round_clear(kf_round *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_round, kf_round_clear)

/* Runs the calls of the turn NUMBER. What the model got wrong becomes an answer, not an error. */
bool kf_toolbox_answer(kf_toolbox *toolbox, unsigned number, const json_t *calls, kf_round *round,
		       GError **error);
/* Once the model has lost sight of earlier answers, asking again is no repeat. */
void kf_toolbox_forget_calls(kf_toolbox *toolbox);

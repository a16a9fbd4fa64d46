/* The calls of one turn: running each in a span, and gathering the answers. */
#pragma once

#include "engine/agent/toolbox.h"

typedef struct {
	json_t *answers; /* for kf_chat_add_answers() */
	json_t *results; /* the agent's, if a call delivered them */
	char *complaint; /* if no call was in order, what was wrong with the last */
} kf_round;

void kf_round_clear(kf_round *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_round, kf_round_clear)

/* Runs the calls of the turn NUMBER. What the model got wrong becomes an answer, not an error. */
bool kf_round_run(kf_toolbox *toolbox, unsigned number, const json_t *calls, kf_round *round,
		  GError **error);

/* An agent's conversation, which is summarised when it grows too long. */
#pragma once

#include "engine/scope.h"

typedef struct kf_history kf_history;

/* The scope's span is the agent's, and has its name, instruction and prompt. */
kf_history *kf_history_new(kf_scope *scope, kf_role *role, json_t *tools);
void kf_history_free(kf_history *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_history, kf_history_free)

/* Asks for the turn NUMBER and adds it. *compacted tells if earlier turns had to go. */
json_t *kf_history_next_turn(kf_history *history, unsigned number, bool *compacted, GError **error);
void kf_history_add_answers(kf_history *history, const json_t *calls, const json_t *answers);
/* Something for the model to hear before its next turn. */
void kf_history_remark(kf_history *history, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The task and the turns as plain text for another model, with long parts cut. */
char *kf_history_transcript(const kf_history *history, size_t limit);

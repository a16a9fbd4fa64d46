/* The side of a conversation that faces the providers. */
#pragma once

#include "model/model.h"

/*
 * The body of the request for the next turn, lent until this is called again. Only what is new in
 * the history is serialised.
 */
const char *kf_chat_request(kf_chat *chat, const kf_model *model);
/* The place that the next turn will have. */
size_t kf_chat_position(const kf_chat *chat);

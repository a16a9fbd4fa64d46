/* One model call, as a span. */
#pragma once

#include "engine/scope.h"

typedef struct {
	const char *key, *name; /* of the span */
	kf_role *role;
	kf_chat *chat;
	const char *remark; /* what the engine has just told the model, or NULL */
	bool can_shorten;   /* the caller goes on from a KF_ERROR_OVERFLOW, with a shorter chat */
} kf_question;

/*
 * Returns the turn, as kf_model_ask() has it: from the journal, a recording, the role's model or
 * its fallback.
 */
json_t *kf_ask(const kf_scope *scope, const kf_question *question, GError **error);

/* A model that calls tools until it has an answer. */
#pragma once

#include "engine/scope.h"

/*
 * Runs the agent in a span under KEY, and returns its results, with its reply among them if it has
 * one. An agent that gives up, wanders off or is stopped fails with KF_ERROR_MISTAKE.
 */
json_t *kf_agent_run(const kf_scope *scope, const kf_step *step, const char *key, GError **error);

/* Sets KF_REQUEST to the agent's first request: {Instruction, Prompt, Tools}. Asks no model. */
bool kf_agent_rehearse(kf_scope *scope, const kf_step *step, GError **error);

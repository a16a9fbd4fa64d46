/* Talking to a language model, whoever serves it. */
#pragma once

#include "base/json.h"

typedef struct kf_model kf_model;
typedef struct kf_chat kf_chat;

/*
 * SPEC is PROVIDER:MODEL[@BASE_URL]. SETTINGS, which may be NULL, is the config file's "requests"
 * section. Fails with KF_ERROR_INPUT, also if the vendor's own server is meant and its key is
 * not in the environment. Touches no network.
 */
kf_model *kf_model_new(const char *spec, const json_t *settings, GError **error);
void kf_model_free(kf_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_model, kf_model_free)

/* The MODEL part. */
const char *kf_model_name(const kf_model *model);
/* The spec as it may be shown and stored: without any credentials in its URL. */
const char *kf_model_spec(const kf_model *model);

/*
 * A conversation, which only grows. Any model can carry it on: a turn goes back as it came to the
 * model that made it, and is rebuilt from its common fields for another.
 *
 * TOOLS is [{"name", "description", "parameters": SCHEMA}], and may be NULL.
 */
kf_chat *kf_chat_new(const char *instruction, const json_t *tools);
void kf_chat_free(kf_chat *chat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_chat, kf_chat_free)

void kf_chat_add_user(kf_chat *chat, const char *text);
/* TURN is from kf_model_ask(), perhaps by way of the journal. It may be empty or cut off. */
void kf_chat_add_turn(kf_chat *chat, const json_t *turn);
/* One for each of the last turn's calls, in their order: {"results": {...}} or {"error": TEXT}. */
void kf_chat_add_answers(kf_chat *chat, const json_t *answers);

/* Hears of retries and of how much has streamed in. */
typedef struct {
	void (*progress)(void *data, const char *line);
	void *data;
} kf_model_observer;

/*
 * Asks for the next turn, retrying what can pass. Tasks may ask side by side, each for a chat of
 * its own. Calls that lack an answer get an error for one. Returns
 *
 *	{"provider", "model",
 *	 "raw": the turn as the provider sent it,
 *	 "text", "thoughts": perhaps "",
 *	 "calls": [{"id", "name", "args": {...}, "fault"?: why the arguments could not be read}],
 *	 "stop": "done" | "length" | "refused",  "refusal"?: the reason given,
 *	 "usage": {"input", "cached", "cache_write", "output", "thinking"}}
 *
 * "input" is the whole prompt, of which "cached" and "cache_write" are parts. "output" leaves out
 * "thinking". Fails with KF_ERROR_OVERFLOW if the history is too long, KF_ERROR_PAUSED for a quota
 * that will not clear soon, KF_ERROR_CANCELLED, or else KF_ERROR_FAILED. No message holds a key.
 */
json_t *kf_model_ask(kf_model *model, kf_chat *chat, const kf_model_observer *observer,
		     GError **error);

/* A vector of numbers for each of TEXTS. */
json_t *kf_model_embed(kf_model *model, const json_t *texts, GError **error);

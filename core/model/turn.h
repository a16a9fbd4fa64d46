/* A model's turn while a provider reads it. model.h has the form in which it leaves. */
#pragma once

#include "base/json.h"

typedef struct {
	json_t *raw; /* borrowed */
	GString *text, *thoughts;
	json_t *calls;
	bool cut_off;
	char *refusal;
	json_int_t input, cached, cache_write, output, thinking;
} kf_turn;

void kf_turn_init(kf_turn *turn);
void kf_turn_clear(kf_turn *turn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_turn, kf_turn_clear)

/* Every argument but TURN may be NULL. */
void kf_turn_add_text(kf_turn *turn, const char *text);
void kf_turn_add_thoughts(kf_turn *turn, const char *text);
/* ARGUMENTS is an object, or JSON text. */
void kf_turn_add_call(kf_turn *turn, const char *id, const char *name, const json_t *arguments);
/* For a last call that the end of the output may have cut short. */
void kf_turn_doubt_last_call(kf_turn *turn);
/* The first reason given is kept. */
void kf_turn_refuse(kf_turn *turn, const char *category, const char *explanation);

/* A count of tokens: 0 if it is missing or absurd. */
json_int_t kf_tokens(const json_t *usage, const char *key);
/* Reads usage in either of OpenAI's forms, where the two names are those of its totals. */
void kf_turn_read_usage(kf_turn *turn, const json_t *usage, const char *input, const char *output);

/* POSITION, the turn's place in its chat, makes the ids of calls that lack one. */
json_t *kf_turn_to_json(kf_turn *turn, const char *provider, const char *model, size_t position);
/* An id that every vendor takes. */
json_t *kf_call_id(size_t position, size_t index);

/* Parses what a model's server sent, which may hold characters that jansson has no place for. */
json_t *kf_wire_parse(const char *text, size_t size, GError **error);

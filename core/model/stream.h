/* A reply that is being put together from its events. */
#pragma once

#include "base/json.h"

typedef struct {
	json_t *reply;
	json_t *notes; /* an object for the provider's own use */
	bool stopped;  /* a stop reason has come, without which a stream has failed */
	bool ended;    /* nothing that matters will follow */
	GHashTable *texts;
} kf_stream;

void kf_stream_init(kf_stream *stream);
void kf_stream_clear(kf_stream *stream);

/* Appends to a string in OBJECT in constant time. It shows there after kf_stream_settle(). */
void kf_stream_append(kf_stream *stream, json_t *object, const char *key, const char *piece);
/* The string so far, or NULL. */
const char *kf_stream_text(const kf_stream *stream, const json_t *object, const char *key);
void kf_stream_settle(kf_stream *stream);

/* OBJECT's member, which is made an empty one if it is missing or of another type. */
json_t *kf_object_in(json_t *object, const char *key);
json_t *kf_array_in(json_t *object, const char *key);
/* Copies the members of SOURCE, but for nulls and the one named EXCEPT, which may be NULL. */
void kf_overlay(json_t *object, const json_t *source, const char *except);
/* Whether OBJECT's member is the string VALUE. */
bool kf_member_is(const json_t *object, const char *key, const char *value);

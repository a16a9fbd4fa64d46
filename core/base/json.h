/* What jansson lacks. A function that returns a non-const json_t returns a new reference. */
#pragma once

#include <jansson.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Declares ITEM and visits each element of an array, which may be NULL. */
#define kf_json_each(ITEM, ARRAY)                                 \
	for (json_t * ITEM, *ITEM##_at = NULL;                    \
	     ((ITEM) = json_array_get(ARRAY, (size_t)ITEM##_at)); \
	     ITEM##_at = (json_t *)((size_t)ITEM##_at + 1))

/* Declares VALUE and visits each member of an object, which may be NULL. See kf_json_key(). */
#define kf_json_each_member(VALUE, OBJECT)                                       \
	for (json_t * VALUE, *VALUE##_at = json_object_iter((json_t *)(OBJECT)); \
	     ((VALUE) = json_object_iter_value(VALUE##_at));                     \
	     VALUE##_at = json_object_iter_next((json_t *)(OBJECT), VALUE##_at))

/* Inside kf_json_each_member(VALUE, ...), the member's name. */
#define kf_json_key(VALUE) json_object_iter_key(VALUE##_at)

/* A string of any bytes: NULs and what is not UTF-8 become U+FFFD. SIZE may be -1. */
json_t *kf_json_text(const char *bytes, gssize size);

/* A member's value; NULL, 0 or false if it is missing or of another type. */
const char *kf_json_string(const json_t *object, const char *key);
json_int_t kf_json_int(const json_t *object, const char *key);
double kf_json_number(const json_t *object, const char *key);
bool kf_json_bool(const json_t *object, const char *key);

/* Parses any value, past a byte order mark. Fails with KF_ERROR_INPUT, giving line and column. */
json_t *kf_json_parse(const char *text, gssize size, GError **error);
/*
 * The same for what another program wrote, which may quote a console log. As in kf_json_text(),
 * what a C string cannot hold becomes U+FFFD: bytes that are not UTF-8, \u0000, half a character.
 */
json_t *kf_json_parse_foreign(const char *text, size_t size, GError **error);
/* One compact line, to be freed with g_free(). */
char *kf_json_dump(const json_t *value);
/* The same, indented for people. */
char *kf_json_dump_pretty(const json_t *value);

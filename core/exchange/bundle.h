/*
 * A bundle is a whole run as one JSON value. It is what `--format json` writes, and what every
 * other form is turned into before it is stored:
 *
 *	{"format", "version", "run": ROW, "spans": [ROW], "attachments": [{"seq", "name", "blob"}],
 *	 "blobs": {ID: BASE64}}
 */
#pragma once

#include "base/json.h"

#define KF_BUNDLE_FORMAT "kflow-trajectory"
#define KF_BUNDLE_VERSION 1
#define KF_DEEPEST_NESTING 200

typedef enum {
	KF_FIELD_TEXT,
	KF_FIELD_COUNT,
	KF_FIELD_TIME,
	KF_FIELD_MONEY,
	KF_FIELD_OBJECT,
} kf_field_kind;

/* A list of fields ends in one with no name. */
typedef struct {
	const char *name;
	kf_field_kind kind;
	bool required;
} kf_field;

/* The columns that travel. The others only number the rows of one store. */
extern const kf_field kf_run_fields[], kf_span_fields[];

/* Null stands for a field that is left out. */
bool kf_fields_check(const kf_field *fields, const json_t *object, GError **error);
json_t *kf_fields_pick(const kf_field *fields, const json_t *object);

/* With no run yet, and nothing in it. */
json_t *kf_bundle_new(void);
bool kf_bundle_check(const json_t *bundle, GError **error);
GBytes *kf_bundle_blob(const json_t *encoded);
/* Returns the blob's id. */
json_t *kf_bundle_add_blob(json_t *bundle, const char *text);

/* The file that a batch is given: a JSON object on each line. See docs/batch.md. */
#pragma once

#include "base/json.h"

#define KF_JSONL_SIZE_LIMIT (1 << 30)
#define KF_JSONL_MOST_LINES 1000000

/* It points into the file's text. */
typedef struct {
	size_t number; /* in the file, from 1 */
	const char *text;
	size_t size;
} kf_jsonl_line;

/* The lines that are neither blank nor comments, as an array of kf_jsonl_line. */
GArray *kf_jsonl_split(GBytes *file, GError **error);

/*
 * Returns {"inputs", "patch", "rev"}, the last two if the line has them. FIELDS has the names of
 * the flow's inputs as its keys; it keeps one that is called Patch or Rev.
 */
json_t *kf_jsonl_parse(const kf_jsonl_line *line, const json_t *fields, GError **error);

/* What the page is told about a run. RUN is a row of `runs`. */
#pragma once

#include "trajectory/store.h"

/* How much of a running run a page has seen: the greatest row id, and the number of spans. */
typedef struct {
	gint64 row, count;
} kf_viewer_seen;

/*
 * {"run", "now", "spans"}: the spans by seq, with excerpts in place of their long columns. With
 * SEEN, only those that may have changed since.
 */
json_t *kf_viewer_outline(kf_store *store, const json_t *run, const kf_viewer_seen *seen,
			  GError **error);

/* The long columns of the spans of the run :number. kf_viewer_complete_span() adds "files". */
#define KF_VIEWER_SPANS_SQL                                                                     \
	"SELECT run, seq, address, error, args, results, instruction, prompt, reply, thoughts " \
	"FROM spans WHERE run = :number"
bool kf_viewer_complete_span(kf_store *store, json_t *span, GError **error);

/* These fail with KF_ERROR_INPUT if there is no such span or file. */
json_t *kf_viewer_span(kf_store *store, const json_t *run, gint64 seq, GError **error);
GBytes *kf_viewer_file(kf_store *store, const json_t *run, const char *blob, GError **error);

/* The seqs of the spans that hold TEXT, in a column or a file, whatever the case of A to Z. */
json_t *kf_viewer_search(kf_store *store, const json_t *run, const char *text, GError **error);

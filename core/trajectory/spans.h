/* The rows of the table `spans`, and their attachments. RUN is a run's number. */
#pragma once

#include "trajectory/store.h"

/* Writes what is known as a span starts, over whatever an earlier attempt at it left. */
bool kf_spans_start(kf_store *store, const json_t *span, GError **error);
bool kf_spans_end(kf_store *store, const json_t *span, GError **error);

/* These two return JSON null if there is no such span. */
json_t *kf_spans_at_address(kf_store *store, gint64 run, const char *address, GError **error);
json_t *kf_spans_at_seq(kf_store *store, gint64 run, gint64 seq, GError **error);
/*
 * The same, if the span's failure is final and how far it got was chance: its time ran out, or one
 * branch failed and cancelled the others.
 */
json_t *kf_spans_cut_short(kf_store *store, gint64 run, const char *address, GError **error);
/* NAME is a seq, an address, or a name that only one span has. Fails with KF_ERROR_INPUT. */
json_t *kf_spans_find(kf_store *store, gint64 run, const char *name, GError **error);
bool kf_spans_count(kf_store *store, gint64 run, gint64 *count, GError **error);
/* [{"model", "tokens", "cost"}] of the model calls within SPAN, by the order of first use. */
json_t *kf_spans_spent_below(kf_store *store, const json_t *span, GError **error);

/* All spans without their long columns, each followed by its descendants. */
json_t *kf_spans_outline(kf_store *store, gint64 run, GError **error);
/* The same columns, by seq, of the spans from the seq FROM on and of those in the list WATCHED. */
json_t *kf_spans_news(kf_store *store, gint64 run, gint64 from, const json_t *watched,
		      GError **error);

/* Gives the run TO all that the run FROM had done when its span SEQ started. */
bool kf_spans_copy_before(kf_store *store, gint64 from, gint64 seq, gint64 to, GError **error);

bool kf_spans_attach(kf_store *store, const json_t *span, const char *name, GBytes *content,
		     GError **error);
/* [{"name", "blob", "size"}] */
json_t *kf_spans_attachments(kf_store *store, const json_t *span, GError **error);

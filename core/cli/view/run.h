/* A run on standard output. An OUTLINE is as from kf_outline_add_totals(). */
#pragma once

#include "trajectory/store.h"

/* What the run is, and how it came out. */
void kf_view_run_head(const json_t *run);
void kf_view_run_foot(const json_t *run, const json_t *outline);

/* One line of a tree. With IS_FOLDED it also tells what is inside the span. */
void kf_view_tree_line(const json_t *span, bool is_folded, size_t width);
/*
 * The span at the index TOP and DEPTH levels below it. A negative DEPTH is all of them, or on a
 * terminal as many as keep the tree short. The way down to the span OPEN is then shown too.
 */
void kf_view_tree(const json_t *outline, size_t top, int depth, const json_t *open);

/* A whole row of the table `spans`, with its "attachments". */
void kf_view_span(const json_t *span);

/* Prints each span as it starts and ends, until the run ends or dies. Updates RUN. */
bool kf_view_follow(kf_store *store, json_t *run, bool as_json, int depth, GError **error);

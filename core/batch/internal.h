/* A batch as its venues see it. */
#pragma once

#include "batch/batch.h"
#include "workspace/pin.h"

/* What is known of one line. */
typedef struct {
	char *run_id;      /* from when the line is first read */
	json_t *result;    /* from when it has ended until it is delivered */
	kf_spending spent; /* by its run, when the store was last asked */
	bool has_ended;
} kf_entry;

struct kf_batch {
	kf_engine engine;
	kf_purse purse;
	kf_batch_options options;
	kf_batch_observer observer;
	char *id;

	GBytes *file;
	char *folder; /* the file's; may be NULL */
	GArray *lines;
	kf_entry *entries;
	GHashTable *repeats; /* how often each hash of a line has been seen */
	kf_pins *pins;
	const char *head; /* for lines with no revision; NULL if they need none */

	kf_batch_tally tally;
	size_t stored_runs, known_runs; /* with its id at the start; those that a line still has */
	kf_waiters courier;
};

/* line.c */
json_t *kf_batch_parse_line(const kf_batch *batch, size_t index, GError **error);

/* A line with its files read. */
typedef struct {
	json_t *inputs;
	kf_workspace_options site;
	char *patch;
	kf_workspace *workspace; /* NULL while the patch is still to be downloaded */
	json_t *earlier;         /* the row of its run, or JSON null */
} kf_order;

void kf_order_clear(kf_order *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_order, kf_order_clear)

/* Returns whether the line still has to be run. If not, it has ended. */
bool kf_order_read(kf_order *order, kf_batch *batch, size_t index);
/* The line's run in ENGINE's store, new or resumed. If there can be none, the line has ended. */
kf_run *kf_order_start(kf_order *order, kf_batch *batch, size_t index, const kf_engine *engine);

/* Reads every line, and so finds out what has ended and been spent already. */
bool kf_batch_survey(kf_batch *batch, GError **error);
/* RUN is the line's row in the store, which may have spent more than the batch knows. */
void kf_batch_count_spending(kf_batch *batch, size_t index, const json_t *run);

/* results.c */
void kf_batch_end_line(kf_batch *batch, size_t index, const json_t *run);
/* An interruption is no result, so the line stays open if the task is cancelled. */
void kf_batch_fail_line(kf_batch *batch, size_t index, const GError *failure);
/* Ends each open line with what the store has of it. */
void kf_batch_end_the_rest(kf_batch *batch);

/* A task for the batch DATA: it hands each result to the observer, until that has had all. */
void kf_batch_deliver(void *data);

/* batch.c */
void kf_batch_note(const kf_batch *batch, const char *format, ...) G_GNUC_PRINTF(2, 3);

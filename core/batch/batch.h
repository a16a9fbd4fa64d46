/*
 * One flow over many lines, each as a run of its own. A batch stores nothing beside its runs: a
 * line's run has an id that is made from what the line says, and is found again by that.
 */
#pragma once

#include "batch/jsonl.h"
#include "engine/run.h"

typedef struct kf_batch kf_batch;

/* All of it must outlive the batch. */
typedef struct {
	kf_flow *flow;
	const char *path; /* of the lines, or "-" */
	const char *id;   /* NULL to have one made */
	/* For lines that do not say otherwise. */
	const json_t *inputs;
	kf_workspace_options site;

	json_t *models; /* as in kf_run_options */
	json_t *budget; /* "tokens", "cost" and "seconds", of all runs together */
} kf_batch_options;

/* RESULT is a line of the output. See docs/batch.md. */
typedef struct {
	void (*ended)(void *data, const json_t *result);
	/* For each line, in the order of the file. It may wait, and fails if that is cancelled. */
	bool (*deliver)(void *data, const json_t *result);
	void (*note)(void *data, const char *text);
	void *data;
} kf_batch_observer;

typedef struct {
	size_t lines;
	size_t finished, failed, unfinished; /* the last are paused, or were never started */
	size_t earlier;                      /* of those finished, how many were so already */
	kf_spending spent;
	char activity[80]; /* what is going on, as in "12 running" */
} kf_batch_tally;

/* Reads the lines, checks all that they share, and locks the batch. */
kf_batch *kf_batch_new(const kf_engine *engine, const kf_batch_options *options, GError **error);
void kf_batch_free(kf_batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_batch, kf_batch_free)

const char *kf_batch_id(const kf_batch *batch);
kf_batch_tally kf_batch_count(const kf_batch *batch);

/* Where the runs take place. A line's failure is its result, and no error of these. */
typedef bool kf_batch_venue(kf_batch *batch, GError **error);
kf_batch_venue kf_batch_here, kf_batch_on_slurm, kf_batch_on_shards;

/* Delivers a result for every line, unless the task is cancelled. */
bool kf_batch_execute(kf_batch *batch, kf_batch_venue *venue, const kf_batch_observer *observer,
		      GError **error);

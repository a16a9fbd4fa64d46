/* One run of a flow: starting it, or taking it up again from the journal. */
#pragma once

#include "engine/commons.h"
#include "engine/purse.h"
#include "flow/flow.h"
#include "trajectory/store.h"
#include "workspace/workspace.h"

typedef struct kf_run kf_run;

/* What runs share. It must outlive them. */
typedef struct {
	kf_config *config;
	kf_registry *tools;
	kf_store *store;
	kf_commons *commons; /* NULL gives each run its own */
	kf_purse *purse;     /* a budget beside each run's own; may be NULL */
} kf_engine;

/* SPAN is a row of `spans`. Spans that are taken from the journal are not reported. */
typedef struct {
	void (*started)(void *data, const json_t *span);
	void (*ended)(void *data, const json_t *span);
	void (*progress)(void *data, const json_t *span, const char *line);
	void (*note)(void *data, const char *text);
	void *data;
} kf_run_observer;

/* Any member may be NULL. */
typedef struct {
	const char *id;
	json_t *models; /* a spec for each role, or for all under "default" */
	json_t *budget; /* "tokens", "cost" and "seconds", over the config file's */
	gint64 replays; /* the number of the run that this one repeats, even if it asks no model */
	bool names_change; /* the user has asked for a revision or a patch */

	/* For a run that is made of an earlier one: what is to differ from that. */
	json_t *inputs;
	kf_workspace_options site;
} kf_run_options;

/*
 * These return a run that is stored, locked and has spent nothing, or fail before storing anything.
 * They take a reference to FLOW, and WORKSPACE. EARLIER is a row of `runs`.
 */
kf_run *kf_run_create(const kf_engine *engine, kf_flow *flow, const json_t *inputs,
		      kf_workspace *workspace, const kf_run_options *options, GError **error);
kf_run *kf_run_resume(const kf_engine *engine, const json_t *earlier, const kf_run_options *options,
		      GError **error);
/* A new run of FLOW with EARLIER's inputs and workspace, and all it did before its span SEQ. */
kf_run *kf_run_fork(const kf_engine *engine, const json_t *earlier, gint64 seq, kf_flow *flow,
		    const kf_run_options *options, GError **error);
/* EARLIER's flow as its files are now, or as it was if they are gone or it was imported. */
kf_flow *kf_run_current_flow(const kf_engine *engine, const json_t *earlier, GError **error);
/* EARLIER's workspace with its last edits. SRC, which may be NULL, is where its repository is. */
kf_workspace *kf_run_last_workspace(kf_store *store, const json_t *earlier, const char *src,
				    GError **error);

/* Fails if FLOW could not start whatever its inputs: for want of a model, a key or a price. */
bool kf_run_check_models(const kf_engine *engine, kf_flow *flow, const kf_run_options *options,
			 GError **error);

void kf_run_free(kf_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_run, kf_run_free)

/* Runs it to the end, and returns the flow's outputs. OBSERVER may be NULL. */
json_t *kf_run_execute(kf_run *run, const kf_run_observer *observer, GError **error);

/* Whether it has spent a budget of its own, as opposed to the engine's purse or a quota. */
bool kf_run_is_over_budget(const kf_run *run);

/* Its row of `runs`. */
const json_t *kf_run_row(const kf_run *run);
const kf_flow *kf_run_flow(const kf_run *run);
/* The number of the run whose model answers it replays, or 0. */
gint64 kf_run_recording(const kf_run *run);

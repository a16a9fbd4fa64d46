/* Inside a run: where a step stands, and the spans that it makes. */
#pragma once

#include "base/schema.h"
#include "base/task.h"
#include "base/util.h"
#include "engine/host.h"
#include "engine/roles.h"
#include "engine/run.h"

struct kf_run {
	kf_engine engine;
	kf_run_observer observer;
	json_t *row;
	kf_flow *flow;
	kf_workspace *workspace;
	kf_host *host;
	kf_roles *roles;
	kf_blob_store blobs;

	bool names_change;
	gint64 recording;
	gint64 span_count;
	bool has_history;  /* the journal may hold spans from before this process */
	gint64 clock_mark; /* up to when the row's active time is counted */
	unsigned visits;
};

/* Of the column `setup`. */
#define KF_SETUP_VERSION 1

static inline json_t *kf_run_setup(const json_t *row)
{
	return json_object_get(row, "setup");
}

static inline gint64 kf_run_number(const kf_run *run)
{
	return kf_json_int(run->row, "number");
}

typedef struct {
	kf_run *run;
	json_t *span; /* the row of the enclosing span, or NULL at the top */
	json_t *variables;
	kf_workspace *workspace;
	const json_t *roles; /* those that a calling flow has put in the place of others; or NULL */
} kf_scope;

#define KF_ERRORS(CODE) (1u << (CODE))
/* The run stops for these, and goes on when it is resumed. Nothing in a flow handles them. */
#define KF_STOPS (KF_ERRORS(KF_ERROR_CANCELLED) | KF_ERRORS(KF_ERROR_PAUSED))

static inline bool kf_error_among(const GError *error, unsigned codes)
{
	return codes & KF_ERRORS(kf_error_code_of(error));
}

typedef struct {
	const char *key; /* unique among its siblings, and the same in every attempt at the run */
	const char *type, *name;
	const json_t *columns; /* further ones that are known at the start */
	double timeout;
	/* The errors that the caller goes on from. They are journalled as final, like a success. */
	unsigned handled;
	/* It has no results but its children's, so resuming walks through it even if it has ended.
	 */
	bool transparent;

	/* SCOPE is inside the span. The body puts what it finds out into scope->span. */
	bool (*body)(kf_scope *scope, void *data, GError **error);
	void *data;
} kf_span_spec;

/*
 * Runs the body in a span, unless the journal has that span's outcome, in which case it restores
 * the edits and repeats the outcome. *row, if wanted, gets the span's row even after an error.
 */
bool kf_span_run(const kf_scope *outer, const kf_span_spec *spec, json_t **row, GError **error);

/* Takes VALUE. */
void kf_span_set(kf_scope *scope, const char *column, json_t *value);
/* Sends what a call reports to the scope's span. */
kf_call_observer kf_span_observer(kf_scope *scope);
void kf_run_note(kf_run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* run.c, for session.c and resume.c. A run without its flow's sources cannot be run again. */
kf_run *kf_run_new(const kf_engine *engine, kf_flow *flow);
/* Checks inputs, models and budget, and puts them into the run's setup. */
bool kf_run_prepare(kf_run *run, const json_t *inputs, const kf_run_options *options,
		    GError **error);
/* Stores and locks it, in the caller's transaction. */
bool kf_run_add(kf_run *run, const char *id, GError **error);
/* The same in one of its own. */
bool kf_run_store(kf_run *run, const char *id, GError **error);
/* Opens the workspace before a tool asks for it, where that is of use. */
bool kf_run_open_workspace(kf_run *run, GError **error);
/* Starts its clock. OBSERVER may be NULL. */
void kf_run_begin(kf_run *run, const kf_run_observer *observer);
/* Stores how it has ended. FAILURE may be NULL. */
bool kf_run_end(kf_run *run, const GError *failure, GError **error);

/* budget.c */
bool kf_budget_check_prices(kf_run *run, GError **error);
/* Fails with KF_ERROR_PAUSED if the tokens or the money are spent. */
bool kf_budget_check_spending(const kf_run *run, GError **error);
/* Calls FUNCTION, and pauses it when the time is spent. */
bool kf_budget_keep_time(kf_run *run, bool (*function)(void *data, GError **error), void *data,
			 GError **error);
double kf_budget_cost(const kf_run *run, const char *model, const json_t *usage);
kf_spending kf_span_spending(const json_t *span);
/* Adds the time since the last call, and SPAN's tokens and cost, to the run's row. */
void kf_budget_charge(kf_run *run, const json_t *span);

/* call.c */
/* Runs FLOW in a span, whose key is that of STEP, or the root's if there is none. */
json_t *kf_run_called_flow(const kf_scope *scope, const kf_step *step, const kf_flow *flow,
			   const json_t *inputs, GError **error);
/* NULL if the role has no model here. */
kf_role *kf_scope_role(const kf_scope *scope, const char *name);

/* steps.c */
void kf_store_results(kf_scope *scope, const kf_step *step, const json_t *results);
bool kf_run_steps(kf_scope *scope, const GPtrArray *steps, GError **error);
/* The same as the body of a span. */
bool kf_steps_body(kf_scope *scope, void *steps, GError **error);
/* A count or limit, which must not be below MINIMUM. */
bool kf_step_count(const kf_scope *scope, const kf_step *step, const kf_value *value,
		   json_int_t minimum, size_t *count, GError **error);
/* The members of AFTER that are not those of BEFORE. */
json_t *kf_changed_variables(const json_t *before, const json_t *after);

typedef bool kf_step_runner(kf_scope *scope, const kf_step *step, GError **error);
/* Runs INSIDE in a transparent span of the step's. */
bool kf_run_in_span(kf_scope *scope, const kf_step *step, const char *type, const json_t *args,
		    kf_step_runner *inside, GError **error);
kf_step_runner kf_run_call, kf_run_checkout;                       /* call.c */
kf_step_runner kf_run_if, kf_run_loop, kf_run_try;                 /* control.c */
kf_step_runner kf_run_foreach, kf_run_parallel, kf_run_candidates; /* branches.c */

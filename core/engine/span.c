/* The journal as the engine sees it: every span is run once, however often its run is resumed. */
#include "engine/scope.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

/* A loop of spans that never wait must still let Ctrl-C and time-outs through. */
#define VISITS_BETWEEN_YIELDS 64

struct visit {
	kf_scope scope;
	const kf_span_spec *spec;
};

void kf_span_set(kf_scope *scope, const char *column, json_t *value)
{
	json_object_set_new(scope->span, column, value);
}

void kf_run_note(kf_run *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	if (run->observer.note)
		run->observer.note(run->observer.data, text);
}

static void report_progress(void *data, const char *line)
{
	const kf_scope *scope = data;
	const kf_run_observer *observer = &scope->run->observer;

	if (observer->progress)
		observer->progress(observer->data, scope->span, line);
}

static bool attach(void *data, const char *name, GBytes *content, GError **error)
{
	const kf_scope *scope = data;

	return kf_spans_attach(scope->run->engine.store, scope->span, name, content, error);
}

static void record_sandbox(void *scope, const char *kind)
{
	kf_span_set(scope, "sandbox", kf_json_text(kind, -1));
}

kf_call_observer kf_span_observer(kf_scope *scope)
{
	return (kf_call_observer){
		.progress = report_progress,
		.attach = attach,
		.sandbox = record_sandbox,
		.data = scope,
	};
}

static char *address_of(const kf_scope *outer, const char *key)
{
	return g_build_path("/", kf_json_string(outer->span, "address") ?: "/", key, NULL);
}

/* EARLIER is what an earlier attempt at the span left, or JSON null. */
static json_t *new_row(const kf_scope *outer, const kf_span_spec *spec, const char *address,
		       const json_t *earlier)
{
	kf_run *run = outer->run;
	json_t *row = json_pack(
		"{s:O, s:I, s:O*, s:I, s:s, s:s, s:s, s:I}", "run",
		json_object_get(run->row, "number"), "seq",
		json_is_null(earlier) ? run->span_count++ : kf_json_int(earlier, "seq"), "parent",
		json_object_get(outer->span, "seq"), "nesting",
		outer->span ? kf_json_int(outer->span, "nesting") + 1 : 0, "address", address,
		"type", spec->type, "name", spec->name, "started", (json_int_t)g_get_real_time());

	/* A span with children keeps its start, so that they still lie within it. */
	if (!json_is_null(earlier) &&
	    (spec->transparent || !outer->span || g_str_equal(spec->type, "agent") ||
	     g_str_equal(spec->type, "flow")))
		json_object_set(row, "started", json_object_get(earlier, "started"));
	json_object_update(row, (json_t *)spec->columns);
	return row;
}

static bool repeat_outcome(kf_scope *scope, const json_t *span, GError **error)
{
	const char *edits = kf_json_string(span, "edits") ?: "";
	const char *message = kf_json_string(span, "error");

	if (!g_str_equal(edits, kf_workspace_edits_id(scope->workspace)) &&
	    !kf_workspace_restore_edits(scope->workspace, edits, &scope->run->blobs, error))
		return false;
	return !message || kf_fail(error, kf_error_code_named(kf_json_string(span, "error_code")),
				   "%s", message);
}

/* A replay runs at another speed, so it takes from the recording what speed decided. */
static bool run_body(void *data, GError **error)
{
	struct visit *visit = data;
	kf_scope *scope = &visit->scope;
	gint64 recording = kf_run_recording(scope->run);

	if (recording && (visit->spec->handled & KF_ERRORS(KF_ERROR_TIMEOUT))) {
		g_autoptr(json_t) recorded =
			kf_spans_cut_short(scope->run->engine.store, recording,
					   kf_json_string(scope->span, "address"), error);

		if (!recorded)
			return false;
		if (!json_is_null(recorded)) {
			kf_span_set(scope, "results",
				    json_incref(json_object_get(recorded, "results")));
			return repeat_outcome(scope, recorded, error);
		}
	}
	return visit->spec->body(scope, visit->spec->data, error);
}

static void describe_end(struct visit *visit, const GError *failure)
{
	kf_scope *scope = &visit->scope;
	const char *edits = kf_workspace_edits_id(scope->workspace);

	kf_span_set(scope, "finished", json_integer(g_get_real_time()));
	kf_span_set(scope, "ended_before", json_integer(scope->run->span_count));
	kf_span_set(scope, "settled",
		    json_integer(!failure || kf_error_among(failure, visit->spec->handled)));
	if (*edits)
		kf_span_set(scope, "edits", json_string(edits));
	if (failure) {
		kf_span_set(scope, "error", kf_json_text(failure->message, -1));
		kf_span_set(scope, "error_code",
			    json_string(kf_error_code_name(kf_error_code_of(failure))));
	}
}

/* The outcome, the edits and what was spent are committed together or not at all. */
static bool commit_end(kf_scope *scope, const char *edits_before, GError **error)
{
	kf_run *run = scope->run;
	kf_store *store = run->engine.store;
	bool has_edited = !g_str_equal(edits_before, kf_workspace_edits_id(scope->workspace));
	bool has_spent = json_object_get(scope->span, "input_tokens") ||
			 g_get_monotonic_time() - run->clock_mark > G_USEC_PER_SEC;

	if (!has_edited && !has_spent)
		return kf_spans_end(store, scope->span, error);

	kf_budget_charge(run, scope->span);
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(store, error);
	return transaction && kf_spans_end(store, scope->span, error) &&
	       (!has_edited || kf_workspace_save_edits(scope->workspace, &run->blobs, error)) &&
	       kf_runs_update_spending(store, run->row, error) &&
	       kf_transaction_commit(transaction, error);
}

static bool run_afresh(struct visit *visit, GError **error)
{
	kf_scope *scope = &visit->scope;
	const kf_run_observer *observer = &scope->run->observer;
	g_autofree char *edits_before = g_strdup(kf_workspace_edits_id(scope->workspace));
	g_autoptr(GError) failure = NULL;

	if (!kf_spans_start(scope->run->engine.store, scope->span, error))
		return false;
	if (observer->started)
		observer->started(observer->data, scope->span);

	/* Whatever goes wrong while a span is being cancelled says nothing about the span. */
	if (!kf_task_within(visit->spec->timeout, run_body, visit, &failure) &&
	    !kf_task_check(NULL)) {
		g_clear_error(&failure);
		kf_task_check(&failure);
	}

	describe_end(visit, failure);
	bool committed = commit_end(scope, edits_before, error);
	if (observer->ended)
		observer->ended(observer->data, scope->span);
	if (!committed || !failure)
		return committed;
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

bool kf_span_run(const kf_scope *outer, const kf_span_spec *spec, json_t **row, GError **error)
{
	kf_run *run = outer->run;

	if (!(++run->visits % VISITS_BETWEEN_YIELDS ? kf_task_check(error) : kf_task_yield(error)))
		return false;

	g_autofree char *address = address_of(outer, spec->key);
	g_autoptr(json_t) earlier =
		run->has_history
			? kf_spans_at_address(run->engine.store, kf_json_int(run->row, "number"),
					      address, error)
			: json_null();
	if (!earlier)
		return false;

	bool settled = kf_json_int(earlier, "settled");
	g_autoptr(json_t) span =
		settled ? json_incref(earlier) : new_row(outer, spec, address, earlier);
	struct visit visit = { .scope = *outer, .spec = spec };

	visit.scope.span = span;
	if (row)
		*row = json_incref(span);
	if (!settled)
		return run_afresh(&visit, error);
	if (spec->transparent && !json_object_get(span, "error"))
		return spec->body(&visit.scope, spec->data, error);
	return repeat_outcome(&visit.scope, span, error);
}

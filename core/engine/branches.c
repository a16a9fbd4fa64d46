/* Running foreach, parallel and candidates: branches with variables and a workspace of their own.
 */
#include "engine/scope.h"
#include "trajectory/spans.h"

#define BRANCH_LIMIT 100000
#define CONCURRENCY_LIMIT 1024

struct branch {
	json_t *variables;
	kf_workspace *fork;
	GError *failure; /* of a candidate that has dropped out */
	json_t *span;    /* of a candidate */
};

typedef struct {
	kf_scope *scope;
	const kf_step *step;
	json_t *items;        /* foreach */
	kf_workspace *origin; /* NULL if the branches take turns in the scope's workspace */
	size_t count, limit;
	struct branch *branches;
} fan_out;

static void fan_clear(fan_out *fan)
{
	for (size_t i = 0; fan->branches && i < fan->count; i++) {
		json_decref(fan->branches[i].variables);
		g_clear_pointer(&fan->branches[i].fork, kf_workspace_free);
		g_clear_error(&fan->branches[i].failure);
		json_decref(fan->branches[i].span);
	}
	g_free(fan->branches);
	json_decref(fan->items);
	g_clear_pointer(&fan->origin, kf_workspace_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fan_out, fan_clear)

static kf_scope open_branch(fan_out *fan, size_t index)
{
	struct branch *branch = &fan->branches[index];
	kf_scope scope = *fan->scope;

	scope.variables = branch->variables = json_copy(scope.variables);
	if (fan->origin)
		scope.workspace = branch->fork = kf_workspace_fork(fan->origin);
	if (fan->items)
		json_object_set(scope.variables, fan->step->item,
				json_array_get(fan->items, index));
	if (fan->step->counter)
		json_object_set_new(scope.variables, fan->step->counter, json_integer(index + 1));
	return scope;
}

static bool run_branch(size_t index, void *data, GError **error)
{
	fan_out *fan = data;
	const kf_step *step = fan->step;
	struct branch *branch = &fan->branches[index];
	g_autofree char *name = g_strdup_printf("%zu", index + 1);
	kf_span_spec spec = {
		.key = name,
		.type = "iteration",
		.name = name,
		/* A candidate that fails just drops out. */
		.handled = step->kind == KF_STEP_CANDIDATES ? ~KF_STOPS : 0,
		.transparent = true,
		.body = kf_steps_body,
		.data = step->branches ? step->branches->pdata[index] : step->steps,
	};
	kf_scope scope = open_branch(fan, index);

	if (kf_span_run(&scope, &spec, spec.handled ? &branch->span : NULL, &branch->failure) ||
	    kf_error_among(branch->failure, spec.handled))
		return true;
	g_propagate_error(error, g_steal_pointer(&branch->failure));
	return false;
}

static void collect(const fan_out *fan)
{
	kf_json_each_member(source, fan->step->collect) {
		json_t *list = json_array();

		for (size_t i = 0; i < fan->count; i++) {
			json_t *value = json_object_get(fan->branches[i].variables,
							kf_json_string(source, "variable"));

			if (!fan->branches[i].failure)
				json_array_append(list, value && !json_is_null(value)
								? value
								: json_object_get(source, "zero"));
		}
		json_object_set_new(fan->scope->variables, kf_json_key(source), list);
	}
}

/* fan->limit comes in as the default. */
static bool spread(fan_out *fan, GError **error)
{
	const kf_step *step = fan->step;

	if (!kf_step_count(fan->scope, step, step->limit, 1, &fan->limit, error))
		return false;
	if (fan->count > BRANCH_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "%s has %zu branches, and the limit is %d",
			       step->name, fan->count, BRANCH_LIMIT);

	fan->branches = g_new0(struct branch, fan->count);
	if (fan->limit > 1 || step->kind != KF_STEP_FOREACH)
		fan->origin = kf_workspace_fork(fan->scope->workspace);
	return kf_task_map(fan->count, MIN(fan->limit, CONCURRENCY_LIMIT), run_branch, fan, error);
}

/* In the flow's order, never in that of finishing, and all or nothing. */
static bool merge_edits(const fan_out *fan, GError **error)
{
	if (!fan->origin)
		return true;

	g_autoptr(kf_workspace) merged = kf_workspace_fork(fan->origin);
	for (size_t i = 0; i < fan->count; i++)
		if (!kf_workspace_merge(merged, fan->origin, fan->branches[i].fork, error))
			return kf_fail_in(error, "%s, branch %zu", fan->step->name, i + 1);
	kf_workspace_adopt(fan->scope->workspace, merged);
	return true;
}

static bool run_items(kf_scope *scope, const kf_step *step, GError **error)
{
	g_auto(fan_out) fan = { .scope = scope, .step = step, .limit = 1 };

	fan.items = step->value ? kf_value_get(step->value, scope->variables)
				: kf_expression_value(step->condition, scope->variables);
	if (!json_is_array(fan.items) && !json_is_null(fan.items))
		return kf_fail(error, KF_ERROR_INPUT, "%s:%u: foreach needs a list",
			       step->place.file, step->place.line);
	fan.count = json_array_size(fan.items);
	if (!spread(&fan, error) || !merge_edits(&fan, error))
		return false;
	collect(&fan);
	return true;
}

bool kf_run_foreach(kf_scope *scope, const kf_step *step, GError **error)
{
	return kf_run_in_span(scope, step, "loop", NULL, run_items, error);
}

static bool run_side_by_side(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(json_t) before = json_copy(scope->variables);
	g_auto(fan_out) fan = { .scope = scope, .step = step };

	fan.count = fan.limit = step->branches->len;
	if (!spread(&fan, error) || !merge_edits(&fan, error))
		return false;
	for (size_t i = 0; i < fan.count; i++)
		json_object_update_new(scope->variables,
				       kf_changed_variables(before, fan.branches[i].variables));
	return true;
}

bool kf_run_parallel(kf_scope *scope, const kf_step *step, GError **error)
{
	return kf_run_in_span(scope, step, "loop", NULL, run_side_by_side, error);
}

/* Returns its place among the survivors, from 1, or 0 after an error. */
static size_t pick(const fan_out *fan, const GPtrArray *survivors, GError **error)
{
	const kf_step *step = fan->step;
	kf_scope *scope = fan->scope;

	if (step->condition) {
		for (guint i = 0; i < survivors->len; i++)
			if (kf_expression_holds(step->condition,
						((struct branch *)survivors->pdata[i])->variables))
				return i + 1;
		return 1;
	}
	json_object_del(scope->variables, "Pick");
	if (!kf_run_steps(scope, step->other, error))
		return 0;

	json_int_t picked = kf_json_int(scope->variables, "Pick");
	if (picked >= 1 && picked <= survivors->len)
		return picked;
	return kf_fail(error, KF_ERROR_FAILED,
		       "Pick is %" JSON_INTEGER_FORMAT ", and must be from 1 to %u", picked,
		       survivors->len);
}

/*
 * The flow has gone on from none of these failures, so they are not final after all. Resuming tries
 * each candidate again from where it stood, as it must when a dead server has failed them all.
 */
static bool fail_with_none_left(const fan_out *fan, GError **error)
{
	for (size_t i = 0; i < fan->count; i++) {
		json_t *span = fan->branches[i].span;

		json_object_set_new(span, "settled", json_integer(0));
		if (span && !kf_spans_end(fan->scope->run->engine.store, span, error))
			return false;
	}
	g_propagate_error(error, g_steal_pointer(&fan->branches[0].failure));
	return kf_fail_in(error, "every candidate failed; the first");
}

static bool run_and_pick(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(json_t) before = json_copy(scope->variables);
	g_autoptr(GPtrArray) survivors = g_ptr_array_new();
	g_auto(fan_out) fan = { .scope = scope, .step = step, .limit = CONCURRENCY_LIMIT };

	if (!kf_step_count(scope, step, step->value, 1, &fan.count, error) || !spread(&fan, error))
		return false;
	for (size_t i = 0; i < fan.count; i++)
		if (!fan.branches[i].failure)
			g_ptr_array_add(survivors, &fan.branches[i]);
	if (survivors->len == 0)
		return fail_with_none_left(&fan, error);

	collect(&fan);
	size_t picked = pick(&fan, survivors, error);
	if (!picked)
		return false;

	const struct branch *winner = survivors->pdata[picked - 1];
	json_object_update_new(scope->variables, kf_changed_variables(before, winner->variables));
	kf_workspace_adopt(scope->workspace, winner->fork);
	kf_span_set(scope, "results",
		    json_pack("{s:i}", "Picked", (int)(winner - fan.branches) + 1));
	return true;
}

bool kf_run_candidates(kf_scope *scope, const kf_step *step, GError **error)
{
	return kf_run_in_span(scope, step, "agent-candidates", NULL, run_and_pick, error);
}

#include "base/schema.h"
#include "base/text.h"
#include "cli/launch/earlier.h"
#include "cli/launch/inputs.h"
#include "engine/imported.h"
#include "exchange/export.h"
#include "flow/expression.h"
#include "trajectory/spans.h"

static const kf_command command;

/* A role that had no model gets none now, so that the flow takes the same way. */
static void replay_every_role(kf_launch *launch, const kf_earlier *earlier)
{
	const json_t *roles =
		kf_earlier_is_foreign(earlier)
			? earlier->flow->roles
			: json_object_get(json_object_get(earlier->run, "setup"), "models");

	launch->options.replays = kf_json_int(earlier->run, "number");
	kf_json_each_member(role, roles)
		if (!json_object_get(launch->options.models, kf_json_key(role)))
			json_object_set_new(
				launch->options.models, kf_json_key(role),
				json_sprintf("replay:%s", kf_json_string(earlier->run, "id")));
}

static bool check_change_is_named(const kf_launch *launch, const json_t *recording, GError **error)
{
	const char *id = kf_json_string(recording, "id");
	g_autoptr(json_t) diff = kf_recorded_diff(launch->engine.store, recording, error);

	if (!json_is_string(diff) || launch->options.names_change)
		return diff;
	return kf_fail(
		error, KF_ERROR_INPUT,
		"run %s studied a change, so give --patch or --rev. For the diff that it "
		"recorded: 'kflow export %s --format files --output DIR', then --patch DIR/change.diff",
		id, id);
}

/* The switch that alone decides whether STEP runs, if there is one. */
static const char *switch_of(const kf_flow *flow, const kf_step *step)
{
	kf_json_each_member(type, json_object_get(flow->inputs, "properties")) {
		g_autoptr(json_t) on = json_pack("{s:b}", kf_json_key(type), true);
		g_autoptr(json_t) off = json_pack("{s:b}", kf_json_key(type), false);

		if (step->when && kf_schema_is(type, "boolean") &&
		    kf_expression_holds(step->when, on) && !kf_expression_holds(step->when, off))
			return kf_json_key(type);
	}
	return NULL;
}

/* Our flow may have optional actions that aflow's lacks, and that would lead it another way. */
static bool switch_off_extras(kf_store *store, const kf_earlier *earlier, json_t *inputs,
			      GError **error)
{
	kf_each(const kf_step, step, earlier->flow->steps) {
		const char *name =
			step->kind == KF_STEP_ACTION ? switch_of(earlier->flow, step) : NULL;
		if (!name || json_object_get(inputs, name))
			continue;

		g_autofree char *address = g_strconcat("/", step->key, NULL);
		g_autoptr(json_t) span = kf_spans_at_address(
			store, kf_json_int(earlier->run, "number"), address, error);
		if (!span)
			return false;
		if (json_is_null(span)) {
			kf_warn("the recording has no %s, so %s is false", step->name, name);
			json_object_set_new(inputs, name, json_false());
		}
	}
	return true;
}

static json_t *recorded_inputs(kf_store *store, const kf_earlier *earlier, GError **error)
{
	g_autoptr(json_t) root =
		kf_spans_at_seq(store, kf_json_int(earlier->run, "number"), 0, error);
	const json_t *recorded = json_object_get(json_object_get(earlier->run, "setup"), "inputs")
					 ?: json_object_get(root, "args");
	g_autoptr(json_t) inputs = json_copy(earlier->inputs);

	kf_json_each_member(value, recorded)
		if (kf_schema_field(earlier->flow->inputs, kf_json_key(value)) &&
		    !json_is_null(value) && !json_object_get(inputs, kf_json_key(value)))
			json_object_set(inputs, kf_json_key(value), value);
	if (!root || !switch_off_extras(store, earlier, inputs, error) ||
	    !kf_inputs_check_complete(earlier->flow, inputs, error))
		return NULL;
	return g_steal_pointer(&inputs);
}

static kf_run *start_foreign(kf_earlier *earlier, kf_launch *launch, GError **error)
{
	g_autoptr(json_t) setup = json_deep_copy(json_object_get(earlier->run, "setup"));

	if (!check_change_is_named(launch, earlier->run, error))
		return NULL;

	g_autoptr(json_t) inputs = recorded_inputs(launch->engine.store, earlier, error);
	if (!inputs || !kf_imported_check(setup, earlier->flow, inputs, &launch->options, error))
		return NULL;

	kf_workspace *workspace = kf_cli_site_workspace(&launch->site, error);
	return workspace ? kf_run_create(&launch->engine, g_steal_pointer(&earlier->flow), inputs,
					 workspace, &launch->options, error)
			 : NULL;
}

static kf_exit replay_run(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_auto(kf_earlier) earlier = { 0 };
	g_autoptr(GError) error = NULL;

	if (!kf_earlier_open(&earlier, &launch, &command, argv, 1, &error))
		return kf_cli_fail(error);
	replay_every_role(&launch, &earlier);

	g_autoptr(kf_run) run = kf_earlier_is_foreign(&earlier)
					? start_foreign(&earlier, &launch, &error)
					: kf_earlier_fork(&earlier, &launch, 0, &error);
	if (!run)
		return kf_cli_fail(error);

	kf_exit status = kf_launch_finish(&launch, run);
	if (status == KF_EXIT_INTERRUPTED || status == KF_EXIT_PAUSED)
		return status;
	return kf_launch_report_difference(&launch, run) ? KF_EXIT_UNEXPECTED : status;
}

static const kf_command command = {
	.name = "replay",
	.operands = "RUN",
	.summary =
		"Run the tools again against a run's model answers, and show the first difference",
	.run = replay_run,
};
KF_COMMAND(command);

#include "cli/launch/earlier.h"
#include "cli/launch/inputs.h"
#include "trajectory/runs.h"

void kf_earlier_clear(kf_earlier *earlier)
{
	json_decref(earlier->run);
	json_decref(earlier->inputs);
	kf_flow_free(earlier->flow);
}

bool kf_earlier_is_foreign(const kf_earlier *earlier)
{
	return !json_object_get(json_object_get(earlier->run, "setup"), "version");
}

/* The flow says which other flags there are, so this leaves those that it does not know. */
static bool parse_own_options(kf_launch *launch, const kf_command *command, char ***argv,
			      char **input_file, GError **error)
{
	const GOptionEntry entries[] = {
		{ "flow", 0, 0, G_OPTION_ARG_FILENAME, &launch->flow,
		  "Use this flow (default: the run's own, as its files are now)", "FLOW" },
		{ "input", 0, 0, G_OPTION_ARG_FILENAME, input_file,
		  "Inputs to change, which may also be flags as in 'kflow run'", "FILE.json" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(command, entries);

	kf_launch_add_id_option(launch, options);
	kf_launch_add_options(launch, options);
	kf_cli_site_add_options(&launch->site, options);
	g_option_context_set_ignore_unknown_options(options, TRUE);
	return kf_cli_parse(options, argv, 1, G_MAXUINT, error);
}

static kf_flow *load_flow(const kf_earlier *earlier, const kf_launch *launch, GError **error)
{
	const char *name = kf_json_string(earlier->run, "flow");

	if (launch->flow)
		return kf_flow_load(launch->flow, launch->engine.tools, error);
	if (!kf_earlier_is_foreign(earlier))
		return kf_run_current_flow(&launch->engine, earlier->run, error);

	/* The name is from a file, so it must not be taken for a path. */
	g_autoptr(json_t) known = kf_flow_list();
	if (kf_json_string(known, name))
		return kf_flow_load(kf_json_string(known, name), launch->engine.tools, error);
	kf_fail(error, KF_ERROR_INPUT, "there is no flow '%.100s' here; name one with --flow",
		name);
	return NULL;
}

static bool parse_inputs(kf_earlier *earlier, const kf_command *command, char ***argv,
			 unsigned operands, GError **error)
{
	g_autoptr(GOptionContext) options = kf_cli_options(command, NULL);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	g_strv_builder_add(words, command->name);
	g_strv_builder_addv(words, (const char **)*argv);
	g_strfreev(*argv);
	*argv = g_strv_builder_end(words);
	kf_inputs_add_flags(earlier->flow, earlier->inputs, options);
	return kf_cli_parse(options, argv, operands, operands, error);
}

bool kf_earlier_open(kf_earlier *earlier, kf_launch *launch, const kf_command *command,
		     char ***argv, unsigned operands, GError **error)
{
	g_autofree char *input_file = NULL;

	earlier->inputs = json_object();
	if (!parse_own_options(launch, command, argv, &input_file, error))
		return false;
	if ((*argv)[0][0] == '-')
		return kf_fail(
			error, KF_ERROR_INPUT,
			"%s is unknown, or is an input and belongs after the run; see 'kflow %s --help'",
			(*argv)[0], command->name);
	if (!kf_launch_open(launch, error) ||
	    !(earlier->run = kf_runs_find(launch->engine.store, (*argv)[0], error)) ||
	    !(earlier->flow = load_flow(earlier, launch, error)))
		return false;

	launch->options.inputs = earlier->inputs;
	return parse_inputs(earlier, command, argv, operands, error) &&
	       (!input_file || kf_inputs_read_file(input_file, earlier->inputs, error)) &&
	       kf_launch_check_outputs(launch, earlier->flow, error);
}

kf_run *kf_earlier_fork(kf_earlier *earlier, kf_launch *launch, gint64 seq, GError **error)
{
	return kf_run_fork(&launch->engine, earlier->run, seq, g_steal_pointer(&earlier->flow),
			   &launch->options, error);
}

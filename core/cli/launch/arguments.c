/* The command line of a command that takes a flow, and that flow's inputs as flags. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/launch/inputs.h"
#include "cli/launch/launch.h"

/* The flow says which other flags there are, so a first pass takes out all that it can. */
static char *find_flow_name(GOptionContext *options, char **argv)
{
	g_auto(GStrv) rest = g_strdupv(argv);

	g_option_context_set_help_enabled(options, FALSE);
	g_option_context_set_ignore_unknown_options(options, TRUE);
	g_option_context_parse_strv(options, &rest, NULL);
	return rest[1] && rest[1][0] != '-' ? g_strdup(rest[1]) : NULL;
}

static void print_help(GOptionContext *options, const kf_flow *flow)
{
	g_autoptr(GString) outputs = g_string_new("Outputs:");

	kf_json_each_member(type, json_object_get(flow->outputs, "properties"))
		g_string_append_printf(outputs, " %s", kf_json_key(type));
	g_option_context_set_summary(options, flow->description);
	g_option_context_set_description(options, outputs->str);

	g_autofree char *help = g_option_context_get_help(options, FALSE, NULL);
	g_autofree char *safe = kf_text_printable(help);
	fputs(safe, stdout);
}

static bool asks_for_help(char **argv)
{
	return g_strv_contains((const char *const *)argv, "--help") ||
	       g_strv_contains((const char *const *)argv, "-h");
}

static bool load_flow(kf_launch *launch, const char *name, GOptionContext *options, GError **error)
{
	if (!kf_launch_tools(launch, error))
		return false;
	launch->loaded = kf_flow_load(name, launch->engine.tools, error);
	if (launch->loaded)
		kf_inputs_add_flags(launch->loaded, launch->inputs, options);
	return launch->loaded;
}

bool kf_launch_parse(kf_launch *launch, GOptionContext *options, GOptionContext *rehearsal,
		     char ***argv, unsigned operands, GError **error)
{
	g_autofree char *name = find_flow_name(rehearsal, *argv);

	launch->inputs = json_object();
	if (name && !load_flow(launch, name, options, error))
		return false;
	if (name && asks_for_help(*argv)) {
		print_help(options, launch->loaded);
		exit(KF_EXIT_OK);
	}

	bool has_flags_first = !name && (*argv)[1];
	if (!kf_cli_parse(options, argv, operands, name ? operands : 0, error))
		return has_flags_first &&
		       kf_fail_in(error, "name the flow first, and then its inputs");
	return (!launch->input_file ||
		kf_inputs_read_file(launch->input_file, launch->inputs, error)) &&
	       kf_launch_check_outputs(launch, launch->loaded, error);
}

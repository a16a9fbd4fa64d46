#include "batch/batch.h"

#include <string.h>

#include "cli/batch/display.h"
#include "cli/launch/launch.h"

static const kf_command command;

enum {
	RUNS,
	REQUESTS,
	BUILDS,
	VMS,
	TASKS,
	LIMIT_COUNT
};

typedef struct {
	kf_launch launch;
	char *on, *limits[LIMIT_COUNT], **sbatch;
} arguments;

static void arguments_clear(arguments *given)
{
	kf_launch_clear(&given->launch);
	for (size_t i = 0; i < LIMIT_COUNT; i++)
		g_free(given->limits[i]);
	g_strfreev(given->sbatch);
	g_free(given->on);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arguments, arguments_clear)

static const struct {
	const char *flag, *section, *key, *help;
} limits[] = {
	[RUNS] = { "max-runs", "batch", "runs", "Runs under way at once (256)" },
	[REQUESTS] = { "max-requests", "batch", "requests", "Requests to models at once (32)" },
	[BUILDS] = { "max-builds", "sandbox", "builds", "Builds at once (up to 4, by memory)" },
	[VMS] = { "max-vms", "sandbox", "vms", "VMs at once (by CPUs and memory)" },
	[TASKS] = { "tasks", "batch", "tasks", "With --on: share the lines among this many (8)" },
};

static GOptionContext *new_options(arguments *given)
{
	const GOptionEntry entries[] = {
		{ "id", 0, 0, G_OPTION_ARG_STRING, &given->launch.id,
		  "The batch's id: a new one starts afresh, an old one goes on", "NAME" },
		{ "on", 0, 0, G_OPTION_ARG_STRING, &given->on,
		  "Run in a Slurm job array, or in shards that you start", "slurm|shards" },
		{ "sbatch", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given->sbatch,
		  "Pass this on to sbatch, as in --sbatch=--time=4:00:00", "OPTION" },
		G_OPTION_ENTRY_NULL,
	};
	GOptionContext *options = kf_cli_options(&command, entries);

	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		const GOptionEntry limit[] = {
			{ limits[i].flag, 0, 0, G_OPTION_ARG_STRING, &given->limits[i],
			  limits[i].help, "N" },
			G_OPTION_ENTRY_NULL,
		};

		g_option_context_add_main_entries(options, limit, NULL);
	}
	kf_launch_add_input_option(&given->launch, options);
	kf_cli_site_add_change_options(&given->launch.site, options);
	kf_cli_site_add_sandbox_options(&given->launch.site, options);
	kf_launch_add_options(&given->launch, options);
	return options;
}

static bool apply_limits(const arguments *given, kf_config *config, GError **error)
{
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		gint64 value;

		if (!given->limits[i])
			continue;
		if (!g_ascii_string_to_signed(given->limits[i], 10, 1, 1000000, &value, NULL))
			return kf_fail(error, KF_ERROR_INPUT,
				       "--%s needs a number from 1 to 1000000, not '%s'",
				       limits[i].flag, given->limits[i]);
		if (!kf_config_set(config, limits[i].section, limits[i].key, json_integer(value),
				   error))
			return false;
	}

	json_t *sbatch = json_copy(json_object_get(kf_config_section(config, "batch"), "sbatch"));
	for (char **option = given->sbatch; option && *option; option++)
		json_array_append_new(sbatch, kf_json_text(*option, -1));
	return kf_config_set(config, "batch", "sbatch", sbatch, error);
}

static kf_batch_venue *choose_venue(const arguments *given, GError **error)
{
	bool on_slurm = given->on && g_ascii_strcasecmp(given->on, "slurm") == 0;

	if (given->sbatch && !on_slurm)
		kf_fail(error, KF_ERROR_INPUT, "--sbatch needs --on slurm");
	else if (given->limits[TASKS] && !given->on)
		kf_fail(error, KF_ERROR_INPUT, "--tasks needs --on; here, use --max-runs");
	else if (!given->on)
		return kf_batch_here;
	else if (on_slurm)
		return kf_batch_on_slurm;
	else if (g_ascii_strcasecmp(given->on, "shards") == 0)
		return kf_batch_on_shards;
	else
		kf_fail(error, KF_ERROR_INPUT, "--on takes slurm or shards, not '%s'", given->on);
	return NULL;
}

static kf_batch *open_batch(arguments *given, const char *path, GError **error)
{
	kf_launch *launch = &given->launch;

	if (!kf_launch_open(launch, error) || !apply_limits(given, launch->engine.config, error))
		return NULL;

	const kf_batch_options options = {
		.flow = launch->loaded,
		.path = path,
		.id = launch->id,
		.inputs = launch->inputs,
		.site = launch->options.site,
		.models = launch->options.models,
		.budget = launch->options.budget,
	};
	return kf_batch_new(&launch->engine, &options, error);
}

static kf_exit execute(const kf_launch *launch, kf_batch *batch, kf_batch_venue *venue)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_batch_display) display = kf_batch_display_new(launch, batch);
	kf_batch_observer observer = kf_batch_display_observer(display);

	kf_cli_catch_interrupts();
	kf_batch_execute(batch, venue, &observer, &error);
	return kf_batch_display_finish(display, error);
}

static kf_exit run_batch(char ***argv)
{
	g_auto(arguments) given = { 0 }, ignored = { 0 };
	g_autoptr(GOptionContext) options = new_options(&given), rehearsal = new_options(&ignored);
	g_autoptr(GError) error = NULL;

	if (!kf_launch_parse(&given.launch, options, rehearsal, argv, 2, &error))
		return kf_cli_fail(error);

	kf_batch_venue *venue = choose_venue(&given, &error);
	g_autoptr(kf_batch) batch = venue ? open_batch(&given, (*argv)[1], &error) : NULL;
	return batch ? execute(&given.launch, batch, venue) : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "batch",
	.operands = "FLOW INPUTS.jsonl",
	.summary = "Run a flow for each line of a file, here or on a cluster",
	.run = run_batch,
};
KF_COMMAND(command);

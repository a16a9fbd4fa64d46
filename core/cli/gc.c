#include <stdio.h>

#include "cli/cli.h"
#include "sandbox/layer/store.h"

static const kf_command command;

static kf_exit collect(char ***argv)
{
	gboolean all = FALSE, json = FALSE;
	const GOptionEntry entries[] = {
		{ "all", 0, 0, G_OPTION_ARG_NONE, &all, "Remove all that no run is using", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the counts as JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_config) config = NULL;

	if (!kf_cli_parse(options, argv, 0, 0, &error) || !(config = kf_config_load(&error)))
		return kf_cli_fail(error);

	guint64 limit = kf_layers_limit(kf_config_section(config, "sandbox"));
	kf_layers_usage usage = kf_layers_trim(all ? 0 : limit);

	if (json) {
		g_autoptr(json_t) counts =
			json_pack("{s:i, s:I, s:i, s:I}", "Removed", usage.removed, "FreedBytes",
				  (json_int_t)usage.freed, "Kept", usage.kept, "KeptBytes",
				  (json_int_t)usage.size);

		kf_cli_print_json(counts);
		return KF_EXIT_OK;
	}

	g_autofree char *freed = g_format_size(usage.freed);
	g_autofree char *size = g_format_size(usage.size);
	g_autofree char *most = g_format_size(limit);
	printf("Layers removed: %u (%s)\nLayers kept:    %u (%s; sandbox.cache_gb allows %s)\n",
	       usage.removed, freed, usage.kept, size, most);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "gc",
	.operands = "",
	.summary = "Trim the cache of builds, and remove what killed runs left",
	.run = collect,
};
KF_COMMAND(command);

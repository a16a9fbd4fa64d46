#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/files.h"
#include "cli/cli.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/store.h"

static const kf_command command;

static bool add_size(const kf_dir_entry *entry, void *total, G_GNUC_UNUSED GError **error)
{
	*(guint64 *)total += S_ISREG(entry->status.st_mode) ? entry->status.st_size : 0;
	return true;
}

/* Each worker holds a lock on its cache folder. Returns the bytes freed. */
static guint64 empty_if_unused(const char *folder)
{
	kf_autoclose int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	guint64 size = 0;

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0)
		return 0;
	kf_dir_walk(folder, add_size, &size, NULL);

	g_autoptr(GPtrArray) paths = kf_folder_list(folder, "");
	kf_each(const char, path, paths)
		if (unlink(path) < 0)
			kf_dir_remove(path);
	return size;
}

static guint64 empty_plugin_caches(void)
{
	g_autofree char *own = kf_home_path(KF_HOME_CACHE, "plugins");
	g_autoptr(GPtrArray) folders = kf_folder_list(own, "");
	guint64 freed = 0;

	g_ptr_array_add(folders, kf_home_path(KF_HOME_CACHE, "shared"));
	kf_each(const char, folder, folders)
		freed += empty_if_unused(folder);
	return freed;
}

static kf_exit collect(char ***argv)
{
	gboolean all = FALSE, json = FALSE;
	const GOptionEntry entries[] = {
		{ "all", 0, 0, G_OPTION_ARG_NONE, &all,
		  "Remove all that no run is using, plugins' caches too", NULL },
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
	guint64 from_plugins = all ? empty_plugin_caches() : 0;

	if (json) {
		g_autoptr(json_t) counts = json_pack(
			"{s:i, s:I, s:i, s:I, s:I}", "Removed", usage.removed, "FreedBytes",
			(json_int_t)usage.freed, "Kept", usage.kept, "KeptBytes",
			(json_int_t)usage.size, "PluginBytesFreed", (json_int_t)from_plugins);

		kf_cli_print_json(counts);
		return KF_EXIT_OK;
	}

	g_autofree char *freed = g_format_size(usage.freed);
	g_autofree char *size = g_format_size(usage.size);
	g_autofree char *most = g_format_size(limit);
	printf("Layers removed: %u (%s)\nLayers kept:    %u (%s; sandbox.cache_gb allows %s)\n",
	       usage.removed, freed, usage.kept, size, most);

	g_autofree char *cached = g_format_size(from_plugins);
	if (all)
		printf("Plugins' caches: %s removed\n", cached);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "gc",
	.operands = "",
	.summary = "Trim the cache of builds, and remove what killed runs left",
	.run = collect,
};
KF_COMMAND(command);

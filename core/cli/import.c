#include "exchange/import.h"

#include <stdio.h>

#include "base/files.h"
#include "cli/cli.h"

static const kf_command command;

static json_t *read_bundle(const char *path, GError **error)
{
	g_autoptr(GBytes) text = kf_file_read(path, KF_IMPORT_SIZE_LIMIT, error);
	if (!text)
		return NULL;

	json_t *bundle =
		kf_import_read(g_bytes_get_data(text, NULL) ?: "", g_bytes_get_size(text), error);
	if (!bundle)
		kf_fail_in(error, "cannot import %s",
			   g_str_equal(path, "-") ? "standard input" : path);
	return bundle;
}

static kf_exit import_run(char ***argv)
{
	g_autofree char *wanted_id = NULL;
	gboolean trusted = FALSE;
	const GOptionEntry entries[] = {
		{ "id", 0, 0, G_OPTION_ARG_STRING, &wanted_id, "The new run's id", "NAME" },
		{ "trust", 0, 0, G_OPTION_ARG_NONE, &trusted,
		  "The file is your own: let the run use the paths and servers that it names",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);

	if (!kf_cli_parse(options, argv, 1, 1, &error))
		return kf_cli_fail(error);

	g_autoptr(json_t) bundle = read_bundle((*argv)[0], &error);
	g_autoptr(kf_store) store = bundle ? kf_store_open(&error) : NULL;
	g_autofree char *id =
		store ? kf_import_store(store, bundle, wanted_id, trusted, &error) : NULL;

	if (!id)
		return kf_cli_fail(error);
	puts(id);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "import",
	.operands = "FILE",
	.summary = "Take in a trajectory of kflow's, aflow's or syzbot's, and print its id",
	.run = import_run,
};
KF_COMMAND(command);

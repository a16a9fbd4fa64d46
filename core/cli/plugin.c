/* kflow plugin new: starts a plugin from the template in core/plugin/template/. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/cli.h"
#include "plugin/registry.h"

static const kf_command command;

static const struct template_file {
	const char *source;
	const char *target; /* NULL for NAME.c */
	int mode;
} template_files[] = {
	{ "plugin.c.in", NULL, 0666 },
	{ "Makefile.in", "Makefile", 0666 },
	{ "test.sh.in", "test.sh", 0777 },
};

static GString *fill_in(const struct template_file *file, const char *name, GError **error)
{
	g_autofree char *prefix = kf_prefix_path(NULL);
	g_autofree char *path =
		g_build_filename(prefix, "share/kflow/plugin-template", file->source, NULL);
	g_autofree char *content = NULL;

	if (!g_file_get_contents(path, &content, NULL, error))
		return NULL;

	GString *text = g_string_new(content);
	g_string_replace(text, "@NAME@", name, 0);
	g_string_replace(text, "@PREFIX@", prefix, 0);
	g_string_replace(text, "@PKGCONFIG_DIR@", KF_PKGCONFIG_DIR, 0);
	return text;
}

static bool write_file(const struct template_file *file, const char *name, GError **error)
{
	g_autoptr(GString) text = fill_in(file, name, error);
	g_autofree char *path = file->target ? g_build_filename(name, file->target, NULL)
					     : g_strdup_printf("%s/%s.c", name, name);

	return text && g_file_set_contents_full(path, text->str, text->len,
						G_FILE_SET_CONTENTS_NONE, file->mode, error);
}

static bool write_folder(const char *name, GError **error)
{
	if (!kf_tool_check_name(name, error))
		return kf_fail_as(error, KF_ERROR_INPUT);
	if (mkdir(name, 0777) < 0)
		return errno == EEXIST ? kf_fail(error, KF_ERROR_INPUT, "%s already exists", name)
				       : kf_fail_errno(error, "cannot create %s", name);
	for (size_t i = 0; i < G_N_ELEMENTS(template_files); i++)
		if (!write_file(&template_files[i], name, error))
			return false;
	return true;
}

static kf_exit new_plugin(char ***argv)
{
	g_autoptr(GOptionContext) options = kf_cli_options(&command, NULL);
	g_autoptr(GError) error = NULL;

	if (!kf_cli_parse(options, argv, 2, 2, &error))
		return kf_cli_fail(error);
	if (!g_str_equal((*argv)[0], "new")) {
		kf_warn("unknown action '%s'; use 'kflow plugin new NAME'", (*argv)[0]);
		return KF_EXIT_USAGE;
	}

	const char *name = (*argv)[1];
	if (!write_folder(name, &error))
		return kf_cli_fail(error);
	printf("Wrote %1$s/%1$s.c, a Makefile and a test. Next:\n"
	       "  make -C %1$s test\n"
	       "  KFLOW_PLUGIN_PATH=%1$s kflow tool %1$s '{\"Name\": \"Tux\"}'\n"
	       "  make -C %1$s install\n",
	       name);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "plugin",
	.operands = "new NAME",
	.summary = "Start a plugin: a folder with a working tool, a test and a Makefile",
	.run = new_plugin,
};
KF_COMMAND(command);

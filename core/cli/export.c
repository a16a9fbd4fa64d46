#include "exchange/export.h"

#include "base/text.h"
#include "cli/cli.h"
#include "engine/run.h"
#include "trajectory/aflow.h"
#include "trajectory/runs.h"
#include "viewer/html.h"

#define FORMATS "json|aflow|html|otlp|files"

static const kf_command command;

typedef struct {
	char *format, *output, *src;
	gboolean content;
} request;

static void request_clear(request *wanted)
{
	g_free(wanted->format);
	g_free(wanted->output);
	g_free(wanted->src);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

static bool write_stream(kf_store *store, const json_t *run, const request *wanted, FILE *out,
			 GError **error)
{
	if (g_str_equal(wanted->format, "aflow"))
		return kf_export_aflow(store, run, out, error);
	if (g_str_equal(wanted->format, "html"))
		return kf_export_html(store, run, out, error);
	if (g_str_equal(wanted->format, "otlp"))
		return kf_export_otlp(store, run, wanted->content, out, error);
	return kf_export_json(store, run, out, error);
}

static bool export_stream(kf_store *store, const json_t *run, const request *wanted, GError **error)
{
	bool to_file = wanted->output && !g_str_equal(wanted->output, "-");
	const char *name = to_file ? wanted->output : "standard output";
	FILE *out = to_file ? fopen(name, "we") : stdout;

	if (!out) {
		kf_fail_errno(error, "cannot write %s", name);
		return kf_fail_as(error, KF_ERROR_INPUT);
	}

	bool written = write_stream(store, run, wanted, out, error) &&
		       ((fflush(out) == 0 && !ferror(out)) ||
			kf_fail_errno(error, "cannot write %s", name));
	if (to_file)
		fclose(out);
	/* A full disk pauses runs, but there is nothing to resume here. */
	return written || kf_fail_as(error, KF_ERROR_FAILED);
}

static bool export_files(kf_store *store, const json_t *run, const request *wanted, GError **error)
{
	const char *folder = wanted->output ?: kf_json_string(run, "id");
	g_autoptr(kf_workspace) workspace = NULL;

	/* A run that never opened its workspace has no change and no edits. */
	if (json_object_get(json_object_get(run, "workspace"), "commit") &&
	    !(workspace = kf_run_last_workspace(store, run, wanted->src, error)))
		return false;
	if (!kf_export_files(store, run, workspace, folder, error))
		return false;
	kf_warn("see %s/README.md", folder);
	return true;
}

static kf_exit export_run(char ***argv)
{
	g_auto(request) wanted = { 0 };
	const GOptionEntry entries[] = {
		{ "format", 0, 0, G_OPTION_ARG_STRING, &wanted.format,
		  "The form to write (default: json)", FORMATS },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &wanted.output,
		  "Where to write (default: standard output; for files, a folder named as the run)",
		  "FILE|DIR" },
		{ "src", 0, 0, G_OPTION_ARG_FILENAME, &wanted.src,
		  "For files: where the run's repository is now", "DIR" },
		{ "content", 0, 0, G_OPTION_ARG_NONE, &wanted.content,
		  "For otlp: include prompts, replies, arguments and results", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_auto(GStrv) formats = g_strsplit(FORMATS, "|", 0);
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) run = NULL;

	if (!kf_cli_parse(options, argv, 1, 1, &error))
		return kf_cli_fail(error);
	if (!wanted.format)
		wanted.format = g_strdup(formats[0]);
	if (!g_strv_contains((const char *const *)formats, wanted.format)) {
		kf_fail(&error, KF_ERROR_INPUT, "there is no format '%s'; give --format " FORMATS,
			wanted.format);
		return kf_cli_fail(error);
	}
	if (!(store = kf_store_open(&error)) || !(run = kf_runs_find(store, (*argv)[0], &error)) ||
	    !(g_str_equal(wanted.format, "files") ? export_files : export_stream)(store, run,
										  &wanted, &error))
		return kf_cli_fail(error);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "export",
	.operands = "RUN",
	.summary = "Write a run out: whole, as a page, as a trace, or as files to carry on by hand",
	.run = export_run,
};
KF_COMMAND(command);

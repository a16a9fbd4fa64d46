#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/run.h"
#include "cli/view/view.h"
#include "trajectory/outline.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

static const kf_command command;

struct request {
	kf_store *store;
	json_t *run;
	gboolean as_json, follow, failure;
	int depth;
};

static json_t *outline_of(const struct request *request, GError **error)
{
	json_t *outline =
		kf_spans_outline(request->store, kf_json_int(request->run, "number"), error);

	kf_outline_add_totals(outline);
	return outline;
}

static void print_run_as_json(const struct request *request, const json_t *outline,
			      const json_t *failure)
{
	json_t *spans = json_array();

	kf_json_each(span, outline)
		if (request->depth < 0 || kf_json_int(span, "nesting") <= request->depth)
			json_array_append(spans, span);
	json_object_set(request->run, "failure", json_object_get(failure, "seq"));
	json_object_set_new(request->run, "spans", spans);
	kf_cli_print_json(request->run);
}

static bool show_run(const struct request *request, GError **error)
{
	g_autoptr(json_t) outline = outline_of(request, error);
	bool recovered;
	const json_t *failure =
		kf_outline_failure(outline, kf_json_string(request->run, "status"), &recovered);

	if (!outline)
		return false;
	if (request->as_json) {
		print_run_as_json(request, outline, failure);
		return true;
	}
	kf_view_run_head(request->run);
	putchar('\n');
	for (size_t i = 0; i < json_array_size(outline); i++)
		if (!json_object_get(json_array_get(outline, i), "parent"))
			kf_view_tree(outline, i, request->depth, failure);
	putchar('\n');
	kf_view_run_foot(request->run, outline);
	return true;
}

static bool follow_run(const struct request *request, GError **error)
{
	if (!request->as_json) {
		kf_view_run_head(request->run);
		putchar('\n');
	}
	if (!kf_view_follow(request->store, request->run, request->as_json, request->depth, error))
		return false;
	if (request->as_json) {
		kf_cli_print_json(request->run);
		return true;
	}

	g_autoptr(json_t) outline = outline_of(request, error);
	putchar('\n');
	kf_view_run_foot(request->run, outline);
	return outline;
}

static bool print_with_children(const struct request *request, const json_t *span, GError **error)
{
	g_autoptr(json_t) outline = outline_of(request, error);

	kf_view_span(span);
	for (size_t i = 0; i < json_array_size(outline); i++) {
		const json_t *entry = json_array_get(outline, i);

		if (kf_json_int(entry, "seq") == kf_json_int(span, "seq") &&
		    kf_json_int(entry, "descendants")) {
			putchar('\n');
			kf_view_tree(outline, i, request->depth, NULL);
		}
	}
	return outline;
}

/* A pipe gets the very bytes, so that a log can be saved and a diff applied. */
static void print_content(const char *data, size_t size)
{
	if (!isatty(STDOUT_FILENO)) {
		fwrite(data, 1, size, stdout);
		return;
	}

	g_autofree char *text = g_utf8_make_valid(data, size);
	kf_view_text(stdout, 0, text);
}

static bool print_attachment(const struct request *request, json_t *attachment, GError **error)
{
	g_autoptr(GBytes) content =
		kf_store_get_blob(request->store, kf_json_string(attachment, "blob"), error);
	if (!content)
		return false;

	size_t size;
	const char *data = g_bytes_get_data(content, &size);

	if (!request->as_json) {
		print_content(data, size);
		return true;
	}

	g_autofree char *encoded = g_utf8_validate_len(data, size, NULL)
					   ? NULL
					   : g_base64_encode((guchar *)data, size);
	json_object_set_new(attachment, encoded ? "base64" : "text", json_string(encoded ?: data));
	kf_cli_print_json(attachment);
	return true;
}

static bool fail_part(const json_t *span, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	kf_json_each(attachment, json_object_get(span, "attachments"))
		g_string_append_printf(names, "%s%s", names->len ? ", " : "; attached are ",
				       kf_json_string(attachment, "name"));
	return kf_fail(error, KF_ERROR_INPUT, "the span has no attachment or field '%s'%s", name,
		       names->str);
}

static bool print_part(const struct request *request, const json_t *span, const char *name,
		       GError **error)
{
	g_auto(GStrv) path = g_strsplit(name, ".", -1);
	const json_t *value = span;

	kf_json_each(attachment, json_object_get(span, "attachments"))
		if (g_str_equal(kf_json_string(attachment, "name"), name))
			return print_attachment(request, attachment, error);
	for (char **key = path; *key; key++)
		value = json_object_get(value, *key);
	if (!value)
		return fail_part(span, name, error);

	if (request->as_json)
		kf_cli_print_json(value);
	else if (json_is_string(value))
		print_content(json_string_value(value), json_string_length(value));
	else
		kf_view_value(stdout, 0, name, value);
	return true;
}

/* Takes SPAN, which is NULL after an error. PART may be NULL. */
static bool show_span(const struct request *request, json_t *taken, const char *part,
		      GError **error)
{
	g_autoptr(json_t) span = taken;

	if (!span || json_object_set_new(span, "attachments",
					 kf_spans_attachments(request->store, span, error)) < 0)
		return false;
	if (part)
		return print_part(request, span, part, error);
	if (!request->as_json)
		return print_with_children(request, span, error);
	kf_cli_print_json(span);
	return true;
}

static bool show_failure(const struct request *request, const char *part, GError **error)
{
	const char *status = kf_json_string(request->run, "status");
	g_autoptr(json_t) outline = outline_of(request, error);
	bool recovered;
	const json_t *failure = kf_outline_failure(outline, status, &recovered);

	if (!outline)
		return false;
	if (!failure) {
		puts(request->as_json ? "null" : "No span of the run has failed.");
		return true;
	}
	if (recovered)
		kf_warn("the run went on after this failure, and is %s", status);
	else if (!json_object_get(failure, "finished"))
		kf_warn("the run was killed in this span");
	return show_span(request,
			 kf_spans_at_seq(request->store, kf_json_int(request->run, "number"),
					 kf_json_int(failure, "seq"), error),
			 part, error);
}

static bool serve(const struct request *request, char **names, GError **error)
{
	if (request->follow && (request->failure || names[0]))
		return kf_fail(error, KF_ERROR_INPUT,
			       "--follow shows a whole run; give it no span and no --failure");
	if (request->failure && names[0] && names[1])
		return kf_fail(error, KF_ERROR_INPUT, "give a span or --failure, not both");
	if (request->follow)
		return follow_run(request, error);
	if (request->failure)
		return show_failure(request, names[0], error);
	if (!names[0])
		return show_run(request, error);
	return show_span(
		request,
		kf_spans_find(request->store, kf_json_int(request->run, "number"), names[0], error),
		names[1], error);
}

static kf_exit show(char ***argv)
{
	struct request request = { .depth = -1 };
	const GOptionEntry entries[] = {
		{ "follow", 'f', 0, G_OPTION_ARG_NONE, &request.follow,
		  "Print spans as they start and end, until the run ends", NULL },
		{ "failure", 0, 0, G_OPTION_ARG_NONE, &request.failure,
		  "Show the span in which the run first went wrong", NULL },
		{ "depth", 'd', 0, G_OPTION_ARG_INT, &request.depth, "Fold the tree below N levels",
		  "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Print JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) run = NULL;

	if (!kf_cli_parse(options, argv, 1, 3, &error) || !(store = kf_store_open(&error)) ||
	    !(run = kf_runs_find(store, (*argv)[0], &error)))
		return kf_cli_fail(error);

	request.store = store;
	request.run = run;
	return serve(&request, *argv + 1, &error) ? KF_EXIT_OK : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "show",
	.operands = "RUN [SPAN [ATTACHMENT | FIELD]]",
	.summary = "Show a run as a tree, one of its spans in full, or a file attached to that",
	.run = show,
};
KF_COMMAND(command);

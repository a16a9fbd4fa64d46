/* kflow tools: what each tool takes, returns and needs. */
#include <stdio.h>

#include "base/schema.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/terminal.h"
#include "plugin/needs.h"
#include "plugin/registry.h"

#define INDENT 4

static const kf_command command;

static void append_list(GString *out, const json_t *words, const char *separator)
{
	for (size_t i = 0; i < json_array_size(words); i++)
		g_string_append_printf(out, "%s%s", i ? separator : "",
				       json_string_value(json_array_get(words, i)));
}

/* Each line of TEXT after the first starts in the given column. */
static void append_text(GString *out, const char *text, int column)
{
	for (; *text; text++) {
		g_string_append_c(out, *text);
		if (*text == '\n' && text[1])
			g_string_append_printf(out, "%*s", column, "");
	}
}

static void append_fields(GString *out, const json_t *schema, int column)
{
	kf_json_each_member(field, json_object_get(schema, "properties")) {
		const char *name = kf_json_key(field);
		const char *doc = kf_json_string(field, "description");
		const json_t *items = json_object_get(field, "items");
		const json_t *value = items ? items : field;
		g_autofree char *type = kf_schema_describe(field);

		g_string_append_printf(out, "%*s%s (%s", column, "", name, type);
		if (json_object_get(value, "enum")) {
			g_string_append(out, ": ");
			append_list(out, json_object_get(value, "enum"), " | ");
		}
		if (g_strcmp0(kf_json_string(value, "format"), "path") == 0)
			g_string_append(out, ", path");
		g_string_append(out, kf_schema_requires(schema, name) ? ")" : ", optional)");
		if (doc)
			append_text(g_string_append(out, "  "), doc, column + INDENT);
		g_string_append_c(out, '\n');
		append_fields(out, value, column + INDENT);
	}
}

static void append_schema(GString *out, const char *title, const json_t *schema)
{
	const json_t *fields = json_object_get(schema, "properties");
	const char *instead = fields ? " none" : " as the step defines them";

	g_string_append_printf(out, "%*s%s:%s\n", INDENT, "", title,
			       json_object_size(fields) ? "" : instead);
	append_fields(out, schema, 2 * INDENT);
}

static void print_tool(const kf_tool *tool)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(json_t) needs = kf_needs_list(tool->plugin->needs);

	g_string_append_printf(out, "%s\n%*s", tool->name, INDENT, "");
	append_text(out, tool->description, INDENT);
	g_string_append_c(out, '\n');
	append_schema(out, "Arguments", tool->arguments);
	append_schema(out, "Results", tool->results);
	g_string_append_printf(out, "%*sNeeds: %s", INDENT, "",
			       tool->plugin->needs ? "" : "nothing");
	append_list(out, needs, ", ");
	g_string_append_printf(out, "\n%*sPlugin: %s\n", INDENT, "", tool->plugin->path);

	g_autofree char *safe = kf_text_printable(out->str);
	fputs(safe, stdout);
}

/* All tools in full take a thousand lines, which suits a pipe and not a screen. */
static void print_briefly(const GPtrArray *tools)
{
	kf_each(const kf_tool, tool, tools) {
		g_autofree char *line = g_strdup_printf("%-30s %s", tool->name, tool->description);
		g_autofree char *fitted = kf_view_fit(line, kf_view_width(stdout));

		puts(fitted);
	}
	puts("\n'kflow tools NAME' shows a tool's fields and needs.");
}

static void print_in_full(const GPtrArray *tools)
{
	for (guint i = 0; i < tools->len; i++) {
		fputs(i ? "\n" : "", stdout);
		print_tool(tools->pdata[i]);
	}
}

static void print_as_json(const GPtrArray *tools)
{
	g_autoptr(json_t) list = json_array();

	kf_each(const kf_tool, tool, tools)
		json_array_append_new(
			list, json_pack("{s:s, s:s, s:O, s:O, s:o, s:b, s:I, s:o}", "name",
					tool->name, "description", tool->description, "arguments",
					tool->arguments, "results", tool->results, "needs",
					kf_needs_list(tool->plugin->needs), "read_only",
					tool->read_only, "timeout", (json_int_t)tool->timeout,
					"plugin", kf_json_text(tool->plugin->path, -1)));
	kf_cli_print_json(list);
}

static GPtrArray *choose(const kf_registry *registry, char **names, GError **error)
{
	if (!*names)
		return g_ptr_array_ref((GPtrArray *)kf_registry_tools(registry));

	g_autoptr(GPtrArray) tools = g_ptr_array_new();
	for (; *names; names++) {
		const kf_tool *tool = kf_registry_find(registry, *names, error);

		if (!tool)
			return NULL;
		g_ptr_array_add(tools, (void *)tool);
	}
	return g_steal_pointer(&tools);
}

static kf_exit list_tools(char ***argv)
{
	gboolean as_json = FALSE;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a list with JSON Schemas",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(GError) error = NULL;

	if (!kf_cli_parse(options, argv, 0, G_MAXUINT, &error))
		return kf_cli_fail(error);

	g_autoptr(kf_registry) registry = kf_registry_load(&error);
	g_autoptr(GPtrArray) tools = registry ? choose(registry, *argv, &error) : NULL;
	if (!tools)
		return kf_cli_fail(error);

	if (as_json)
		print_as_json(tools);
	else if (!**argv && isatty(STDOUT_FILENO))
		print_briefly(tools);
	else
		print_in_full(tools);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "tools",
	.operands = "[NAME...]",
	.summary = "List the tools, with their fields and needs",
	.run = list_tools,
};
KF_COMMAND(command);

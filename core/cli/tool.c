/* kflow tool: calls one tool by hand. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/channel.h"
#include "base/schema.h"
#include "base/text.h"
#include "cli/cli.h"
#include "engine/host.h"

/* What is left of a message once the worker's request is wrapped around the arguments. */
#define LONGEST_LINE (KF_MESSAGE_JSON_LIMIT - 4096)

typedef struct {
	kf_cli_site site;
	gboolean verbose, for_plugin;
	char *under;

	char **debugger;
	kf_config *config;
	kf_registry *registry;
	const kf_tool *tool;
	kf_workspace *workspace;
	kf_host *host;
	bool in_lines;
} bench;

static const kf_command command;

static void bench_clear(bench *at)
{
	g_clear_pointer(&at->host, kf_host_free);
	g_clear_pointer(&at->workspace, kf_workspace_free);
	g_clear_pointer(&at->registry, kf_registry_free);
	g_clear_pointer(&at->config, kf_config_free);
	g_strfreev(at->debugger);
	g_free(at->under);
	kf_cli_site_clear(&at->site);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bench, bench_clear)

static bool parse_options(bench *at, char ***argv, GError **error)
{
	const GOptionEntry entries[] = {
		{ "verbose", 'v', 0, G_OPTION_ARG_NONE, &at->verbose, "Show what the plugin prints",
		  NULL },
		{ "under", 0, 0, G_OPTION_ARG_STRING, &at->under,
		  "Run the plugin unconfined in a debugger, such as 'gdb --args' or valgrind",
		  "COMMAND" },
		{ "for-plugin", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &at->for_plugin,
		  "A plugin asked for this call, with kflow_call_in_background()", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);

	kf_cli_site_add_options(&at->site, options);
	if (!kf_cli_parse(options, argv, 1, 2, error))
		return false;
	if (g_strcmp0((*argv)[1], "-") == 0 && g_strcmp0(at->site.patch, "-") == 0)
		return kf_fail(error, KF_ERROR_INPUT,
			       "standard input cannot hold both the patch and the calls");
	if (at->under && !g_shell_parse_argv(at->under, NULL, &at->debugger, error))
		return kf_fail_as(error, KF_ERROR_INPUT) || kf_fail_in(error, "--under");
	return true;
}

static bool set_up(bench *at, const char *name, GError **error)
{
	at->config = kf_cli_site_config(&at->site, error);
	at->registry = at->config ? kf_registry_load_for(name, error) : NULL;
	at->tool = at->registry ? kf_registry_find(at->registry, name, error) : NULL;
	at->workspace = at->tool ? kf_cli_site_workspace(&at->site, error) : NULL;
	if (!at->workspace)
		return false;
	if (at->for_plugin && !at->tool->for_background)
		return kf_fail(error, KF_ERROR_INPUT, "%s lacks KFLOW_TOOL_BACKGROUND", name);

	at->host = kf_host_new(at->config, NULL);
	kf_host_debug(at->host, at->verbose, (const char *const *)at->debugger);
	if (at->debugger)
		kf_warn("under %s, %s runs unconfined", at->debugger[0], at->tool->plugin->path);
	else
		kf_cli_catch_interrupts();
	return true;
}

/* A person who sees standard output, or a program that reads it line by line, is told once. */
static kf_exit print_error(const bench *at, const GError *error)
{
	g_autoptr(json_t) answer = json_pack("{s:o}", "error", kf_json_text(error->message, -1));

	kf_cli_print_json(answer);
	if (!at->in_lines && !isatty(STDOUT_FILENO))
		kf_warn("%s", error->message);
	switch (kf_error_code_of(error)) {
	case KF_ERROR_INPUT:
		return KF_EXIT_USAGE;
	case KF_ERROR_CANCELLED:
		return KF_EXIT_INTERRUPTED;
	default:
		return KF_EXIT_FAILED;
	}
}

static void print_progress(void *tool, const char *line)
{
	kf_warn("%s: %s", ((const kf_tool *)tool)->name, line);
}

/* The user typed these, so a fault in them is bad input, and their paths may be read. */
static json_t *read_arguments(bench *at, const char *text, size_t size, GError **error)
{
	g_autoptr(json_t) given = kf_json_parse_foreign(text, size, error);
	json_t *args = given ? kf_schema_conform(at->tool->arguments, given, error) : NULL;

	if (!args) {
		kf_fail_as(error, KF_ERROR_INPUT);
		kf_fail_in(error, "bad arguments for %1$s (see 'kflow tools %1$s')",
			   at->tool->name);
		return NULL;
	}
	kf_host_grant_paths(at->host, at->tool->arguments, args);
	return args;
}

static kf_exit answer(bench *at, const char *text, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) args = read_arguments(at, text, size, &error);
	kf_call call = {
		.tool = at->tool,
		.args = args,
		.workspace = at->workspace,
		.observer = { .progress = print_progress, .data = (void *)at->tool },
	};
	g_autoptr(json_t) results = args ? kf_host_call(at->host, &call, &error) : NULL;

	if (!results)
		return print_error(at, error);
	kf_cli_print_json(results);
	return KF_EXIT_OK;
}

/* Standard input, read so that a signal can end the wait for it. */
typedef struct {
	char chunk[65536];
	size_t next, end;
	bool ended;
} input;

static bool refill(input *in, GError **error)
{
	if (!kf_wait_fd(STDIN_FILENO, G_IO_IN | G_IO_NVAL, KF_NEVER, error))
		return false;

	ssize_t count = read(STDIN_FILENO, in->chunk, sizeof(in->chunk));
	if (count < 0)
		return errno == EINTR || errno == EAGAIN ||
		       kf_fail(error, KF_ERROR_INPUT, "cannot read standard input: %s",
			       g_strerror(errno));
	in->next = 0;
	in->end = count;
	in->ended = count == 0;
	return true;
}

/* Of a line that is too long it keeps only enough to tell so. */
static bool read_line(input *in, GString *line, GError **error)
{
	g_string_truncate(line, 0);
	while (!in->ended) {
		const char *start = in->chunk + in->next;
		const char *newline = memchr(start, '\n', in->end - in->next);
		size_t length = newline ? (size_t)(newline - start) : in->end - in->next;

		if (line->len <= LONGEST_LINE)
			g_string_append_len(line, start, length);
		in->next += length + (newline != NULL);
		if (newline)
			break;
		if (!refill(in, error))
			return false;
	}
	return true;
}

static kf_exit answer_line(bench *at, const GString *line)
{
	size_t start = kf_text_bom_length(line->str, line->len);
	g_autoptr(GError) error = NULL;

	if (start + strspn(line->str + start, " \t\r") == line->len)
		return KF_EXIT_OK;
	if (line->len <= LONGEST_LINE)
		return answer(at, line->str, line->len);
	kf_fail(&error, KF_ERROR_INPUT, "a call's arguments must be under %d MiB",
		KF_MESSAGE_JSON_LIMIT >> 20);
	return print_error(at, error);
}

/* Returns the gravest status of any line. */
static kf_exit answer_each_line(bench *at)
{
	g_autofree input *in = g_new0(input, 1);
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	kf_exit gravest = KF_EXIT_OK;

	while (!in->ended && gravest != KF_EXIT_INTERRUPTED && !ferror(stdout)) {
		if (!read_line(in, line, &error))
			return kf_cli_fail(error);

		kf_exit status = answer_line(at, line);
		gravest = MAX(gravest, status);
	}
	return gravest;
}

static kf_exit call_tool(char ***argv)
{
	g_autoptr(GError) error = NULL;
	g_auto(bench) at = {};

	if (!parse_options(&at, argv, &error) || !set_up(&at, (*argv)[0], &error))
		return print_error(&at, error);

	const char *text = (*argv)[1] ? (*argv)[1] : "{}";
	at.in_lines = g_str_equal(text, "-");
	return at.in_lines ? answer_each_line(&at) : answer(&at, text, strlen(text));
}

static const kf_command command = {
	.name = "tool",
	.operands = "NAME [JSON | -]",
	.summary = "Call a tool, once or for each line of standard input",
	.run = call_tool,
};
KF_COMMAND(command);

#include "cli/cli.h"

#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/task.h"
#include "base/text.h"

/* Of the one command that this process runs. */
static const char *operands;

kf_exit kf_cli_fail(const GError *error)
{
	kf_warn("%s", error->message);
	switch (kf_error_code_of(error)) {
	case KF_ERROR_INPUT:
		return KF_EXIT_USAGE;
	case KF_ERROR_PAUSED:
		return KF_EXIT_PAUSED;
	case KF_ERROR_CANCELLED:
		return KF_EXIT_INTERRUPTED;
	default:
		return KF_EXIT_FAILED;
	}
}

GOptionContext *kf_cli_options(const kf_command *command, const GOptionEntry *entries)
{
	GOptionContext *options = g_option_context_new(command->operands);
	GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);

	operands = command->operands;
	g_option_context_set_summary(options, command->summary);
	g_option_context_set_main_group(options, group);
	if (entries)
		g_option_group_add_entries(group, entries);
	return options;
}

static void drop_word(char **words)
{
	g_free(words[0]);
	memmove(words, words + 1, g_strv_length(words + 1) * sizeof(*words) + sizeof(*words));
}

static bool fail_usage(GError **error, const char *what)
{
	return kf_fail(error, KF_ERROR_INPUT, "%s; see '%s --help'", what, g_get_prgname());
}

/* GLib lists the options only in the help, and names the unknown one only in its message. */
static char *suggest_option(GOptionContext *options, const GError *fault)
{
	g_autoptr(GRegex) flag = g_regex_new("--[\\w-]+", 0, 0, NULL);
	g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *help = g_option_context_get_help(options, FALSE, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	const char *given = strstr(fault->message, "--");

	if (!given || !g_error_matches(fault, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
		return g_strdup("");
	for (g_regex_match(flag, help, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(known, g_match_info_fetch(match, 0));

	g_autofree char *wrong = g_strndup(given, strcspn(given, "="));
	return kf_text_suggest(wrong, known);
}

static bool fail_option(GOptionContext *options, GError *fault, GError **error)
{
	g_autofree char *hint = suggest_option(options, fault);

	fault->message[0] = g_ascii_tolower(fault->message[0]);
	return *hint ? kf_fail(error, KF_ERROR_INPUT, "%s%s", fault->message, hint)
		     : fail_usage(error, fault->message);
}

bool kf_cli_parse(GOptionContext *options, char ***argv, unsigned min, unsigned max, GError **error)
{
	g_autoptr(GError) fault = NULL;

	if (!g_option_context_parse_strv(options, argv, &fault))
		return fail_option(options, fault, error);
	drop_word(*argv);
	if (g_strv_length(*argv) < min)
		return kf_fail(error, KF_ERROR_INPUT, "an argument is missing; use '%s %s'",
			       g_get_prgname(), operands);
	if (g_strv_length(*argv) > max) {
		g_autofree char *what = g_strdup_printf("unexpected argument '%s'", (*argv)[max]);

		return fail_usage(error, what);
	}
	return true;
}

static char *json_line(const json_t *value)
{
	g_autofree char *text =
		json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) |
					  (isatty(STDOUT_FILENO) ? JSON_ENSURE_ASCII : 0));

	return g_strconcat(text, "\n", NULL);
}

void kf_cli_print_json(const json_t *value)
{
	g_autofree char *line = json_line(value);

	fputs(line, stdout);
	fflush(stdout);
}

/* A pipe that is ready takes PIPE_BUF bytes without blocking. */
bool kf_cli_print_json_in_turn(const json_t *value)
{
	g_autofree char *line = json_line(value);
	struct pollfd out = { .fd = STDOUT_FILENO, .events = POLLOUT };

	for (size_t at = 0, size = strlen(line); at < size; at += PIPE_BUF) {
		if (poll(&out, 1, 0) <= 0 && !kf_wait_fd(out.fd, G_IO_OUT, KF_NEVER, NULL))
			return false;
		fwrite(line + at, 1, MIN(size - at, PIPE_BUF), stdout);
		fflush(stdout);
	}
	return true;
}

static gboolean cancel_task(void *task)
{
	kf_task_cancel(task);
	return G_SOURCE_REMOVE;
}

void kf_cli_catch_interrupts(void)
{
	g_unix_signal_add(SIGINT, cancel_task, kf_task_self());
	g_unix_signal_add(SIGTERM, cancel_task, kf_task_self());
	/* nohup has chosen for us. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		g_unix_signal_add(SIGHUP, cancel_task, kf_task_self());
}

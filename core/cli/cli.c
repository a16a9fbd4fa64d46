#include "cli/cli.h"

#include <glib-unix.h>
#include <stdio.h>
#include <string.h>

#include "base/task.h"
#include "base/text.h"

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

bool kf_cli_parse(GOptionContext *options, char ***argv, unsigned min, unsigned max, GError **error)
{
	g_autoptr(GError) fault = NULL;

	if (!g_option_context_parse_strv(options, argv, &fault))
		return fail_usage(error, fault->message);
	drop_word(*argv);
	if (g_strv_length(*argv) < min)
		return fail_usage(error, "an argument is missing");
	if (g_strv_length(*argv) > max) {
		g_autofree char *what = g_strdup_printf("unexpected argument '%s'", (*argv)[max]);

		return fail_usage(error, what);
	}
	return true;
}

void kf_cli_print_json(const json_t *value)
{
	g_autofree char *line =
		json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) |
					  (isatty(STDOUT_FILENO) ? JSON_ENSURE_ASCII : 0));

	puts(line);
	fflush(stdout);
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

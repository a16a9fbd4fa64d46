#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"

KF_TABLE(kf_command, kf_commands);

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const kf_command *const *)a)->name, (*(const kf_command *const *)b)->name);
}

static GPtrArray *list_commands(void)
{
	GPtrArray *commands = g_ptr_array_new();

	for (const kf_command *const *at = __start_kf_commands; at < __stop_kf_commands; at++)
		g_ptr_array_add(commands, (void *)*at);
	g_ptr_array_sort(commands, by_name);
	return commands;
}

static void print_usage(FILE *out)
{
	g_autoptr(GPtrArray) commands = list_commands();

	fputs("Usage: kflow COMMAND [OPTION...]\n\n"
	      "Runs agent flows over a source tree, and keeps every step in a trajectory.\n\n",
	      out);
	kf_each(const kf_command, command, commands)
		fprintf(out, "  %-9s %s\n", command->name, command->summary);
	fputs("\n'kflow COMMAND --help' lists a command's options. Start with 'kflow doctor' and "
	      "'kflow flows'.\n",
	      out);
}

static const kf_command *find_command(const char *name)
{
	g_autoptr(GPtrArray) commands = list_commands();
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	kf_each(const kf_command, command, commands) {
		if (g_str_equal(name, command->name))
			return command;
		g_ptr_array_add(names, (char *)command->name);
	}

	g_autofree char *hint = kf_text_suggest(name, names);
	kf_warn("unknown command '%s'%s", name, *hint ? hint : "; 'kflow --help' lists them");
	return NULL;
}

/* `kflow help run FLOW` is `kflow run FLOW --help`. */
static GStrv arguments_of(char **words)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
	bool asks_for_help = g_str_equal(words[0], "help");

	g_strv_builder_addv(argv, (const char **)words + asks_for_help);
	if (asks_for_help)
		g_strv_builder_add(argv, "--help");
	return g_strv_builder_end(argv);
}

static kf_exit dispatch(char **words)
{
	if (!words[0]) {
		print_usage(stderr);
		return KF_EXIT_USAGE;
	}

	g_auto(GStrv) argv = arguments_of(words);
	if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h")) {
		print_usage(stdout);
		return KF_EXIT_OK;
	}

	const kf_command *command =
		find_command(g_str_equal(argv[0], "--version") ? "version" : argv[0]);
	if (!command)
		return KF_EXIT_USAGE;

	g_autofree char *program = g_strconcat("kflow ", command->name, NULL);
	g_set_prgname(program);
	return command->run(&argv);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
	/* All of kflow's text is UTF-8, whatever the locale says. */
	setlocale(LC_CTYPE, "C.UTF-8");

	kf_exit status = dispatch(argv + 1);

	if ((fflush(stdout) != 0 || ferror(stdout)) && status == KF_EXIT_OK) {
		kf_warn("cannot write to standard output");
		return KF_EXIT_FAILED;
	}
	return status;
}

#include <stdio.h>

#include "base/task.h"
#include "base/text.h"
#include "cli/cli.h"
#include "engine/doctor.h"

static const kf_command command;

static void print_check(const json_t *check)
{
	g_autofree char *line =
		g_strdup_printf("%-2s  %-25s  %s", kf_json_bool(check, "Works") ? "ok" : "NO",
				kf_json_string(check, "Name"), kf_json_string(check, "Detail"));
	g_autofree char *safe = kf_text_printable(line);

	puts(safe);
}

static kf_exit examine(char ***argv)
{
	gboolean as_json = false, ask = false;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON array", NULL },
		{ "ask", 0, 0, G_OPTION_ARG_NONE, &ask, "Send each configured model a few tokens",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_auto(kf_cli_site) site = { 0 };
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_config) config = NULL;
	kf_exit status = KF_EXIT_OK;

	kf_cli_site_add_sandbox_options(&site, options);
	if (!kf_cli_parse(options, argv, 0, 0, &error) ||
	    !(config = kf_cli_site_config(&site, &error)))
		return kf_cli_fail(error);

	kf_cli_catch_interrupts();
	g_autoptr(json_t) checks = kf_doctor_examine(config, ask);
	if (!kf_task_check(&error))
		return kf_cli_fail(error);

	if (as_json)
		kf_cli_print_json(checks);
	kf_json_each(check, checks) {
		if (!as_json)
			print_check(check);
		if (kf_json_bool(check, "Essential") && !kf_json_bool(check, "Works"))
			status = KF_EXIT_FAILED;
	}
	return status;
}

static const kf_command command = {
	.name = "doctor",
	.operands = "",
	.summary = "Say what works on this machine, and how to mend the rest",
	.run = examine,
};
KF_COMMAND(command);

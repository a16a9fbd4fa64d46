#include <string.h>

#include "history.h"
#include "lib/tree/path.h"

#define SECONDS 180
#define OUTPUT_LIMIT (1 << 20)

/* Git's complaints stay apart from its answer. Some of them name commits that are to be hidden. */
#define PROLOGUE "exec 2>/out/errors\n"

static json_t *make_request(const char *script, const json_t *arguments, json_t *files)
{
	json_t *command = json_pack("[s, s, s+, s]", "sh", "-c", PROLOGUE, script, "sh");

	json_array_extend(command, (json_t *)arguments);
	return json_pack("{s:o, s:s, s:b, s:[s], s:{s:s, s:s}, s:o*, s:[s], s:i, s:i}", "Command",
			 command, "Side", "none", "History", true, "Programs", "git", "Env",
			 "GIT_LITERAL_PATHSPECS", "1", "GIT_FLUSH", "1", "Files", files, "Read",
			 "errors", "Timeout", SECONDS, "OutputLimit", OUTPUT_LIMIT);
}

json_t *run_git(kflow_call *call, const char *script, const json_t *arguments, json_t *files)
{
	g_autoptr(json_t) request = make_request(script, arguments, files);
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);

	if (!reply)
		return NULL;
	if (kflow_bool(reply, "TimedOut", false) && !*kflow_string(reply, "Output", ""))
		return kflow_mistake(call, "git found nothing in %d s; ask for less", SECONDS);

	const char *errors = kflow_string(json_object_get(reply, "Files"), "errors", "");
	const char *fatal = strstr(errors, "fatal: ");
	if (fatal)
		return kflow_mistake(call, "git: %.*s", (int)MIN(strcspn(fatal + 7, "\n"), 500),
				     fatal + 7);
	return g_steal_pointer(&reply);
}

void add_argument(json_t *arguments, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	json_array_append_new(arguments, kflow_text(text, strlen(text)));
}

char *path_argument(kflow_call *call, const json_t *args, const char *name)
{
	char *path = kf_path_resolve("", kflow_string(args, name, ""));

	if (!path)
		kflow_mistake(call, "%s must be a path from the top of the tree", name);
	return path;
}

json_t *output_of(const char *text, const char *advice)
{
	const char *end = text;

	for (int line = 0; line < MOST_LINES && *end; line++) {
		end += strcspn(end, "\n");
		end += *end == '\n';
	}

	g_autoptr(GString) output = g_string_new_len(text, end - text);
	if (*end)
		g_string_append_printf(output, "[Cut at %d lines. %s]\n", MOST_LINES, advice);
	return json_pack("{s:o}", "Output", kflow_text(output->str, output->len));
}

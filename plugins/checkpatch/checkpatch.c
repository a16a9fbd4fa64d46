#include <glib.h>
#include <kflow/plugin.h>
#include <stdio.h>
#include <string.h>

#include "lib/fields.h"

#define SCRIPT "scripts/checkpatch.pl"
#define PATCH_SIZE_LIMIT (16 << 20)
#define OUTPUT_LIMIT (32 << 10)
#define BOM "\xef\xbb\xbf"

/* A mail whose very first line ends in CRLF was saved that way; its patch has no such endings. */
static json_t *mail_text(const char *mail)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *newline = strchr(mail, '\n');
	bool has_crlf = newline && newline > mail && newline[-1] == '\r';

	for (mail += g_str_has_prefix(mail, BOM) ? strlen(BOM) : 0; *mail; mail++)
		if (!has_crlf || mail[0] != '\r' || mail[1] != '\n')
			g_string_append_c(text, *mail);
	return kflow_text(text->str, text->len);
}

static json_t *workspace_diff(kflow_call *call)
{
	const kflow_bytes *diff = kflow_diff(call, KFLOW_START, KFLOW_CURRENT, NULL);

	/* A commit with no parent adds the whole tree, which is nobody's patch. */
	if (diff && !diff->size && kflow_read(call, KFLOW_BASE, SCRIPT))
		diff = kflow_diff(call, KFLOW_BASE, KFLOW_START, NULL);
	return diff ? kflow_text(diff->data, diff->size) : NULL;
}

/* Its last lines are advice on the script itself. */
static json_t *describe(kflow_call *call, const json_t *reply)
{
	const char *output = kflow_string(reply, "Output", "");
	const char *total = g_strrstr(output, "total: ");
	unsigned errors, warnings;

	if (kflow_bool(reply, "TimedOut", false))
		return kflow_fail(call, SCRIPT " ran out of time");
	if (!total || sscanf(total, "total: %u errors, %u warnings", &errors, &warnings) != 2)
		return kflow_fail(call, SCRIPT " failed: %.1000s", output);
	return json_pack("{s:o, s:b, s:i, s:i}", "Output",
			 kflow_text(output, total - output + strcspn(total, "\n")), "Clean",
			 errors + warnings == 0, "ErrorCount", errors, "WarningCount", warnings);
}

static json_t *checkpatch(kflow_call *call, const json_t *args)
{
	const char *mail = kflow_string(args, "Mail", "");

	if (!kflow_read(call, KFLOW_CURRENT, SCRIPT))
		return NULL;

	g_autoptr(json_t) patch = *mail ? mail_text(mail) : workspace_diff(call);
	if (!patch)
		return NULL;
	if (json_string_length(patch) == 0)
		return kflow_mistake(call, "there is nothing to check: no edits and no change");
	if (json_string_length(patch) > PATCH_SIZE_LIMIT)
		return kflow_mistake(call, "the patch is larger than %d MiB",
				     PATCH_SIZE_LIMIT >> 20);

	/* Signing off is for the person who sends the patch. The script sees no history. */
	g_autoptr(json_t) request =
		json_pack("{s:[s, s, s, s, s, s, s], s:[s], s:{s:O}, s:i, s:s}", "Command", "perl",
			  SCRIPT, "--root=/src", "--no-signoff", "--ignore=UNKNOWN_COMMIT_ID",
			  "--show-types", "/in/patch", "Programs", "perl", "Files", "patch", patch,
			  "OutputLimit", OUTPUT_LIMIT, "Log", "checkpatch.log");
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);
	return reply ? describe(call, reply) : NULL;
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "checkpatch",
	.description = "Check the style of the edits with the tree's own checkpatch.pl.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Mail", KFLOW_STRING | KFLOW_OPTIONAL,
					      "A whole patch mail to check in their place")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Output", KFLOW_STRING, "What it found"),
		KFLOW_FIELD("Clean", KFLOW_BOOL, "Whether it found no error or warning"),
		KFLOW_FIELD("ErrorCount", KFLOW_INT, "How many errors"),
		KFLOW_FIELD("WarningCount", KFLOW_INT, "How many warnings")),
	.run = checkpatch,
	.flags = KFLOW_TOOL_READ_ONLY,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX, &tool);

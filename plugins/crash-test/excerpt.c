/* Cuts a report and a reproducer down to what is worth a model's tokens. */
#include "crash-test.h"
#include "lib/crash/crash.h"
#include "lib/crash/pattern.h"

#define EXCERPT_SIZE (32 << 10)

/* A short text goes whole, since what its author wrote around the crash may help. */
static json_t *excerpt_report(const char *text)
{
	g_autoptr(kf_crash) crash = kf_crash_read(text, strlen(text), NULL);
	bool is_encoded =
		kf_pattern_match("(?im)^Content-Transfer-Encoding: *(base64|quoted)", text, NULL);

	if (crash && (is_encoded || strlen(text) > EXCERPT_SIZE))
		text = crash->report;
	return kflow_text(text, MIN(strlen(text), EXCERPT_SIZE));
}

/* syzkaller's programs begin with boilerplate, and may hold a file system as one string. */
static json_t *excerpt_program(const char *source)
{
	g_autofree char *text = kf_pattern_replace(
		"(?m)(?:^[ \\t]*+\"(?:\\\\x[0-9a-f]{2})++\"\\r?\\n){4,}+", source, "/* data */\n");
	size_t size = strlen(text);
	bool is_cut = size > EXCERPT_SIZE;
	g_autofree char *end = g_strconcat(is_cut ? "/* ... */ " : "",
					   text + (is_cut ? size - EXCERPT_SIZE : 0), NULL);

	return json_of(end);
}

static json_t *run(G_GNUC_UNUSED kflow_call *call, const json_t *args)
{
	return json_pack("{s:o, s:o}", "ReportExcerpt",
			 excerpt_report(text_of(args, "CrashReport")), "ReproExcerpt",
			 excerpt_program(text_of(args, "ReproC")));
}

const kflow_tool excerpt_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-excerpt",
	.description = "Shorten a crash report and a reproducer to 32 KiB each, for a prompt.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "A report, a log or syzbot's mail"),
		KFLOW_FIELD("ReproC", OPTIONAL_STRING, "The reproducer in C")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("ReportExcerpt", KFLOW_STRING, "All of it, or else the crash alone"),
		KFLOW_FIELD("ReproExcerpt", KFLOW_STRING,
			    "Its end, without long strings of bytes")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};

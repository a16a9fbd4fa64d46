#include <kflow/plugin.h>
#include <string.h>

#include "lib/compose/mail.h"
#include "lib/compose/wording.h"
#include "lib/crash/crash.h"
#include "lib/crash/pattern.h"
#include "lib/fields.h"

#define DRAFT_LIMIT 20000 /* characters */

static const struct {
	const char *verdict, *note;
} notes[] = {
	{ "fixed", "The reproducer crashes the kernel without this patch, and not with it." },
	{ "untested", "Compile-tested only." },
	{ "build-failed", "NOT READY: this patch does not build." },
	{ "boot-failed", "NOT READY: the patched kernel does not get to run the reproducer." },
	{ "still-crashes", "NOT READY: the reproducer still crashes the patched kernel." },
	{ "other-crash", "NOT READY: the patched kernel crashes in another way." },
};

/* The file that names the subsystem: the guilty one if it changed, or else the first C file. */
static const char *main_file(const json_t *changes, const kf_crash *crash)
{
	const char *chosen = NULL;

	for (size_t i = 0; i < json_array_size(changes); i++) {
		const char *path = kflow_string(json_array_get(changes, i), "Path", "");

		if (crash && !g_strcmp0(path, crash->guilty_file))
			return path;
		if (!chosen || (g_str_has_suffix(path, ".c") && !g_str_has_suffix(chosen, ".c")))
			chosen = path;
	}
	return chosen;
}

static char *draft_of(const json_t *args, const char *name)
{
	const char *text = kflow_string(args, name, "");

	return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), DRAFT_LIMIT));
}

static void add_tag(GString *tags, const char *name, const char *value)
{
	g_autofree char *valid = value ? g_utf8_make_valid(value, -1) : NULL;

	if (!valid)
		return;
	kf_compose_replace(&valid, "\\p{Cc}", "");
	g_string_append_printf(tags, "%s%s: %s\n", tags->len ? "" : "\n", name, valid);
}

static GString *write_message(const json_t *args, const char *title, const kf_crash_facts *facts)
{
	g_autofree char *draft = draft_of(args, "Explanation");
	g_autofree char *body = kf_compose_body(draft);
	g_autofree char *plain = g_strdup_printf("Fix this crash: %s.", title);
	g_autofree char *fallback = kf_compose_body(plain);
	g_autofree char *closes = kf_pattern_extract("(?m)^Closes: (https?://\\S+)",
						     kflow_string(args, "CrashReport", ""));
	g_autofree char *fixes = kf_pattern_extract("^([0-9a-f]{12,40} \\(\".*\"\\))\\z",
						    kflow_string(args, "Fixes", ""));
	g_autoptr(GString) tags = g_string_new(NULL);
	GString *message = g_string_new(*body ? body : fallback);

	add_tag(tags, "Fixes", fixes);
	add_tag(tags, "Reported-by", facts->reported_by);
	add_tag(tags, "Closes", facts->dashboard_url ? facts->dashboard_url : closes);
	g_string_append_printf(message, "%s---\n", tags->str);
	for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
		if (g_str_equal(notes[i].verdict, kflow_string(args, "Verdict", "")))
			g_string_append_printf(message, "%s\n", notes[i].note);
	if (fixes)
		g_string_append(message, "The Fixes tag comes from git blame. Please check it.\n");
	return g_string_append_c(message, '\n');
}

static GString *write_mail(const json_t *args, const char *author, const json_t *changes,
			   const kflow_bytes *diff)
{
	const char *report = kflow_string(args, "CrashReport", "");
	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(kf_crash) crash = kf_crash_read(report, strlen(report), &facts);
	g_autofree char *title = g_utf8_make_valid(crash ? crash->title : "a reported bug", -1);
	g_autofree char *fallback = g_strconcat("fix ", title, NULL);
	g_autofree char *draft = draft_of(args, "Subject");
	g_autofree char *subject = kf_compose_subject(draft, fallback, main_file(changes, crash));
	g_autoptr(GString) content = write_message(args, title, facts);
	GString *mail = g_string_new(NULL);

	kf_compose_begin(mail, author, "[PATCH] ", subject);
	g_string_append_len(content, diff->data, (gssize)diff->size);
	kf_compose_end(mail, content);
	return mail;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autofree char *author =
		kf_compose_author(kflow_string(args, "Author", KF_DEFAULT_AUTHOR));
	if (!author)
		return kflow_bad_input(call, "Author must look like: Full Name <name@example.org>");

	g_autoptr(json_t) changes = kflow_changes(call, KFLOW_START, KFLOW_CURRENT);
	const kflow_bytes *diff =
		changes ? kflow_diff(call, KFLOW_START, KFLOW_CURRENT, NULL) : NULL;
	if (!diff)
		return NULL;

	g_autoptr(GString) mail =
		diff->size ? write_mail(args, author, changes, diff) : g_string_new(NULL);
	return json_pack("{s:o}", "PatchMail", kflow_text(mail->str, mail->len));
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "patch-mail",
	.description = "Write the edits as a mail that `git am` takes. Nothing is sent.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Subject", OPTIONAL_STRING, "One line, with or without the subsystem"),
		KFLOW_FIELD("Explanation", OPTIONAL_STRING, "The commit message, without tags"),
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING, "The source of Reported-by and Closes"),
		KFLOW_FIELD("Verdict", OPTIONAL_STRING,
			    "How testing went, for a note below the ---"),
		KFLOW_FIELD("Fixes", OPTIONAL_STRING, "The value of that tag, from fixes-tag"),
		KFLOW_FIELD("Author", OPTIONAL_STRING, "As in: Full Name <name@example.org>")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("PatchMail", KFLOW_STRING, "The mail; empty if there are no edits")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &tool);

/* A line of SyzFix, in its flat shape or its full one. Any member may be absent or null. */
#include "ingest/sources/sources.h"
#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mbox/mbox.h"

static gint64 date_in(const json_t *object, const char *name)
{
	return kf_date_parse(text_of(object, name));
}

static void add_crash(json_t *record, const json_t *crash)
{
	static const char *const members[][2] = { { "c", "c_reproducer" },
						  { "syz", "syz_reproducer" } };
	const char *report = text_of(crash, "crash_report");

	if (*report)
		json_array_append_new(list_in(record, "Reports"),
				      kflow_text(report, strlen(report)));
	for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
		const char *program = text_of(crash, members[i][1]);
		bool is_known = false;

		kf_json_each(known, json_object_get(record, "Reproducers"))
			is_known |= g_str_equal(text_of(known, "Language"), members[i][0]);
		if (*program && !is_known)
			json_array_append_new(list_in(record, "Reproducers"),
					      json_pack("{s:s, s:s}", "Language", members[i][0],
							"Text", program));
	}
}

/* PATCH is a diff, or all that cgit printed of the commit. */
static void set_patch(json_t *fix, const char *patch)
{
	g_autoptr(kf_commit) commit = kf_commit_of_patch(patch);

	set_text(fix, "Diff", commit ? commit->diff : patch);
	if (!commit)
		return;
	set_text(fix, "Hash", commit->hash);
	set_text(fix, "Title", commit->title);
	set_text(fix, "Description", commit->description);
	set_date(fix, "Date", commit->date);
}

static json_t *new_fix(const char *hash, const char *message, const char *patch, gint64 date)
{
	json_t *fix = json_object();
	size_t length = strcspn(message, "\n");
	g_autofree char *title = g_strstrip(g_strndup(message, length));
	g_autofree char *description = g_strstrip(g_strdup(message + length));

	set_patch(fix, patch);
	set_text(fix, "Hash", hash);
	set_text(fix, "Title", title);
	set_text(fix, "Description", description);
	set_date(fix, "Date", date);
	return fix;
}

static void add_fix(json_t *record, json_t *fix, const char *status, gint64 fallback_date)
{
	g_autoptr(json_t) owned = fix;

	if (!*text_of(fix, "Hash") && !*text_of(fix, "Title") && !*text_of(fix, "Diff"))
		return;
	set_text(fix, "Status", *status ? status : "merged");
	if (!json_object_get(fix, "Date"))
		set_date(fix, "Date", fallback_date);
	json_array_append(list_in(record, "Fixes"), owned);
}

static void read_flat(const json_t *line, json_t *record)
{
	set_date(record, "ReportedAt", date_in(line, "first_crash_date"));
	add_crash(record, line);
	add_fix(record,
		new_fix(text_of(line, "fix_commit_hash"), text_of(line, "fix_commit_message"),
			text_of(line, "final_patch_diff"), date_in(line, "fix_date")),
		text_of(line, "fix_status"), 0);
}

static void read_full(const json_t *line, json_t *record)
{
	set_date(record, "ReportedAt", date_in(line, "first_crash"));
	kf_json_each(crash, json_object_get(line, "crashes"))
		add_crash(record, crash);
	kf_json_each(commit, json_object_get(line, "fix_commits"))
		add_fix(record,
			new_fix(text_of(commit, "hash"), text_of(commit, "title"),
				text_of(commit, "patch_diff"), date_in(commit, "date")),
			"merged", date_in(line, "fix_time"));
}

/* Python writes NaN for a missing value, and half a surrogate pair for a byte that is not UTF-8. */
static json_t *parse_mended(kf_span line)
{
	g_autofree char *text = g_utf8_make_valid(line.at, line.size);
	g_autofree char *numbers =
		kf_pattern_replace("(?<=[^\\\\]\":|[^\\\\]\": )NaN(?=[,}])", text, "null");
	g_autofree char *mended = kf_pattern_replace(
		"(?i)(?:\\\\\\\\|\\\\ud[89ab]..\\\\ud[c-f]..)(*SKIP)(*FAIL)|\\\\u(?:d[89a-f]..|0000)",
		numbers, "\\ufffd");

	return json_loads(mended, 0, NULL);
}

json_t *parse_dataset_json(kf_span text)
{
	json_t *value = json_loadb(text.at, text.size, 0, NULL);

	return value ? value : parse_mended(text);
}

bool read_dataset_line(intake *in, kf_span text)
{
	g_autoptr(json_t) line = parse_dataset_json(text);
	g_autofree char *id = g_strstrip(g_ascii_strdown(text_of(line, "bug_id"), -1));

	if (!kf_pattern_match("^\\S{1,200}$", id, NULL))
		return false;

	g_autoptr(json_t) record = json_object();
	set_text(record, "Id", id);
	set_text(record, "Title", text_of(line, "title"));
	set_text(record, "Subsystem", text_of(line, "subsystem"));
	read_flat(line, record);
	read_full(line, record);
	read_dataset_mails(in, line, record);
	add_record(in, record);
	return true;
}

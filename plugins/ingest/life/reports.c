/* The crash reports and reproducers, from records and from syzbot's mails. */
#include "ingest/life/life.h"
#include "lib/crash/pattern.h"

static const struct {
	const char *language, *link;
} reproducers[] = {
	{ "c", "(?m)^C reproducer:\\s+(http\\S+)" },
	{ "syz", "(?m)^(?:syz repro|syzkaller reproducer):\\s+(http\\S+)" },
};

/* The kernel's words stand between the request for a tag and syzbot's footer. */
static char *crash_in(const char *body)
{
	kf_groups tag, footer;

	if (kf_pattern_match(
		    "(?m)^Reported-by: syzbot.*\\n(?:Fixes: .*\\n)?(?:It will help.*\\n(?:.+\\n)*)?",
		    body, &tag))
		body = tag.start[0] + tag.length[0];
	if (kf_pattern_match("\\n---\\s*\\n(?:This (?:report|bug) is generated|If you want syzbot)",
			     body, &footer))
		return g_strstrip(g_strndup(body, footer.start[0] - body));
	return g_strstrip(g_strdup(body));
}

static void add_report(life *bug, const char *text, gint64 date, const char *message)
{
	kf_memory_run(
		bug->memory,
		"INSERT INTO reports "
		"SELECT ?1, 1 + (SELECT count(*) FROM reports WHERE bug = ?1), ?2, ?3, ?4 "
		"WHERE trim(?4, char(10, 32)) NOT IN "
		"  (SELECT trim(text, char(10, 32)) FROM reports WHERE bug = ?1 UNION ALL SELECT '')",
		"sdss", bug->id, date, message, text);
}

static void add_reproducer(life *bug, const char *language, gint64 date, const char *url,
			   const char *text)
{
	kf_memory_run(bug->memory,
		      "INSERT INTO reproducers VALUES (?, ?, ?, nullif(?, ''), nullif(?, '')) "
		      "ON CONFLICT DO UPDATE SET date = coalesce(date, excluded.date),"
		      "  url = coalesce(url, excluded.url), text = coalesce(text, excluded.text)",
		      "ssdss", bug->id, language, date, url, text);
}

static void write_recorded(life *bug, const json_t *record)
{
	gint64 date = json_integer_value(json_object_get(record, "ReportedAt"));

	kf_json_each(report, json_object_get(record, "Reports"))
		add_report(bug, json_string_value(report), date, NULL);
	kf_json_each(program, json_object_get(record, "Reproducers"))
		add_reproducer(bug, text_of(program, "Language"), 0, text_of(program, "Url"),
			       text_of(program, "Text"));
}

static void write_mailed(life *bug, const kf_email *email)
{
	g_autofree char *crash = crash_in(email->body);

	add_report(bug, crash, email->date, email->id);
	for (size_t i = 0; i < G_N_ELEMENTS(reproducers); i++) {
		g_autofree char *url = kf_pattern_extract(reproducers[i].link, email->body);

		if (url)
			add_reproducer(bug, reproducers[i].language, email->date, url, NULL);
	}
}

void write_reports(life *bug)
{
	kf_each(const json_t, record, bug->records)
		write_recorded(bug, record);
	kf_each(mail, letter, bug->cast)
		if (is_own_report(bug, letter))
			write_mailed(bug, read_whole(bug, letter));
}

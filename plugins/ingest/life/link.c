#include "ingest/life/link.h"

#include "ingest/life/life.h"
#include "lib/crash/pattern.h"
#include "lib/mbox/subject.h"

/*
 * syzbot knows a bug by an id of 40 digits and an extid of 20. They are one bug if a record says
 * so, or if they are the only two with their title, which syzbot never gives out twice.
 */
static const char update_aliases[] =
	"CREATE TEMP TABLE fresh (alias TEXT PRIMARY KEY, bug TEXT) WITHOUT ROWID;"
	"INSERT INTO fresh SELECT alias, coalesce(min(nullif(extid, '')), alias)"
	"  FROM names GROUP BY alias;"
	"UPDATE fresh SET bug = pairs.extid FROM ("
	"    SELECT long, min(extid) AS extid FROM ("
	"      SELECT max(iif(length(alias) = 40, alias, '')) AS long,"
	"             max(iif(length(alias) = 20, alias, '')) AS extid"
	"      FROM names WHERE title != '' GROUP BY title HAVING count(DISTINCT alias) = 2)"
	"    WHERE long != '' AND extid != '' GROUP BY long) AS pairs"
	"  WHERE alias = pairs.long AND bug = alias;"
	"CREATE TEMP TABLE moved AS SELECT * FROM fresh EXCEPT SELECT * FROM aliases;"
	"INSERT OR IGNORE INTO stale SELECT bug FROM moved"
	"  UNION SELECT aliases.bug FROM moved JOIN aliases USING (alias);"
	"REPLACE INTO aliases SELECT * FROM moved;"
	"DROP TABLE fresh;"
	"DROP TABLE moved";

/* In order of key, each page of the index is written once. One by one, it would be many times. */
static const char file_arrivals[] =
	"INSERT OR IGNORE INTO stale SELECT DISTINCT bug FROM questions"
	"  WHERE key IN (SELECT key FROM arrivals);"
	"INSERT OR IGNORE INTO clues SELECT * FROM arrivals ORDER BY key, number;"
	"DELETE FROM arrivals";

typedef struct {
	const char *title, *subsystem;
	gint64 reported_at;
} heading;

static void complete(heading *head, const char *title, const char *subsystem, gint64 date)
{
	if (!*head->title)
		head->title = title;
	if (!*head->subsystem)
		head->subsystem = subsystem;
	if (date && (!head->reported_at || date < head->reported_at))
		head->reported_at = date;
}

static heading heading_of(life *bug)
{
	heading head = { "", "", 0 }, mailed = head;

	kf_each(const json_t, record, bug->records)
		complete(&head, text_of(record, "Title"), text_of(record, "Subsystem"),
			 json_integer_value(json_object_get(record, "ReportedAt")));
	kf_each(const mail, letter, bug->cast) {
		const kf_email *email = letter->email;

		if (is_own_report(bug, letter))
			complete(
				&mailed, email->title,
				keep(bug, kf_pattern_extract("\\[([\\w-]+)\\?\\]", email->subject)),
				email->date);
	}
	complete(&head, mailed.title, mailed.subsystem, head.reported_at ? 0 : mailed.reported_at);

	/* Where the report is missing, syzbot's later mails in its thread still bear its title. */
	kf_each(const mail, letter, bug->cast)
		if (g_str_has_prefix(letter->email->sender, "syzbot+") && names_bug(bug, letter) &&
		    !kf_subject_parse(letter->email->subject).is_patch)
			complete(&head, letter->email->title, "", 0);
	return head;
}

static void write_bug(life *bug)
{
	const claim *fix = &bug->fix;
	heading head = heading_of(bug);

	write_reports(bug);
	write_versions(bug);
	write_backports(bug);
	if (fix->title)
		kf_memory_run(bug->memory,
			      "INSERT INTO fixes VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?)",
			      "ssssdss", bug->id, status_name(fix->status), fix->hash, fix->title,
			      fix->date, fix->description, fix->diff);
	kf_each(const mail, letter, bug->cast)
		kf_memory_run(bug->memory, "INSERT INTO discussions VALUES (?, ?, ?)", "sss",
			      bug->id, letter->email->id, letter->role);
	kf_memory_run(bug->memory, "INSERT INTO bugs VALUES (?, ?, ?, nullif(?, ''), ?, ?)",
		      "slssdi", bug->id, (gint64)bug->digest, head.title, head.subsystem,
		      head.reported_at, bug->records->len > 0);
}

static void write_questions(life *bug)
{
	GHashTableIter each;

	g_hash_table_iter_init(&each, bug->answers);
	for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
		kf_memory_run(bug->memory, "INSERT INTO questions VALUES (?, ?)", "sl", bug->id,
			      *(gint64 *)key);
}

static void rebuild(kf_memory *memory, const char *id)
{
	g_autoptr(life) bug = life_new(memory, id);

	kf_memory_run(memory, "DELETE FROM bugs WHERE id = ?", "s", id);
	kf_memory_run(memory, "DELETE FROM questions WHERE bug = ?", "s", id);
	kf_memory_run(memory, "DELETE FROM stale WHERE bug = ?", "s", id);

	follow_reports(bug);
	hear_claims(bug);
	find_postings(bug);
	link_series(bug);
	choose_fix(bug);
	if (bug->records->len || bug->cast->len || bug->leads->len || bug->claims->len)
		write_bug(bug);
	write_questions(bug);
}

bool link_bugs(intake *in)
{
	intake_begin(in);
	kf_memory_script(in->memory, update_aliases);
	kf_memory_script(in->memory, file_arrivals);
	while (intake_goes_on(in) && intake_begin(in)) {
		g_autofree char *id = kf_memory_text(in->memory, "SELECT min(bug) FROM stale", "");

		if (!id)
			return intake_commit(in);
		rebuild(in->memory, id);
		in->count.changed_bugs++;
	}
	return false;
}

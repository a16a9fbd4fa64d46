/* Shows what the memory holds of a bug, or of a mail. */
#include "lib/each.h"
#include "lib/memory/memory.h"

#define DATE(COLUMN) "coalesce(strftime('%Y-%m-%dT%H:%M:%SZ', " COLUMN ", 'unixepoch'), '')"
#define FROM "trim(name || iif(sender = '', '', ' <' || sender || '>')) AS \"From\""

/* Takes over ROWS. */
static json_t *list_of(kf_row *rows)
{
	g_autoptr(kf_row) row = rows;
	json_t *list = json_array();

	while (kf_row_next(row))
		json_array_append_new(list, kf_row_json(row));
	return list;
}

/* Takes over ROWS. Empty if there is none. */
static json_t *first_of(kf_row *rows)
{
	g_autoptr(kf_row) row = rows;

	return kf_row_next(row) ? kf_row_json(row) : json_object();
}

static json_t *column_of(kf_row *rows)
{
	g_autoptr(kf_row) row = rows;
	json_t *list = json_array();

	while (kf_row_next(row))
		json_array_append_new(list, json_string(kf_row_text(row, 0)));
	return list;
}

static json_t *versions_of(kf_memory *memory, const char *bug, int series)
{
	json_t *versions = list_of(kf_memory_query(
		memory,
		"SELECT v.version AS Version, id AS MessageId, subject AS Subject, " FROM ", " DATE(
			"v.date") " AS Date, changelog AS Changelog "
				  "FROM versions v JOIN messages ON id = message WHERE bug = ? AND series = ? ORDER BY 1",
		"si", bug, series));

	kf_json_each(version, versions) {
		int number = kflow_int(version, "Version", 0);

		json_object_set_new(
			version, "Parts",
			list_of(kf_memory_query(
				memory,
				"SELECT p.part AS Part, id AS MessageId, subject AS Subject "
				"FROM parts p JOIN messages ON id = message "
				"WHERE bug = ? AND series = ? AND p.version = ? ORDER BY 1",
				"sii", bug, series, number)));
		json_object_set_new(
			version, "Reviews",
			list_of(kf_memory_query(
				memory,
				"SELECT id AS MessageId, " FROM ", " DATE(
					"r.date") " AS Date, text AS Text "
						  "FROM reviews r JOIN messages ON id = message "
						  "WHERE bug = ? AND series = ? AND r.version = ? ORDER BY r.date, id",
				"sii", bug, series, number)));
	}
	return versions;
}

static json_t *rivals_of(kf_memory *memory, const char *bug)
{
	json_t *rivals = json_array();

	kf_each_row(row, memory,
		    "SELECT DISTINCT series FROM versions WHERE bug = ? AND series > 1 ORDER BY 1",
		    "s", bug)
		json_array_append_new(rivals,
				      json_pack("{s:o}", "Versions",
						versions_of(memory, bug, kf_row_int(row, 0))));
	return rivals;
}

static json_t *describe_bug(kf_memory *memory, const char *id)
{
	static const char heading[] =
		"SELECT id AS Id, title AS Title, coalesce(subsystem, '') AS Subsystem, " DATE(
			"reported_at") " AS Reported,"
				       "  coalesce((SELECT text FROM reports WHERE bug = id AND position = 1), '') AS CrashReport "
				       "FROM bugs WHERE id = ?";
	static const char aliases[] =
		"SELECT alias FROM aliases WHERE bug = ? AND alias != bug ORDER BY 1";
	static const char reproducers[] =
		"SELECT language AS Language, url AS Url, text AS Text FROM reproducers WHERE bug = ? ORDER BY 1";
	static const char fix[] =
		"SELECT status AS Status, coalesce(hash, '') AS Hash, title AS Title, " DATE(
			"date") " AS Date,"
				"  description AS Description, diff AS Diff FROM fixes WHERE bug = ?";
	static const char backports[] = "SELECT tree AS Tree, " DATE(
		"date") " AS Date, message AS MessageId, hash AS Hash "
			"FROM backports WHERE bug = ? ORDER BY date, tree";
	json_t *bug = first_of(kf_memory_query(memory, heading, "s", id));

	json_object_set_new(bug, "Aliases", column_of(kf_memory_query(memory, aliases, "s", id)));
	json_object_set_new(bug, "Reproducers",
			    list_of(kf_memory_query(memory, reproducers, "s", id)));
	json_object_set_new(bug, "Versions", versions_of(memory, id, 1));
	json_object_set_new(bug, "Rivals", rivals_of(memory, id));
	json_object_set_new(bug, "Fix", first_of(kf_memory_query(memory, fix, "s", id)));
	json_object_set_new(bug, "Backports", list_of(kf_memory_query(memory, backports, "s", id)));
	return bug;
}

/* People paste a dashboard's link or a Reported-by address too. */
static char *alias_in(const char *given)
{
	const char *link = g_strrstr(given, "id="), *address = strstr(given, "syzbot+");
	const char *start = link      ? link + strlen("id=")
			    : address ? address + strlen("syzbot+")
				      : given;

	return g_strstrip(g_ascii_strdown(start, strcspn(start, "&#@")));
}

static json_t *unless_failed(kf_memory *memory, json_t *results)
{
	if (!kf_memory_ok(memory))
		g_clear_pointer(&results, json_decref);
	return results;
}

static json_t *show_bug(kflow_call *call, const json_t *args)
{
	g_autofree char *alias = alias_in(kflow_string(args, "Id", ""));
	g_autoptr(kf_memory) memory = kf_memory_open(call);

	/* One transaction, since an ingest may be rebuilding the bug. */
	if (!memory || !kf_memory_script(memory, "BEGIN"))
		return NULL;

	g_autofree char *id = kf_memory_find_bug(memory, alias);
	if (!id && kf_memory_ok(memory))
		return kflow_mistake(
			call, "the memory has no bug '%s'; `kflow run ingest` adds bugs", alias);
	return unless_failed(memory, describe_bug(memory, id));
}

static json_t *show_mail(kflow_call *call, const json_t *args)
{
	g_autofree char *id =
		g_strstrip(g_strdelimit(g_strdup(kflow_string(args, "MessageId", "")), "<>", ' '));
	g_autoptr(kf_memory) memory = kf_memory_open(call);

	if (!memory)
		return NULL;

	json_t *mail = first_of(kf_memory_query(
		memory,
		"SELECT " FROM ", " DATE(
			"date") " AS Date, subject AS Subject, kind AS Kind, title AS Title,"
				"  version AS Version, part AS Part, parts AS Parts, body AS Body, diff AS Diff "
				"FROM messages WHERE id = ?",
		"s", id));

	if (!json_object_size(mail) && kf_memory_ok(memory)) {
		json_decref(mail);
		return kflow_mistake(call, "the memory has no mail <%s>", id);
	}
	json_object_set_new(
		mail, "Bugs",
		list_of(kf_memory_query(
			memory,
			"SELECT bug AS Id, role AS Role FROM discussions WHERE message = ? ORDER BY 1",
			"s", id)));
	return unless_failed(memory, mail);
}

#define TEXT(NAME, DOC) KFLOW_FIELD(NAME, KFLOW_STRING, DOC)
#define OBJECTS(NAME, DOC) KFLOW_FIELD(NAME, KFLOW_OBJECT | KFLOW_LIST, DOC)

static const kflow_tool bug_tool = {
	KFLOW_TOOL_INIT,
	.name = "show-bug",
	.description =
		"Shows a remembered bug's life: its report, each version of the patch with its reviews, the fix and its backports.",
	.run = show_bug,
	.arguments =
		KFLOW_FIELDS(TEXT("Id", "syzbot's extid or id, or a link or address that has it")),
	.results = KFLOW_FIELDS(
		TEXT("Id", "The extid, where it is known"),
		KFLOW_FIELD("Aliases", KFLOW_STRING | KFLOW_LIST, "Its other ids"),
		TEXT("Title", "syzbot's"), TEXT("Subsystem", "syzbot's label"),
		TEXT("Reported", "When it first crashed, or was reported"),
		TEXT("CrashReport", "What the kernel printed"),
		OBJECTS("Reproducers", "{Language, Url, Text}"),
		OBJECTS("Versions",
			"{Version, MessageId, Subject, From, Date, Changelog, Parts, Reviews}, oldest first"),
		OBJECTS("Rivals", "{Versions} of each other attempt at a fix"),
		KFLOW_FIELD(
			"Fix", KFLOW_OBJECT,
			"{Status, Hash, Title, Date, Description, Diff}; empty if there is none"),
		OBJECTS("Backports", "{Tree, Date, MessageId, Hash}")),
};

static const kflow_tool mail_tool = {
	KFLOW_TOOL_INIT,
	.name = "show-mail",
	.description = "Shows a remembered mail, decoded, and its role in the life of each bug.",
	.run = show_mail,
	.arguments = KFLOW_FIELDS(TEXT("MessageId", "With or without its angle brackets")),
	.results = KFLOW_FIELDS(TEXT("From", "The sender"), TEXT("Date", "In UTC"),
				TEXT("Subject", "Decoded"),
				TEXT("Kind", "Such as patch, backport, trial, bot, tag or comment"),
				TEXT("Title", "The subject without its tags"),
				KFLOW_FIELD("Version", KFLOW_INT, "1 if the subject has none"),
				KFLOW_FIELD("Part", KFLOW_INT, "The n of n/m"),
				KFLOW_FIELD("Parts", KFLOW_INT, "The m; 0 if it is not numbered"),
				TEXT("Body", "Without the diff"),
				TEXT("Diff", "Inline or attached"), OBJECTS("Bugs", "{Id, Role}")),
};

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED, &bug_tool, &mail_tool);

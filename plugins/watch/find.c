/* Chooses the postings to review. Which version follows which is ingest's finding. */
#include "lib/mail/words.h"
#include "lib/memory/date.h"
#include "mirror.h"
#include "watch.h"

#define SCAN_SECONDS (6 * 60 * 60)

/* A series goes by its first mail, however many bugs it fixes. */
static const char first_versions[] =
	"SELECT (SELECT message FROM parts WHERE bug = v.bug AND series = v.series AND version = 1"
	"    ORDER BY part) AS MessageId,"
	"  min(m.title) AS Subject, iif(m.name = '', m.sender, m.name) AS Author,"
	"  coalesce(date(v.date, 'unixepoch'), '') AS Date, v.bug AS Bug, b.title AS BugTitle,"
	"  group_concat((SELECT group_concat(alias, ' ') FROM aliases WHERE bug = v.bug), ' ') AS Aliases,"
	"  max(EXISTS (SELECT 1 FROM versions WHERE bug = v.bug AND series = v.series AND version > 1))"
	"    AS IsRevised,"
	"  min(EXISTS (SELECT 1 FROM fixes WHERE bug = v.bug AND status != 'posted')) AS IsFixed "
	"FROM versions v JOIN messages m ON m.id = v.message JOIN bugs b ON b.id = v.bug "
	"WHERE v.version = 1 AND coalesce(v.date, 0) >= ?"
	"  AND EXISTS (SELECT 1 FROM mirrored WHERE message = v.message) "
	"GROUP BY 1 ORDER BY v.date DESC, 1";

static GHashTable *set_of(const json_t *ids)
{
	GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	kf_json_each(id, ids)
		g_hash_table_add(set, g_ascii_strdown(json_string_value(id), -1));
	return set;
}

static bool has_any(GHashTable *set, const char *aliases)
{
	kf_each_word(alias, aliases) {
		g_autofree char *id = g_ascii_strdown(alias.at, (gssize)alias.size);

		if (g_hash_table_contains(set, id))
			return true;
	}
	return false;
}

static bool is_reviewed(const char *folder, const json_t *posting)
{
	g_autofree char *path = record_path(folder, kflow_string(posting, "MessageId", ""));
	g_autoptr(json_t) record = record_load(path);

	return record;
}

static json_t *find(kflow_call *call, const json_t *args)
{
	g_autofree char *folder = site_folder(call, args, "reviews");
	g_autoptr(kf_memory) memory = folder ? kf_memory_open(call) : NULL;
	g_autoptr(GHashTable) trained = set_of(json_object_get(args, "TrainedOn"));
	g_autoptr(json_t) open = json_array(), pending = json_array();
	size_t limit =
		kflow_int(args, "Limit", 0) > 0 ? (size_t)kflow_int(args, "Limit", 0) : SIZE_MAX;
	int revised = 0, memorised = 0;
	gint64 since;

	if (!memory || !kf_date_argument(call, args, "Since", &since) ||
	    !mirrors_scan(call, memory, json_object_get(args, "Mirror")))
		return NULL;
	kf_each_row(row, memory, first_versions, "l", since) {
		g_autoptr(json_t) posting = kf_row_json(row);

		if (kflow_int(posting, "IsRevised", 0)) {
			revised++;
		} else if (has_any(trained, kflow_string(posting, "Aliases", ""))) {
			memorised++;
		} else if (!kflow_int(posting, "IsFixed", 0) ||
			   !kflow_bool(args, "SkipFixed", false)) {
			json_array_append(open, posting);
			if (json_array_size(pending) < limit && !is_reviewed(folder, posting))
				json_array_append(pending, json_object_get(posting, "MessageId"));
		}
	}
	if (!kf_memory_ok(memory))
		return NULL;
	return json_pack("{s:O, s:O, s:i, s:i}", "Open", open, "Pending", pending, "Revised",
			 revised, "Memorised", memorised);
}

const kflow_tool find_tool = {
	KFLOW_TOOL_INIT,
	.name = "watch-find",
	.description = "Find the syzbot fixes in an ingested mirror that have no v2 yet.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Mirror", KFLOW_PATH | KFLOW_LIST, "Epochs, or folders that hold some"),
		NAME_FIELD,
		KFLOW_FIELD("TrainedOn", STRINGS | KFLOW_OPTIONAL, "Ids of bugs to leave out"),
		KFLOW_FIELD("Since", KFLOW_STRING | KFLOW_OPTIONAL,
			    "Leave out what was posted before this day"),
		KFLOW_FIELD("SkipFixed", KFLOW_BOOL | KFLOW_OPTIONAL,
			    "Leave out bugs whose fix is applied"),
		KFLOW_FIELD("Limit", KFLOW_INT | KFLOW_OPTIONAL, "The most in Pending; 0 is all")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Open", OBJECTS, "All of them, newest first, for watch-site"),
		KFLOW_FIELD("Pending", STRINGS, "The Message-IDs of those with no review yet"),
		KFLOW_FIELD("Revised", KFLOW_INT, "How many were left out for a later version"),
		KFLOW_FIELD("Memorised", KFLOW_INT, "How many for being in TrainedOn")),
	.run = find,
	.timeout = SCAN_SECONDS,
};

static json_t *read_posting(kflow_call *call, const json_t *args)
{
	const char *id = kflow_string(args, "MessageId", "");
	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_autoptr(GString) mbox = g_string_new(NULL);

	if (!memory)
		return NULL;
	kf_each_row(
		row, memory,
		"SELECT DISTINCT each.message FROM parts one JOIN parts each USING (bug, series, version) "
		"WHERE one.message = ? ORDER BY each.part",
		"s", id)
		mirrors_add_mail(memory, kf_row_text(row, 0), mbox);

	g_autofree char *report = kf_memory_text(
		memory,
		"SELECT text FROM parts JOIN reports USING (bug) WHERE parts.message = ? ORDER BY position, bug",
		"s", id);
	if (!kf_memory_ok(memory))
		return NULL;
	if (!mbox->len)
		return kflow_mistake(call, "no mirror has the mail '%.200s'", id);
	return json_pack("{s:o, s:s}", "Mail", kflow_text(mbox->str, mbox->len), "CrashReport",
			 report ?: "");
}

const kflow_tool posting_tool = {
	KFLOW_TOOL_INIT,
	.name = "watch-posting",
	.description = "Give a posting that watch-find found, and the crash that it fixes.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("MessageId", KFLOW_STRING, "From Pending")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Mail", KFLOW_STRING, "Its mails, as an mbox"),
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "Empty if the memory has none")),
	.run = read_posting,
};

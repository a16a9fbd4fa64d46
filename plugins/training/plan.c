/* Which patches become pairs, and on which side of the split. */
#include "lib/memory/date.h"
#include "training.h"

#define DAY (24 * 60 * 60)
#define HELD_OUT_SHARE 10 /* one in so many, without a cut-off */

/* Each patch that got another version, once, however many bugs it is for. Oldest first. */
static const char select_candidates[] =
	"SELECT min(v.bug), v.version, v.date FROM versions v"
	" JOIN messages ON messages.id = v.message JOIN fixes ON fixes.bug = v.bug"
	" JOIN bugs ON bugs.id = v.bug"
	" WHERE v.series = 1 AND v.date IS NOT NULL AND messages.diff != '' AND fixes.diff != ''"
	" AND (?1 = 'posted' OR status IN (?1, 'merged'))"
	" AND (?2 IS NULL OR subsystem = ?2 COLLATE NOCASE)"
	" AND EXISTS (SELECT 1 FROM reports WHERE bug = v.bug)"
	" AND EXISTS (SELECT 1 FROM versions WHERE bug = v.bug AND series = 1 AND version > v.version)"
	" GROUP BY v.message ORDER BY v.date, v.message";

static json_t *day_of(gint64 date)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(date);
	g_autofree char *day = time ? g_date_time_format(time, "%F") : NULL;

	return json_string(day ?: "");
}

static json_t *list_cases(kf_memory *memory, GHashTable *families, const json_t *args)
{
	json_t *cases = json_array();

	kf_each_row(row, memory, select_candidates, "ss", kflow_string(args, "Status", "applied"),
		    kflow_string(args, "Subsystem", NULL)) {
		const family *relatives = g_hash_table_lookup(families, kf_row_text(row, 0));

		json_array_append_new(cases,
				      json_pack("{s:s, s:I, s:o, s:O}", "Bug", kf_row_text(row, 0),
						"Version", (json_int_t)kf_row_int(row, 1), "Posted",
						day_of(kf_row_int(row, 2)), "Ids", relatives->ids));
	}
	return cases;
}

static gint64 latest_of(GHashTable *families, const json_t *one)
{
	return ((family *)g_hash_table_lookup(families, kflow_string(one, "Bug", "")))->latest;
}

static int ascending(const void *a, const void *b)
{
	return (*(const gint64 *)a > *(const gint64 *)b) -
	       (*(const gint64 *)a < *(const gint64 *)b);
}

static gint64 usual_cut_off(GHashTable *families, const json_t *cases)
{
	g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(gint64));

	for (size_t i = 0; i < json_array_size(cases); i++) {
		gint64 latest = latest_of(families, json_array_get(cases, i));

		g_array_append_val(dates, latest);
	}
	g_array_sort(dates, ascending);
	return g_array_index(dates, gint64, dates->len - 1 - dates->len / HELD_OUT_SHARE) / DAY *
	       DAY;
}

static json_t *plan(kflow_call *call, const json_t *args)
{
	gint64 cut_off;
	if (!kf_date_argument(call, args, "CutOff", &cut_off))
		return NULL;

	g_autoptr(kf_memory) memory = kf_memory_open(call);
	if (!memory || !kf_memory_script(memory, "BEGIN")) /* one view, while an ingest may run */
		return NULL;

	g_autoptr(GHashTable) families = families_load(memory);
	g_autoptr(json_t) cases = list_cases(memory, families, args);
	if (!kf_memory_ok(memory))
		return NULL;
	if (!json_array_size(cases))
		return kflow_bad_input(
			call, "%s; add mail with `kflow run ingest --sources PATH-OR-URL`",
			kf_memory_digest(memory)
				? "no bug that fits Status and Subsystem has a report, a fix and two versions"
				: "the memory is empty");

	cut_off = cut_off ?: usual_cut_off(families, cases);
	for (size_t i = 0; i < json_array_size(cases); i++) {
		json_t *one = json_array_get(cases, i);

		json_object_set_new(one, "HeldOut",
				    json_boolean(latest_of(families, one) >= cut_off));
	}
	return json_pack("{s:O, s:o}", "Cases", cases, "CutOff", day_of(cut_off));
}

const kflow_field case_fields[] = {
	KFLOW_FIELD("Bug", KFLOW_STRING, "The bug's id"),
	KFLOW_FIELD("Version", KFLOW_INT, "The version that is the candidate"),
	KFLOW_FIELD("Posted", KFLOW_STRING, "The day on which it was posted"),
	KFLOW_FIELD("Ids", KFLOW_STRING | KFLOW_LIST, "Every name of every bug with this fix"),
	KFLOW_FIELD("HeldOut", KFLOW_BOOL,
		    "Whether work on the fix went on to the cut-off or later"),
	{ .name = NULL },
};

const kflow_tool plan_tool = {
	KFLOW_TOOL_INIT,
	.name = "training-plan",
	.description =
		"Lists the patches in the memory that were revised, split by time and by fix.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CutOff", KFLOW_STRING | KFLOW_OPTIONAL,
			    "The first day that is held out; by default that of the newest tenth"),
		KFLOW_FIELD("Status", KFLOW_STRING | KFLOW_OPTIONAL,
			    "How far a fix must have got; by default applied",
			    .choices = KFLOW_CHOICES("posted", "applied", "merged")),
		KFLOW_FIELD("Subsystem", KFLOW_STRING | KFLOW_OPTIONAL,
			    "Only bugs with this label of syzbot's")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Cases", KFLOW_OBJECT | KFLOW_LIST, "Oldest first",
					    .fields = case_fields),
				KFLOW_FIELD("CutOff", KFLOW_STRING, "The one that was used")),
	.run = plan,
};

/* The bugs to try, from a file or from the memory. They are listed first and read one by one. */
#include "evaluate.h"
#include "lib/memory/date.h"
#include "lib/memory/memory.h"

#define BOM "\xef\xbb\xbf"

static const char *const case_fields[] = { "Id",     "Date",  "Rev", "CrashReport", "KernelConfig",
					   "ReproC", "Patch", "Fix", "Reviews",     NULL };

#define FIRST_VERSION                                                                              \
	"FROM versions v JOIN messages m ON m.id = v.message WHERE v.bug = b.id AND v.series = 1 " \
	"ORDER BY v.version LIMIT 1"
#define REVIEWS                                                                                       \
	"FROM reviews WHERE bug = b.id AND series = 1 AND version = (SELECT v.version " FIRST_VERSION \
	")"

/* A fix that closed several bugs counts once. */
static const char later_bugs[] =
	"SELECT min(b.id) FROM bugs b JOIN fixes f ON f.bug = b.id "
	"WHERE b.reported_at >= ?1 AND f.status = 'merged' AND f.hash IS NOT NULL AND f.diff != '' "
	"AND CASE WHEN ?2 THEN EXISTS (SELECT 1 " REVIEWS ") "
	"    ELSE EXISTS (SELECT 1 FROM reports WHERE bug = b.id) END "
	"GROUP BY substr(f.hash, 1, 12) ORDER BY min(b.reported_at), 1";

static const char stored_case[] =
	"SELECT b.id AS Id, f.hash || '^' AS Rev, f.diff AS Fix,"
	"  (SELECT text FROM reports WHERE bug = b.id ORDER BY position LIMIT 1) AS CrashReport,"
	"  (SELECT text FROM reproducers WHERE bug = b.id AND language = 'c') AS ReproC,"
	"  (SELECT 'From: ' || m.author || char(10) || 'Subject: ' || m.subject || char(10, 10) ||"
	"     m.body || char(10) || m.diff " FIRST_VERSION ") AS Patch,"
	"  (SELECT group_concat(text, char(10, 10)) " REVIEWS ") AS Reviews "
	"FROM bugs b JOIN fixes f ON f.bug = b.id WHERE b.id = ?";

static GMappedFile *map_cases(kflow_call *call, const json_t *args)
{
	g_autoptr(GError) error = NULL;
	GMappedFile *file = g_mapped_file_new(text_of(args, "Cases"), FALSE, &error);

	if (!file)
		kflow_bad_input(call, "%s", error->message);
	return file;
}

/* The line at *OFFSET, which moves past it. */
static char *next_line(GMappedFile *file, size_t *offset)
{
	const char *text = g_mapped_file_get_contents(file);
	size_t size = g_mapped_file_get_length(file), start = *offset;

	if (start >= size)
		return NULL;

	const char *end = memchr(text + start, '\n', size - start) ?: text + size;
	char *line = g_strndup(text + start, end - text - start);

	*offset = end - text + 1;
	if (g_str_has_prefix(line, BOM))
		memset(line, ' ', strlen(BOM));
	return g_strstrip(line);
}

static char *find_fault(json_t *one, bool is_review)
{
	const char *const needed[] = { "Id", "Rev", is_review ? "Patch" : "CrashReport" };
	const char *name;
	json_t *value;

	if (!json_is_object(one))
		return g_strdup("it is not a JSON object on one line");
	json_object_foreach(one, name, value) {
		if (!g_strv_contains(case_fields, name))
			return g_strdup_printf("a case has no field '%.40s'", name);
		if (!json_is_string(value))
			return g_strdup_printf("%s must be a string", name);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (!*text_of(one, needed[i]))
			return g_strdup_printf("it lacks %s", needed[i]);
	return NULL;
}

static json_t *list_file(kflow_call *call, const json_t *args, gint64 since)
{
	g_autoptr(GMappedFile) file = map_cases(call, args);
	g_autoptr(json_t) keys = json_array();
	size_t offset = 0;

	for (unsigned number = 1; file; number++) {
		json_int_t start = (json_int_t)offset;
		g_autofree char *line = next_line(file, &offset);

		if (!line)
			return g_steal_pointer(&keys);
		if (!*line)
			continue;

		g_autoptr(json_t) one = json_loads(line, 0, NULL);
		g_autofree char *fault = find_fault(one, member_is(args, "Flow", "review"));
		gint64 date;

		if (fault)
			return kflow_bad_input(call, "%s:%u: %s; see docs/evaluate.md",
					       text_of(args, "Cases"), number, fault);
		if (!kf_date_argument(call, one, "Date", &date))
			return NULL;
		if (!date || date >= since)
			json_array_append_new(keys, json_pack("{s:s, s:I}", "Id",
							      text_of(one, "Id"), "Offset", start));
	}
	return NULL;
}

static json_t *list_memory(kflow_call *call, const json_t *args, gint64 since)
{
	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_autoptr(json_t) keys = json_array();

	if (!memory)
		return NULL;
	kf_each_row(row, memory, later_bugs, "li", since, member_is(args, "Flow", "review"))
		json_array_append_new(keys, json_pack("{s:o}", "Id", json_of(kf_row_text(row, 0))));
	return kf_memory_ok(memory) ? g_steal_pointer(&keys) : NULL;
}

static json_t *list_levels(const json_t *args)
{
	static const char *const levels[] = { "none", "memory", "advisor" };
	const json_t *wanted = json_object_get(args, "Guidance");

	if (member_is(args, "Flow", "review"))
		return json_pack("[s]", "");

	json_t *chosen = json_array();
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
		if (!json_array_size(wanted) || lists(wanted, levels[i]))
			json_array_append_new(chosen, json_string(levels[i]));
	return chosen;
}

static json_int_t count_earlier(kflow_call *call, gint64 since)
{
	g_autoptr(kf_memory) memory = kf_memory_open(call);

	return memory ? kf_memory_int(memory, "SELECT count(*) FROM fixes WHERE date < ?", "l",
				      since)
		      : 0;
}

static json_t *plan(kflow_call *call, const json_t *args)
{
	json_int_t limit = kflow_int(args, "Limit", 0);
	gint64 since;

	if (!kf_date_argument(call, args, "Since", &since))
		return NULL;
	if (!since)
		return kflow_bad_input(call, "Since must be the day that splits memory from test");

	g_autoptr(json_t) keys =
		(*text_of(args, "Cases") ? list_file : list_memory)(call, args, since);
	if (!keys)
		return NULL;
	if (!json_array_size(keys))
		return kflow_bad_input(call,
				       "there is no bug from %s on to try; give --cases, or ingest "
				       "bugs with their merged fixes and reviews",
				       text_of(args, "Since"));
	while (limit > 0 && (json_int_t)json_array_size(keys) > limit)
		json_array_remove(keys, json_array_size(keys) - 1);
	return json_pack("{s:O, s:o, s:I}", "Keys", keys, "Levels", list_levels(args), "Earlier",
			 count_earlier(call, since));
}

#define CASES KFLOW_FIELD("Cases", KFLOW_PATH | KFLOW_OPTIONAL, "JSON Lines; by default the memory")

const kflow_tool plan_tool = {
	KFLOW_TOOL_INIT,
	.name = "evaluate-plan",
	.description = "List the bugs that lie after a day.",
	.arguments = KFLOW_FIELDS(
		CASES, KFLOW_FIELD("Flow", KFLOW_STRING, "repair or review"),
		KFLOW_FIELD("Since", KFLOW_STRING, "The day, as 2024-01-01"),
		KFLOW_FIELD("Limit", KFLOW_INT | KFLOW_OPTIONAL, "Only the first so many"),
		KFLOW_FIELD("Guidance", STRINGS | KFLOW_OPTIONAL, "By default all",
			    .choices = KFLOW_CHOICES("none", "memory", "advisor"))),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Keys", OBJECTS, "For evaluate-case"),
				KFLOW_FIELD("Levels", STRINGS, "Those of guidance to try"),
				KFLOW_FIELD("Earlier", KFLOW_INT,
					    "The memory's bugs that were fixed before the day")),
	.run = plan,
};

static json_t *read_line(kflow_call *call, const json_t *args, const json_t *key)
{
	g_autoptr(GMappedFile) file = map_cases(call, args);
	size_t offset = (size_t)kflow_int(key, "Offset", 0);
	g_autofree char *line = file ? next_line(file, &offset) : NULL;

	return line ? json_loads(line, 0, NULL) : NULL;
}

static json_t *read_stored(kflow_call *call, const json_t *key)
{
	g_autoptr(kf_memory) memory = kf_memory_open(call);

	if (memory)
		kf_each_row(row, memory, stored_case, "s", text_of(key, "Id"))
			return kf_row_json(row);
	return NULL;
}

static json_t *read_case(kflow_call *call, const json_t *args)
{
	const json_t *key = json_object_get(args, "Key");
	g_autoptr(json_t) one =
		*text_of(args, "Cases") ? read_line(call, args, key) : read_stored(call, key);

	if (!member_is(one, "Id", text_of(key, "Id")))
		return kflow_fail(call, "the case %s is no longer where it was; start a new run",
				  text_of(key, "Id"));

	g_autofree char *tried = changed_lines(text_of(one, "Patch"));
	g_autofree char *merged = changed_lines(text_of(one, "Fix"));
	return json_pack("{s:O, s:b}", "Case", one, "PatchIsFix", g_str_equal(tried, merged));
}

#define TEXT_FIELD(NAME, DOC) KFLOW_FIELD(NAME, OPTIONAL_STRING, DOC)

const kflow_tool case_tool = {
	KFLOW_TOOL_INIT,
	.name = "evaluate-case",
	.description = "Read one bug, with what is known of its fix and its reviews.",
	.arguments = KFLOW_FIELDS(CASES, KFLOW_FIELD("Key", KFLOW_OBJECT, "From evaluate-plan")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Case", KFLOW_OBJECT, "The bug",
			    .fields = KFLOW_FIELDS(
				    TEXT_FIELD("Id", "Its name"),
				    TEXT_FIELD("Date", "The day of its report"),
				    TEXT_FIELD("Rev", "A commit that has it"),
				    TEXT_FIELD("CrashReport", "Its crash"),
				    TEXT_FIELD("KernelConfig", "A config that shows it"),
				    TEXT_FIELD("ReproC", "Its reproducer"),
				    TEXT_FIELD("Patch", "The first try at a fix, as a mail"),
				    TEXT_FIELD("Fix", "The real one"),
				    TEXT_FIELD("Reviews", "What reviewers said"))),
		KFLOW_FIELD("PatchIsFix", KFLOW_BOOL, "The two change the same lines")),
	.run = read_case,
};

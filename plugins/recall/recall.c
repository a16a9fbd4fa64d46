/* The two tools, step by step. */
#include "recall.h"

#include <string.h>

#include "answer.h"
#include "context.h"
#include "index.h"
#include "vectors.h"

#define DEFAULT_TOKENS 2000
#define DEFAULT_SIMILAR 5
#define DEFAULT_SUSPECTS 10
#define MOST_ITEMS 1000
/* What the nearest vector adds to a bug's likeness, beside 1 for having every term. */
#define VECTOR_WORTH 0.1

typedef struct {
	gint64 before;
	unsigned tokens, similar, suspects;
	bool explain;
} request;

static bool read_date(kflow_call *call, const char *given, gint64 *seconds)
{
	g_autofree char *text = g_strstrip(g_ascii_strup(given, -1));
	g_autofree char *full = g_strconcat(text, strpbrk(text, "T ") ? "" : "T00:00:00", NULL);
	g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
	g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(full, utc);

	/* 0 stands for no cut-off. */
	*seconds = date ? MAX(1, g_date_time_to_unix(date)) : 0;
	if (*text && !date)
		kflow_mistake(call,
			      "Before is '%.40s'; give a date such as 2024-01-01 or "
			      "2024-01-01T12:00:00Z",
			      given);
	return date || !*text;
}

static bool read_count(kflow_call *call, const json_t *args, const char *name, unsigned fallback,
		       unsigned *count)
{
	json_int_t given = kflow_int(args, name, fallback);

	*count = CLAMP(given, 0, G_MAXINT);
	if (given < 0)
		kflow_mistake(call, "%s cannot be negative", name);
	return given >= 0;
}

static bool read_request(kflow_call *call, const json_t *args, request *asked)
{
	const char *report = kflow_string(args, "CrashReport", "");

	if (!report[strspn(report, " \t\r\n")]) {
		kflow_mistake(call, "CrashReport is empty; give a report, a log or syzbot's mail");
		return false;
	}
	asked->explain = kflow_bool(args, "Explain", false);
	return read_date(call, kflow_string(args, "Before", ""), &asked->before) &&
	       read_count(call, args, "ContextTokens", DEFAULT_TOKENS, &asked->tokens) &&
	       read_count(call, args, "MaxSimilar", DEFAULT_SIMILAR, &asked->similar) &&
	       read_count(call, args, "MaxSuspects", DEFAULT_SUSPECTS, &asked->suspects);
}

/* An id that the memory lacks hides nothing, but it may be mistyped, so NOTES hears of it. */
static GHashTable *find_excluded(kf_memory *memory, const json_t *ids, json_t *notes)
{
	GHashTable *bugs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const char *unknown = NULL;
	unsigned unknowns = 0;

	for (size_t i = 0; i < json_array_size(ids); i++) {
		const char *given = json_string_value(json_array_get(ids, i));
		g_autofree char *lower = g_strstrip(g_ascii_strdown(given, -1));
		char *bug = kf_memory_find_bug(memory, given) ?: kf_memory_find_bug(memory, lower);

		if (bug)
			g_hash_table_add(bugs, bug);
		else if (!unknowns++)
			unknown = given;
	}
	if (unknowns) {
		g_autofree char *note = g_strdup_printf(
			"The memory lacks %u of the bugs in Exclude, such as '%.64s'.", unknowns,
			unknown);

		json_array_append_new(notes, json_of(note));
	}
	return bugs;
}

static void note_limits(kflow_call *call, const view *in, const evidence *seen, json_t *notes)
{
	const char *empty = in->hidden ? "The memory is empty once Before and Exclude are applied."
				       : "The memory is empty; `kflow run ingest` fills it.";

	if (!in->bugs->len) {
		kflow_progress(call, "%s", empty);
		json_array_append_new(notes, json_of(empty));
	}
	if (!*seen->title)
		json_array_append_new(notes,
				      json_of("CrashReport holds no crash that kflow knows, "
					      "so only its frames and first words were used."));
}

static void add_vectors(kflow_call *call, const view *in, const evidence *seen, json_t *notes)
{
	if (!in->bugs->len || !vectors_wanted(call))
		return;

	g_autofree char *summary = evidence_summary(seen);
	g_autofree char *failure = vectors_compare(call, in, summary);

	if (failure)
		json_array_append_new(notes, json_of(failure));
}

static void sort_by_likeness(const view *in)
{
	for (unsigned i = 0; i < in->bugs->len; i++) {
		instance *bug = in->bugs->pdata[i];

		bug->likeness = bug->lexical + VECTOR_WORTH * (bug->by_crash + bug->by_fix / 2);
	}
	view_sort(in->bugs, offsetof(instance, likeness));
}

static json_t *answer(const view *in, const evidence *seen, const kf_taxonomy *taxonomy,
		      const request *asked)
{
	g_autoptr(search) found = search_run(in, seen);

	sort_by_likeness(in);

	const char *type = kf_taxonomy_bug_type(taxonomy, seen->title, seen->report);
	int class = kf_rules_find(taxonomy->bug_types, type);
	g_autoptr(GPtrArray) precedents = precedents_of(in);
	g_autoptr(GPtrArray) candidates = candidates_find(in, seen, found);

	candidates_rank(candidates);

	json_t *results =
		json_pack("{so so so so so si}", "BugType", json_of(type), "Similar",
			  answer_similar(in, precedents, taxonomy, MIN(asked->similar, MOST_ITEMS)),
			  "Strategies", answer_strategies(precedents, taxonomy, type), "Lessons",
			  answer_lessons(in, precedents, taxonomy, type), "Suspects",
			  answer_suspects(in, seen, candidates, asked->suspects, asked->explain),
			  "Searched", in->bugs->len);
	g_autofree char *context = context_write(
		results, class < 0 ? "" : kf_rules_class(taxonomy->bug_types, class)->advice,
		asked->tokens);

	json_object_set_new(results, "Context", json_of(context));
	return results;
}

json_t *recall_run(kflow_call *call, const json_t *args)
{
	request asked;
	unsigned indexed;

	if (!read_request(call, args, &asked))
		return NULL;

	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_autoptr(kf_taxonomy) taxonomy = memory ? kf_taxonomy_open(call) : NULL;

	/* One snapshot, whatever an ingest does meanwhile. */
	if (!taxonomy || !index_update(call, memory, taxonomy, &indexed) ||
	    !kf_memory_script(memory, "PRAGMA mmap_size = 1073741824; BEGIN"))
		return NULL;

	json_auto_t *notes = json_array();
	g_autoptr(GHashTable) excluded =
		find_excluded(memory, json_object_get(args, "Exclude"), notes);
	g_autoptr(view) in = view_load(memory, asked.before, excluded);
	g_autoptr(evidence) seen = evidence_read(kflow_string(args, "CrashReport", ""));

	note_limits(call, in, seen, notes);
	search_place_frames(in, seen);
	add_vectors(call, in, seen, notes);

	json_auto_t *results = answer(in, seen, taxonomy, &asked);

	json_object_set(results, "Notes", notes);
	return kf_memory_ok(memory) ? json_incref(results) : NULL;
}

json_t *memory_index_run(kflow_call *call, G_GNUC_UNUSED const json_t *args)
{
	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_autoptr(kf_taxonomy) taxonomy = memory ? kf_taxonomy_open(call) : NULL;
	unsigned indexed, embedded = 0;

	if (!taxonomy || !index_update(call, memory, taxonomy, &indexed) ||
	    (vectors_wanted(call) && !vectors_update(call, memory, &embedded)))
		return NULL;
	return json_pack("{si si}", "Indexed", indexed, "Embedded", embedded);
}

/*
 * Scores one case's trials against its answers, and lists their work for a blind judge. A score has
 * only the members that apply to its trial.
 */
#include <math.h>

#include "evaluate.h"
#include "lib/taxonomy/taxonomy.h"

#define SHOWN_BYTES 24000
#define EMBEDDED_BYTES 6000

typedef struct {
	kflow_call *call;
	const kf_taxonomy *taxonomy;
	bool is_review;
	kf_classes raised;
	const char *reference;
	GPtrArray *entries; /* each different piece of work, in an order that says nothing */
} marker;

static kf_classes categories_in(const marker *self, const char *text)
{
	g_autoptr(kf_review) review = kf_taxonomy_review(self->taxonomy, text);

	return review->categories;
}

static kf_classes categories_named(const marker *self, const json_t *trial)
{
	kf_classes named = categories_in(self, text_of(trial, "Advice"));

	kf_json_each(point, json_object_get(trial, "Points")) {
		int index = kf_rules_find(self->taxonomy->categories, text_of(point, "Category"));

		named |= index < 0 ? 0 : KF_CLASS_BIT(index);
	}
	return named;
}

static json_t *count_categories(const marker *self, const json_t *trial)
{
	kf_classes named = categories_named(self, trial);

	return json_pack("{s:i, s:i, s:i}", "Raised", __builtin_popcountll(self->raised), "Named",
			 __builtin_popcountll(named), "Found",
			 __builtin_popcountll(named & self->raised));
}

char *changed_lines(const char *patch)
{
	g_auto(GStrv) lines = g_strsplit_set(strstr(patch, "\n@@ ") ?: "", "\r\n", -1);
	GString *kept = g_string_new(NULL);

	for (char **line = lines; *line; line++)
		if (g_regex_match_simple("^(?!\\+\\+\\+ |--)[+-]", *line, G_REGEX_RAW, 0))
			g_string_append_printf(kept, "%s\n", *line);
	return g_string_free(kept, FALSE);
}

/* Headers and context are the same in any patch of that place, and would drown the difference. */
static json_t *essence(const marker *self, const char *text)
{
	g_autofree char *kept = self->is_review ? g_strdup(text) : changed_lines(text);

	return *kept ? kflow_text(kept, strnlen(kept, EMBEDDED_BYTES)) : json_string(".");
}

static double cosine(const json_t *a, const json_t *b)
{
	double product = 0, length_a = 0, length_b = 0;

	for (size_t i = 0; i < json_array_size(a); i++) {
		double x = json_number_value(json_array_get(a, i));
		double y = json_number_value(json_array_get(b, i));

		product += x * y;
		length_a += x * x;
		length_b += y * y;
	}
	return length_a && length_b ? product / sqrt(length_a * length_b) : 0;
}

/* The reference's vector, then one for each entry. NULL if there is no model for that. */
static json_t *embed(const marker *self)
{
	g_autoptr(json_t) texts = json_pack("[o]", essence(self, self->reference));

	kf_each(const char, work, self->entries)
		json_array_append_new(texts, essence(self, work));
	return kflow_embed(self->call, texts);
}

static int by_checksum(const void *a, const void *b)
{
	g_autofree char *one = g_compute_checksum_for_string(G_CHECKSUM_SHA1, *(char **)a, -1);
	g_autofree char *other = g_compute_checksum_for_string(G_CHECKSUM_SHA1, *(char **)b, -1);

	return strcmp(one, other);
}

/* From 1; 0 if there is no work. */
static unsigned entry_of(const marker *self, const json_t *trial)
{
	unsigned index;

	return g_ptr_array_find_with_equal_func(self->entries, text_of(trial, "Work"), g_str_equal,
						&index)
		       ? index + 1
		       : 0;
}

static json_t *score(const marker *self, const json_t *attempt, const json_t *vectors)
{
	const json_t *trial = json_object_get(attempt, "Trial");
	json_t *marks = json_deep_copy(attempt);
	unsigned entry = entry_of(self, trial);

	json_object_del(marks, "Trial");
	json_object_update_new(
		marks, json_pack("{s:s, s:s, s:b, s:i}", "Verdict", text_of(trial, "Verdict"),
				 "Error", text_of(trial, "Error"), "Compiled",
				 kflow_bool(trial, "Compiled", false), "Entry", entry));
	if (self->raised && (self->is_review || member_is(attempt, "Guidance", "advisor")))
		json_object_update_new(marks, count_categories(self, trial));
	if (vectors)
		json_object_set_new(marks, "Similarity",
				    json_real(entry ? cosine(json_array_get(vectors, 0),
							     json_array_get(vectors, entry))
						    : 0));
	return marks;
}

static json_t *shown(const char *text)
{
	return kflow_text(text, strnlen(text, SHOWN_BYTES));
}

static json_t *list_entries(const marker *self)
{
	json_t *entries = json_array();

	for (unsigned i = 0; i < self->entries->len; i++)
		json_array_append_new(entries, json_pack("{s:i, s:o}", "Number", i + 1, "Text",
							 shown(self->entries->pdata[i])));
	return entries;
}

static json_t *mark_all(marker *self, const json_t *attempts, const json_t *bug)
{
	kf_json_each(attempt, attempts) {
		const json_t *trial = json_object_get(attempt, "Trial");

		if (*text_of(trial, "Work") && !entry_of(self, trial))
			g_ptr_array_add(self->entries, (char *)text_of(trial, "Work"));
	}
	g_ptr_array_sort(self->entries, by_checksum);

	g_autoptr(json_t) vectors = *self->reference ? embed(self) : NULL;
	const char *note = *self->reference && !vectors ? kflow_error(self->call) : "";
	json_t *scores = json_array();

	kf_json_each(attempt, attempts)
		json_array_append_new(scores, score(self, attempt, vectors));
	return json_pack("{s:o, s:o, s:i, s:o, s:o, s:o}", "Scores", scores, "Entries",
			 list_entries(self), "EntryCount", self->entries->len, "Reference",
			 shown(self->reference), "Problem",
			 shown(text_of(bug, self->is_review ? "Patch" : "CrashReport")),
			 "NoSimilarity", json_of(note));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_taxonomy) taxonomy = kf_taxonomy_open(call);
	if (!taxonomy)
		return NULL;

	const json_t *bug = json_object_get(args, "Case");
	bool is_review = member_is(args, "Flow", "review");
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	g_autoptr(json_t) attempts = json_array();
	marker self = { call,   taxonomy, is_review, 0, text_of(bug, is_review ? "Reviews" : "Fix"),
			entries };

	self.raised = categories_in(&self, text_of(bug, "Reviews"));
	kf_json_each(level, json_object_get(args, "Rows"))
		kf_json_each(attempt, level)
			if (json_object_size(json_object_get(attempt, "Trial")))
				json_array_append(attempts, attempt);
	return mark_all(&self, attempts, bug);
}

const kflow_tool score_tool = {
	KFLOW_TOOL_INIT,
	.name = "evaluate-score",
	.description = "Compare each trial of one bug with its real fix and reviews.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Flow", KFLOW_STRING, "repair or review"),
		KFLOW_FIELD("Case", KFLOW_OBJECT, "From evaluate-case"),
		KFLOW_FIELD("Rows", KFLOW_ANY, "Lists of {Role, Guidance, Trial, Usage}")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Scores", OBJECTS, "One for each trial"),
		KFLOW_FIELD(
			"Entries", OBJECTS, "The different answers, with no sign of their makers",
			.fields = KFLOW_FIELDS(KFLOW_FIELD("Number", KFLOW_INT, "From 1"),
					       KFLOW_FIELD("Text", KFLOW_STRING, "The answer"))),
		KFLOW_FIELD("EntryCount", KFLOW_INT, "How many those are"),
		KFLOW_FIELD("Problem", KFLOW_STRING, "The crash or the patch, cut for a prompt"),
		KFLOW_FIELD("Reference", KFLOW_STRING, "The real fix or reviews, likewise"),
		KFLOW_FIELD("NoSimilarity", KFLOW_STRING, "Why nothing was embedded, or empty")),
	.run = run,
};

static json_t *check_ranking(kflow_call *call, const json_t *args)
{
	const json_t *ranking = json_object_get(args, "Ranking");
	json_int_t count = kflow_int(args, "EntryCount", 0);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	kf_json_each(entry, ranking)
		if (json_integer_value(entry) >= 1 && json_integer_value(entry) <= count)
			g_hash_table_add(seen, GINT_TO_POINTER(json_integer_value(entry)));
	if (g_hash_table_size(seen) != count || (json_int_t)json_array_size(ranking) != count)
		return kflow_mistake(call, "Ranking must have each number from 1 to %d once",
				     (int)count);
	return json_object();
}

const kflow_tool ranking_tool = {
	KFLOW_TOOL_INIT,
	.name = "evaluate-check-ranking",
	.description = "Send back a ranking that leaves out an entry or has one twice.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Ranking", KFLOW_INT | KFLOW_LIST, "The best first"),
				  KFLOW_FIELD("EntryCount", KFLOW_INT, "From evaluate-score")),
	.run = check_ranking,
};

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"
#include "lib/mbox/archive.h"
#include "lib/memory/date.h"
#include "ridge.h"
#include "tools.h"

#define NAMED 5
#define SHORTEST_QUOTE 25
#define LONGEST_QUOTE 300

typedef struct {
	const archive *past;
	gint64 before;
	GString *hidden; /* a list of bugs */
	char *title;
	GArray *traits;
	GArray *examples;
} query;

static void query_clear(query *self)
{
	g_string_free(self->hidden, TRUE);
	g_free(self->title);
	g_clear_pointer(&self->traits, g_array_unref);
	g_array_unref(self->examples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(query, query_clear)

static void take_patch(query *asked, const patch_text *patch)
{
	asked->title = g_strdup(patch->title);
	asked->traits = traits_of(patch, asked->past->taxonomy, asked->past->vocabulary);
	kf_text_add_bugs(asked->hidden, patch->message);
}

static bool take_from_memory(kflow_call *call, kf_memory *memory, query *asked, const char *id)
{
	kf_each_row(row, memory, "SELECT title, body, diff, parts FROM messages WHERE id = ?", "s",
		    id) {
		g_autofree char *message = kf_text_description(kf_row_text(row, 1));

		take_patch(asked, &(patch_text){ kf_row_text(row, 0), message, kf_row_text(row, 2),
						 kf_row_int(row, 3) > 1 });
		return true;
	}
	return kflow_mistake(call, "the memory has no mail with the Message-ID '%.200s'", id);
}

/* As in the memory, a series goes by the patch that is about the bug. */
static bool take_submission(kflow_call *call, const json_t *args, query *asked)
{
	g_autoptr(kf_submission) series = kf_submission_read(call, args);

	if (!series)
		return false;

	const kf_part *main = series->parts->pdata[0];
	kf_each(const kf_part, part, series->parts)
		if (kf_pattern_match("(?im)^Reported-(?:and-\\w+-)?by:", part->message, NULL))
			main = part;
	take_patch(asked, &(patch_text){ main->subject, main->message, main->diff,
					 series->parts->len > 1 });
	return true;
}

static bool is_excluded(const past_series *series, const json_t *ids)
{
	kf_json_each(id, ids)
		if (kf_words_have(series->bugs,
				  (kf_span){ json_string_value(id), json_string_length(id) }))
			return true;
	return false;
}

/* The patch's own reviews, and those of its rivals, would be no prediction. */
static void choose_examples(query *asked, const json_t *excluded)
{
	kf_each(const past_series, series, asked->past->series) {
		example new = { .series = series,
				.categories = categories_of(series, asked->before) };

		if (new.categories && is_known(series->date, asked->before) &&
		    !is_excluded(series, excluded) &&
		    !kf_words_overlap(series->bugs, asked->hidden->str) &&
		    !kf_same_title(series->title, asked->title))
			g_array_append_val(asked->examples, new);
	}
}

/* Whether the tags or the tree are right is for the checks to say. */
static bool is_quotable(const query *asked, const remark *said, unsigned category)
{
	g_auto(GStrv) requests = kf_rules_names(asked->past->taxonomy->requests, said->requests);
	const char *const *names = (const char *const *)requests;

	return said->categories & KF_CLASS_BIT(category) && is_known(said->date, asked->before) &&
	       strlen(said->text) >= SHORTEST_QUOTE && strlen(said->text) <= LONGEST_QUOTE &&
	       !g_strv_contains(names, "tags") && !g_strv_contains(names, "tree");
}

/* A sentence in that category, on the likest patch that has one. */
static void add_precedent(json_t *precedents, const query *asked, unsigned category)
{
	const kf_class *class = kf_rules_class(asked->past->taxonomy->categories, category);
	const example *likest = NULL;
	const remark *quote = NULL;

	for (unsigned i = 0; i < asked->examples->len; i++) {
		const example *each = &g_array_index(asked->examples, example, i);

		kf_each(const remark, said, each->series->remarks)
			if ((!likest || each->likeness > likest->likeness) &&
			    is_quotable(asked, said, category)) {
				likest = each;
				quote = said;
			}
	}
	if (!likest)
		return;

	g_autofree char *url = kf_archive_url(KF_LORE, quote->message);
	json_array_append_new(
		precedents,
		json_pack("{s:s, s:o, s:s+}", "Category", class->name, "Text",
			  json_sprintf("%s A reviewer of \"%s\" wrote: \"%s\"", class->advice,
				       likest->series->title, quote->text),
			  "Source", "past review: ", url));
}

/* The likeliest categories that any example has, likeliest first. */
static GArray *rank(const query *asked, double (*chance)(const GArray *, unsigned))
{
	unsigned count = kf_rules_count(asked->past->taxonomy->categories);
	GArray *best = g_array_new(FALSE, FALSE, sizeof(unsigned));
	double chances[KF_CLASSES_MAX];

	for (unsigned category = 0; category < count; category++) {
		unsigned place = 0;

		if (usual_chance(asked->examples, category) == 0)
			continue;
		chances[category] = chance(asked->examples, category);
		while (place < best->len &&
		       chances[g_array_index(best, unsigned, place)] >= chances[category])
			place++;
		g_array_insert_val(best, place, category);
	}
	return g_array_set_size(best, MIN(best->len, NAMED));
}

static json_t *names_of(const query *asked, const GArray *categories)
{
	json_t *names = json_array();

	for (unsigned i = 0; i < categories->len; i++) {
		unsigned category = g_array_index(categories, unsigned, i);

		json_array_append_new(
			names,
			json_string(
				kf_rules_class(asked->past->taxonomy->categories, category)->name));
	}
	return names;
}

static json_t *answer(const query *asked)
{
	g_autoptr(GArray) likeliest = rank(asked, predicted_chance);
	g_autoptr(GArray) commonest = rank(asked, usual_chance);
	json_t *precedents = json_array(), *notes = json_array();

	for (unsigned i = 0; i < likeliest->len; i++)
		add_precedent(precedents, asked, g_array_index(likeliest, unsigned, i));
	if (!asked->examples->len)
		json_array_append_new(notes, json_string("The memory has no review to learn from; "
							 "`kflow run ingest` fills it."));
	return json_pack("{s:o, s:o, s:o, s:i, s:o}", "Categories", names_of(asked, likeliest),
			 "Commonest", names_of(asked, commonest), "Precedents", precedents,
			 "Examples", asked->examples->len, "MemoryNotes", notes);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *id = kflow_string(args, "MessageId", "");
	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_auto(query) asked = {
		.past = memory ? archive_get(call, memory) : NULL,
		.hidden = g_string_new(NULL),
		.examples = g_array_new(FALSE, FALSE, sizeof(example)),
	};

	if (!asked.past || !kf_date_argument(call, args, "Before", &asked.before) ||
	    !(*id ? take_from_memory(call, memory, &asked, id)
		  : take_submission(call, args, &asked)))
		return NULL;
	choose_examples(&asked, json_object_get(args, "Exclude"));
	if (asked.examples->len)
		weigh_examples(asked.examples, asked.traits,
			       g_hash_table_size(asked.past->vocabulary));
	return answer(&asked);
}

const kflow_tool predict_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-categories",
	.description =
		"Predict, from the memory's reviews, what reviewers will raise about a patch.",
	.arguments = KFLOW_FIELDS(
		KF_SUBMISSION_FIELDS,
		KFLOW_FIELD("MessageId", KFLOW_STRING | KFLOW_OPTIONAL, "Or a patch in the memory"),
		KFLOW_FIELD("Before", KFLOW_STRING | KFLOW_OPTIONAL,
			    "A day such as 2024-01-01: learn only from earlier mail"),
		KFLOW_FIELD("Exclude", STRINGS | KFLOW_OPTIONAL, "Ids of bugs not to learn from")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Categories", STRINGS, "The five likeliest, likeliest first"),
		KFLOW_FIELD("Commonest", STRINGS, "The five commonest, as a baseline"),
		KFLOW_FIELD("Precedents", KFLOW_OBJECT | KFLOW_LIST,
			    "A past review for each category",
			    .fields = KFLOW_FIELDS(
				    KFLOW_FIELD("Category", KFLOW_STRING, "Its name"),
				    KFLOW_FIELD("Text", KFLOW_STRING, "What to do, and the quote"),
				    KFLOW_FIELD("Source", KFLOW_STRING, "The review's address"))),
		KFLOW_FIELD("Examples", KFLOW_INT, "How many reviewed series it learnt from"),
		KFLOW_FIELD("MemoryNotes", STRINGS, "What limited the answer")),
	.run = run,
};

#include "opinions.h"

#include "lib/tree/path.h"
#include "place.h"

#define MOST_OF_A_MODEL 50
#define LONGEST_TEXT 1500 /* characters */
#define NEAR 3            /* lines */
#define SHORTEST_WORD 4

typedef struct {
	json_t *point;
	GHashTable *words;
	GString *models;
	size_t last_review; /* to have raised it */
	unsigned agreement;
	size_t rank; /* its best place in any model's list */
} opinion;

static void opinion_free(void *data)
{
	opinion *self = data;

	json_decref(self->point);
	g_hash_table_unref(self->words);
	g_string_free(self->models, TRUE);
	g_free(self);
}

static char *one_line(const json_t *said, const char *name)
{
	g_autofree char *line =
		kf_pattern_replace("[\\x01-\\x20\\x7f]+", kflow_string(said, name, ""), " ");

	return g_strstrip(g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LONGEST_TEXT)));
}

static GHashTable *words_in(const char *text)
{
	GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) words = g_str_tokenize_and_fold(text, NULL, NULL);

	for (GStrv word = words; *word; word++)
		if (strlen(*word) >= SHORTEST_WORD)
			g_hash_table_add(set, g_strdup(*word));
	return set;
}

/* The share of all their words that both have. */
static double overlap(GHashTable *a, GHashTable *b)
{
	unsigned both = 0, total = g_hash_table_size(a) + g_hash_table_size(b);
	GHashTableIter each;
	void *word;

	for (g_hash_table_iter_init(&each, a); g_hash_table_iter_next(&each, &word, NULL);)
		both += g_hash_table_contains(b, word);
	return both ? (double)both / (total - both) : 0;
}

static bool agree_in(const json_t *a, const json_t *b, const char *name)
{
	return json_equal(json_object_get(a, name), json_object_get(b, name));
}

/* Models word one thought differently, but put it in the same place and category. */
static bool is_same(const opinion *a, const opinion *b)
{
	json_int_t line = kflow_int(a->point, "Line", 0), other = kflow_int(b->point, "Line", 0);
	bool same_file = agree_in(a->point, b->point, "File");
	bool is_near = same_file && line && other && ABS(line - other) <= NEAR;
	bool same_category = agree_in(a->point, b->point, "Category");
	double shared = overlap(a->words, b->words);

	if (a->last_review == b->last_review)
		return json_equal(a->point, b->point);
	if (is_near)
		return same_category || shared >= 0.25;
	return same_file && shared >= (same_category ? 0.35 : 0.6);
}

static void add_opinion(GPtrArray *all, opinion *new)
{
	kf_each(opinion, old, all) {
		if (!is_same(old, new))
			continue;
		if (old->last_review != new->last_review) {
			g_string_append_printf(old->models, ", %s", new->models->str);
			old->agreement++;
		}
		old->last_review = new->last_review;
		old->rank = MIN(old->rank, new->rank);
		opinion_free(new);
		return;
	}
	g_ptr_array_add(all, new);
}

static unsigned count_in(const json_t *said, const char *name)
{
	json_int_t number = kflow_int(said, name, 0);

	return CLAMP(number, 0, G_MAXINT);
}

/* Models copy the "a/" and "b/" of diffs. */
static char *path_in(const json_t *said)
{
	g_autofree char *given = one_line(said, "File");
	const char *path = given + (kf_pattern_match("^[ab]/", given, NULL) ? 2 : 0);

	return kf_path_resolve("", path) ?: g_strdup(path);
}

/* NULL if it was dropped. */
static json_t *examine(kflow_call *call, const kf_submission *series, const json_t *said,
		       const char *model, json_t *dropped)
{
	g_autofree char *problem = one_line(said, "Text");
	g_autofree char *remedy = one_line(said, "Instead");
	g_autofree char *text = g_strstrip(g_strconcat(problem, " ", remedy, NULL));
	g_autofree char *source = g_strconcat("model: ", model, NULL);
	g_autofree char *path = path_in(said);
	const char *category = kflow_string(said, "Category", "");
	place given = { path, *path ? count_in(said, "Line") : 0, count_in(said, "Patch") };
	place at = given;
	const char *fault = !*problem ? "it says nothing"
			    : *path   ? find_fault(call, series, &at)
				      : NULL;

	if (at.part > series->parts->len)
		at.part = 0;
	if (!fault)
		return point_new(category, text, at, source);

	json_t *point = point_new(category, text, given, source);
	json_object_set_new(point, "Reason", json_string(fault));
	json_array_append_new(dropped, point);
	return NULL;
}

static int most_agreed_first(const void *first, const void *second)
{
	const opinion *a = *(opinion *const *)first, *b = *(opinion *const *)second;

	if (a->agreement != b->agreement)
		return a->agreement < b->agreement ? 1 : -1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

static json_t *describe(GPtrArray *all)
{
	json_t *points = json_array();

	g_ptr_array_sort(all, most_agreed_first);
	kf_each(const opinion, each, all) {
		json_object_set_new(each->point, "Agreement", json_integer(each->agreement));
		json_object_set_new(each->point, "Source",
				    json_sprintf("model: %s", each->models->str));
		json_array_append(points, each->point);
	}
	return points;
}

json_t *merge_opinions(kflow_call *call, const kf_submission *series, const json_t *reviews,
		       json_t *dropped)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(opinion_free);

	for (size_t review = 0; review < json_array_size(reviews); review++) {
		const char *model = kflow_string(json_array_get(reviews, review), "Model", "");
		const json_t *points = json_object_get(json_array_get(reviews, review), "Points");

		for (size_t rank = 0; rank < MIN(json_array_size(points), MOST_OF_A_MODEL);
		     rank++) {
			json_t *point =
				examine(call, series, json_array_get(points, rank), model, dropped);

			if (!point)
				continue;

			opinion new = { point,
					words_in(kflow_string(point, "Text", "")),
					g_string_new(model),
					review,
					1,
					rank };
			add_opinion(all, g_memdup2(&new, sizeof(new)));
		}
	}
	return describe(all);
}

/*
 * The second layer: fix strategies and review lessons. They are counted at each call, since a
 * stored total would hold the bugs that the call hides.
 */
#include <stdlib.h>
#include <string.h>

#include "answer.h"

#define NEIGHBOURS 20
#define STRATEGIES 4
#define LESSONS 5
#define PITFALLS 3
#define QUOTED_BUGS 8
#define QUOTES 2
#define SHORTEST_QUOTE 30
#define LONGEST_QUOTE 300

/* The precedents that bear on the crash, and are in one class. */
typedef struct {
	const kf_rules *rules;
	unsigned index;
	GPtrArray *bugs; /* likest first */
	double weight;   /* from 0 to 1 */
} group;

static bool is_neighbour(const instance *bug, unsigned place)
{
	return place < NEIGHBOURS && bug->likeness > 0;
}

/* The bugs of the crash's type have half of the say, and its neighbours the other half. */
static group gather(const GPtrArray *precedents, const char *type, const kf_rules *rules,
		    size_t offset, unsigned index)
{
	group found = { rules, index, g_ptr_array_new(), 0 };
	double typed = 0, all_typed = 1, near = 0, all_near = 0.1;

	for (unsigned i = 0; i < precedents->len; i++) {
		instance *bug = precedents->pdata[i];
		bool is_typed = g_str_equal(bug->type, type);
		double nearness = is_neighbour(bug, i) ? bug->likeness * bug->likeness : 0;

		all_typed += is_typed;
		all_near += nearness;
		if (!(G_STRUCT_MEMBER(kf_classes, bug, offset) & KF_CLASS_BIT(index)) ||
		    !(is_typed || nearness > 0))
			continue;
		typed += is_typed;
		near += nearness;
		g_ptr_array_add(found.bugs, bug);
	}
	found.weight = (typed / all_typed + near / all_near) / 2;
	return found;
}

static void clear_group(void *data)
{
	g_ptr_array_unref(((group *)data)->bugs);
}

static int compare_groups(const void *first, const void *second)
{
	double lead = ((const group *)first)->weight - ((const group *)second)->weight;

	return lead > 0 ? -1 : lead < 0;
}

/* A group for each class of RULES that has any bugs, heaviest first. */
static GArray *gather_all(const GPtrArray *precedents, const char *type, const kf_rules *rules,
			  size_t offset)
{
	GArray *groups = g_array_new(FALSE, FALSE, sizeof(group));

	g_array_set_clear_func(groups, clear_group);
	for (unsigned i = 0; i < kf_rules_count(rules); i++) {
		group found = gather(precedents, type, rules, offset, i);

		if (found.bugs->len)
			g_array_append_val(groups, found);
		else
			clear_group(&found);
	}
	g_array_sort(groups, compare_groups);
	return groups;
}

static json_t *describe_group(const group *found, const char *key)
{
	const kf_class *class = kf_rules_class(found->rules, found->index);
	json_t *ids = json_array();

	for (unsigned i = 0; i < MIN(found->bugs->len, CITED_BUGS); i++)
		json_array_append_new(ids, json_of(((instance *)found->bugs->pdata[i])->bug));
	return json_pack("{so so sI so so}", key, json_of(class->name), "Advice",
			 json_of(class->advice), "Count", (json_int_t)found->bugs->len, "Share",
			 json_of_share(found->weight), "Bugs", ids);
}

static int compare_sizes(const void *first, const void *second)
{
	unsigned a = *(const unsigned *)first, b = *(const unsigned *)second;

	return (a > b) - (a < b);
}

static unsigned median_lines(const GPtrArray *bugs)
{
	g_autofree unsigned *lines = g_new(unsigned, bugs->len);

	for (unsigned i = 0; i < bugs->len; i++)
		lines[i] = ((instance *)bugs->pdata[i])->lines;
	qsort(lines, bugs->len, sizeof(*lines), compare_sizes);
	return lines[bugs->len / 2];
}

/* What reviewers most often raised against fixes of this kind. */
static json_t *list_pitfalls(const GPtrArray *bugs, const kf_taxonomy *taxonomy, const char *type)
{
	g_autoptr(GArray) groups =
		gather_all(bugs, type, taxonomy->categories, offsetof(instance, categories));
	json_t *names = json_array();

	for (unsigned i = 0; i < MIN(groups->len, PITFALLS); i++) {
		const group *found = &g_array_index(groups, group, i);

		json_array_append_new(names,
				      json_of(kf_rules_class(found->rules, found->index)->name));
	}
	return names;
}

json_t *answer_strategies(const GPtrArray *precedents, const kf_taxonomy *taxonomy,
			  const char *type)
{
	g_autoptr(GArray) groups =
		gather_all(precedents, type, taxonomy->fix_patterns, offsetof(instance, patterns));
	json_t *strategies = json_array();

	for (unsigned i = 0; i < MIN(groups->len, STRATEGIES); i++) {
		const group *found = &g_array_index(groups, group, i);
		json_t *strategy = describe_group(found, "Pattern");

		json_object_set_new(strategy, "MedianLines",
				    json_integer(median_lines(found->bugs)));
		json_object_set_new(strategy, "Pitfalls",
				    list_pitfalls(found->bugs, taxonomy, type));
		json_array_append_new(strategies, strategy);
	}
	return strategies;
}

/* One sentence from each of the likest bugs. USED holds those that other lessons quote. */
static json_t *list_quotes(const view *in, const group *found, bool of_process, GHashTable *used)
{
	json_t *quotes = json_array();

	for (unsigned i = 0; i < MIN(found->bugs->len, QUOTED_BUGS); i++) {
		const instance *bug = found->bugs->pdata[i];

		kf_each_row(row, in->memory,
			    "SELECT text FROM recall_points WHERE number = ? AND "
			    "iif(?, requests, categories) & ? AND length(text) BETWEEN ? AND ? "
			    "ORDER BY position",
			    "lilii", bug->number, of_process, (gint64)KF_CLASS_BIT(found->index),
			    SHORTEST_QUOTE, LONGEST_QUOTE) {
			if (!g_hash_table_add(used, g_strdup(kf_row_text(row, 0))))
				continue;
			json_array_append_new(quotes,
					      json_pack("{so so}", "Bug", json_of(bug->bug), "Text",
							json_of(kf_row_text(row, 0))));
			break;
		}
		if (json_array_size(quotes) == QUOTES)
			break;
	}
	return quotes;
}

json_t *answer_lessons(const view *in, const GPtrArray *precedents, const kf_taxonomy *taxonomy,
		       const char *type)
{
	g_autoptr(GArray) categories =
		gather_all(precedents, type, taxonomy->categories, offsetof(instance, categories));
	g_autoptr(GArray) requests =
		gather_all(precedents, type, taxonomy->requests, offsetof(instance, requests));
	g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unsigned of_code = MIN(categories->len, LESSONS);
	json_t *lessons = json_array();

	/* The commonest request about process always has a place, being so easily crowded out. */
	for (unsigned i = 0; i < of_code + MIN(requests->len, 1); i++) {
		const group *found = i < of_code ? &g_array_index(categories, group, i)
						 : &g_array_index(requests, group, 0);
		json_t *lesson = describe_group(found, "Category");

		json_object_set_new(lesson, "Quotes", list_quotes(in, found, i >= of_code, used));
		json_array_append_new(lessons, lesson);
	}
	return lessons;
}

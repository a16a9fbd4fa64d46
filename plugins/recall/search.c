#include "search.h"

#include <math.h>
#include <string.h>

#define COMMON_SHARE 0.2
#define NEVER_COMMON 40
#define CHANGED_FRAMES 8
#define MOST_PLACED 64
#define PLACING_TRIES 3
/* BM25's k1 and b. */
#define SATURATION 1.2
#define LENGTH_PENALTY 0.5

/* NULL if there are more than LIMIT. */
static GPtrArray *bugs_with(const view *in, const char *text, unsigned limit)
{
	g_autoptr(GPtrArray) bugs = g_ptr_array_new();
	g_autofree char *quoted = g_strconcat("\"", text, "\"", NULL);

	kf_each_row(row, in->memory, "SELECT rowid FROM recall_search(?)", "s", quoted) {
		instance *bug = view_bug(in, kf_row_int(row, 0));

		if (!bug)
			continue;
		if (bugs->len == limit)
			return NULL;
		g_ptr_array_add(bugs, bug);
	}
	return g_steal_pointer(&bugs);
}

static unsigned common_from(const view *in)
{
	return MAX(NEVER_COMMON, COMMON_SHARE * in->bugs->len);
}

static char *find_file_of(const view *in, const char *function)
{
	g_autofree char *text = term_text(TERM_FUNCTION, function);
	g_autofree char *start = g_strconcat("\n", function, " ", NULL);
	g_autoptr(GPtrArray) bugs = bugs_with(in, text, common_from(in));

	if (!bugs)
		return NULL;
	/* Nothing is scored yet, so this puts the latest first. */
	view_sort(bugs, offsetof(instance, likeness));
	for (unsigned i = 0; i < MIN(bugs->len, PLACING_TRIES); i++) {
		g_autofree char *frames = view_frames(in, bugs->pdata[i]);
		const char *line = strstr(frames, start);

		if (line)
			return g_strndup(line + strlen(start), strcspn(line + strlen(start), "\n"));
	}
	return NULL;
}

void search_place_frames(const view *in, evidence *seen)
{
	g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	const GPtrArray *places = seen->stacks[STACK_ALL];

	for (unsigned i = 0; i < places->len && g_hash_table_size(files) < MOST_PLACED; i++) {
		const kf_frame *frame = places->pdata[i];

		if (!frame->file && !g_hash_table_contains(files, frame->function))
			g_hash_table_insert(files, frame->function,
					    find_file_of(in, frame->function));
	}
	evidence_place(seen, files);
}

/* An earlier fix to a function on this stack is a precedent, whatever its own report showed. */
static void seek_changes(terms *query, const GPtrArray *stack)
{
	for (unsigned i = 0, depth = 0; i < stack->len && depth < CHANGED_FRAMES; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (frame_is_telling(frame))
			terms_add(query, TERM_CHANGED, frame->function, 0.5 / (1 + 0.3 * depth++));
	}
}

static double rarity(const view *in, unsigned count)
{
	return log(1 + (in->bugs->len - count + 0.5) / (count + 0.5));
}

/* BM25, as a share of what a bug of average length with every term would get. */
static void score(const view *in, const GPtrArray *matches)
{
	double best = 0, length = 0;

	for (unsigned i = 0; i < matches->len; i++) {
		const match *each = matches->pdata[i];

		if (!each->bugs)
			continue;

		double worth = each->sought->weight * rarity(in, each->bugs->len);

		best += worth;
		for (unsigned k = 0; k < each->bugs->len; k++)
			((instance *)each->bugs->pdata[k])->lexical += worth;
	}
	for (unsigned i = 0; i < in->bugs->len; i++)
		length += ((instance *)in->bugs->pdata[i])->terms;
	for (unsigned i = 0; i < in->bugs->len; i++) {
		instance *bug = in->bugs->pdata[i];

		if (bug->lexical == 0)
			continue;

		double size = 1 + LENGTH_PENALTY * (bug->terms / length * in->bugs->len - 1);

		bug->lexical *= (SATURATION + 1) / (1 + SATURATION * size) / best;
	}
}

static void free_match(void *data)
{
	g_clear_pointer(&((match *)data)->bugs, g_ptr_array_unref);
	g_free(data);
}

search *search_run(const view *in, const evidence *seen)
{
	search *found = g_new(search, 1);

	found->query = terms_of(seen);
	found->matches = g_ptr_array_new_with_free_func(free_match);
	found->by_text = g_hash_table_new(g_str_hash, g_str_equal);
	for (stack_kind kind = 0; kind < STACK_ALL; kind++)
		seek_changes(found->query, seen->stacks[kind]);
	for (unsigned i = 0; i < found->query->list->len; i++) {
		match *added = g_new(match, 1);

		added->sought = found->query->list->pdata[i];
		added->bugs = bugs_with(in, added->sought->text, common_from(in));
		g_ptr_array_add(found->matches, added);
		g_hash_table_insert(found->by_text, added->sought->text, added);
	}
	score(in, found->matches);
	return found;
}

void search_free(search *found)
{
	if (!found)
		return;
	g_hash_table_unref(found->by_text);
	g_ptr_array_unref(found->matches);
	terms_free(found->query);
	g_free(found);
}

const match *search_match(const search *found, term_kind kind, const char *name)
{
	g_autofree char *text = term_text(kind, name);

	return g_hash_table_lookup(found->by_text, text);
}

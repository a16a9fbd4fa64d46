/* Three rounds, as in git: the same content, the same name and much of it, then half of it. */
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "workspace/diff/diff.h"
#include "workspace/diff/similarity.h"

#define SIMILAR_SCORE (KF_SAME_SCORE / 2)
#define NAMESAKE_SCORE (KF_SAME_SCORE * 3 / 4)
/* The last round compares every pair, and is left out beyond this. */
#define MOST_PAIRS (1000 * 1000)

/* A deleted or an added file. */
typedef struct {
	kf_change *change;
	const kf_tree_entry *entry;
	const char *name;
	kf_fingerprint *fingerprint;
	bool paired;
} candidate;

typedef struct {
	candidate *from, *to;
	int score;
} match;

static void candidate_free(void *data)
{
	kf_fingerprint_free(((candidate *)data)->fingerprint);
	g_free(data);
}

static void add_candidate(GPtrArray *candidates, kf_change *change, const kf_tree_entry *entry)
{
	const char *slash = strrchr(change->path, '/');
	candidate file = { .change = change,
			   .entry = entry,
			   .name = slash ? slash + 1 : change->path };

	g_ptr_array_add(candidates, g_memdup2(&file, sizeof(file)));
}

static void pair(const match *found)
{
	kf_change *renamed = found->to->change, *deleted = found->from->change;

	g_free(renamed->old_path);
	renamed->old_path = g_strdup(deleted->path);
	renamed->old = deleted->old;
	renamed->similarity = found->score * 100 / KF_SAME_SCORE;
	deleted->old.mode = 0;
	found->from->paired = found->to->paired = true;
}

static GPtrArray *unpaired(const GPtrArray *files)
{
	GPtrArray *rest = g_ptr_array_new();

	kf_each(candidate, file, files)
		if (!file->paired)
			g_ptr_array_add(rest, file);
	return rest;
}

static const char *id_of(const candidate *file)
{
	return file->entry->id;
}

static const char *name_of(const candidate *file)
{
	return file->name;
}

/* Maps each key to the unpaired files that have it. */
static GHashTable *group_by(const GPtrArray *files, const char *(*key_of)(const candidate *))
{
	GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						   (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) rest = unpaired(files);

	kf_each(candidate, file, rest) {
		GPtrArray *group = g_hash_table_lookup(groups, key_of(file));

		if (!group) {
			group = g_ptr_array_new();
			g_hash_table_insert(groups, (char *)key_of(file), group);
		}
		g_ptr_array_add(group, file);
	}
	return groups;
}

static candidate *best_twin(const GPtrArray *twins, const candidate *to)
{
	candidate *first = NULL;

	kf_each(candidate, from, twins) {
		if (from->paired || (from->entry->mode & S_IFMT) != (to->entry->mode & S_IFMT))
			continue;
		if (g_str_equal(from->name, to->name))
			return from;
		first = first ? first : from;
	}
	return first;
}

static void pair_twins(const GPtrArray *deleted, const GPtrArray *added)
{
	g_autoptr(GHashTable) by_id = group_by(deleted, id_of);

	kf_each(candidate, to, added) {
		candidate *from = best_twin(g_hash_table_lookup(by_id, id_of(to)), to);

		if (from)
			pair(&(match){ from, to, KF_SAME_SCORE });
	}
}

static bool take_fingerprint(kf_objects *objects, candidate *file, GError **error)
{
	if (file->fingerprint)
		return true;

	g_autoptr(GBytes) content = kf_objects_read(objects, file->entry->id, error);
	if (content)
		file->fingerprint = kf_fingerprint_new(content);
	return content != NULL;
}

static bool rate(kf_objects *objects, match *found, int least, GError **error)
{
	if (!S_ISREG(found->from->entry->mode) || !S_ISREG(found->to->entry->mode))
		return true;
	if (!take_fingerprint(objects, found->from, error) ||
	    !take_fingerprint(objects, found->to, error))
		return false;
	found->score =
		kf_fingerprint_score(found->from->fingerprint, found->to->fingerprint, least);
	return true;
}

static candidate *only_one(GHashTable *groups, const char *key)
{
	const GPtrArray *group = g_hash_table_lookup(groups, key);

	return group && group->len == 1 ? group->pdata[0] : NULL;
}

static bool pair_namesakes(kf_objects *objects, const GPtrArray *deleted, const GPtrArray *added,
			   GError **error)
{
	g_autoptr(GHashTable) old_names = group_by(deleted, name_of);
	g_autoptr(GHashTable) new_names = group_by(added, name_of);

	kf_each(candidate, to, added) {
		match found = { only_one(old_names, to->name), to, 0 };

		if (!found.from || only_one(new_names, to->name) != to)
			continue;
		if (!rate(objects, &found, NAMESAKE_SCORE, error))
			return false;
		if (found.score >= NAMESAKE_SCORE)
			pair(&found);
	}
	return true;
}

static int best_first(const void *left, const void *right)
{
	const match *a = left, *b = right;

	if (a->score != b->score)
		return b->score - a->score;
	return g_str_equal(b->from->name, b->to->name) - g_str_equal(a->from->name, a->to->name);
}

static bool pair_similar(kf_objects *objects, const GPtrArray *deleted, const GPtrArray *added,
			 GError **error)
{
	g_autoptr(GPtrArray) sources = unpaired(deleted);
	g_autoptr(GPtrArray) targets = unpaired(added);
	g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(match));

	if ((uint64_t)sources->len * targets->len > MOST_PAIRS)
		return true;
	kf_each(candidate, to, targets) {
		kf_each(candidate, from, sources) {
			match found = { from, to, 0 };

			if (!rate(objects, &found, SIMILAR_SCORE, error))
				return false;
			if (found.score >= SIMILAR_SCORE)
				g_array_append_val(matches, found);
		}
	}
	g_array_sort(matches, best_first);
	for (size_t i = 0; i < matches->len; i++) {
		const match *found = &g_array_index(matches, match, i);

		if (!found->from->paired && !found->to->paired)
			pair(found);
	}
	return true;
}

bool kf_diff_find_renames(kf_objects *objects, GPtrArray *changes, GError **error)
{
	g_autoptr(GPtrArray) deleted = g_ptr_array_new_with_free_func(candidate_free);
	g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(candidate_free);

	kf_each(kf_change, change, changes) {
		if (!change->new.mode)
			add_candidate(deleted, change, &change->old);
		else if (!change->old.mode)
			add_candidate(added, change, &change->new);
	}
	pair_twins(deleted, added);
	if (!pair_namesakes(objects, deleted, added, error) ||
	    !pair_similar(objects, deleted, added, error))
		return false;

	/* A deletion that became part of a rename has nothing left on either side. */
	for (size_t i = changes->len; i-- > 0;) {
		const kf_change *change = changes->pdata[i];

		if (!change->old.mode && !change->new.mode)
			g_ptr_array_remove_index(changes, i);
	}
	return true;
}

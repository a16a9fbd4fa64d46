#include <string.h>

#include "workspace/tree/folder.h"

typedef struct {
	const kf_tree *from, *to;
	GString *path;
	GPtrArray *changes;
	size_t limit;
} comparison;

void kf_change_free(kf_change *change)
{
	if (!change)
		return;
	g_free(change->path);
	g_free(change->old_path);
	g_free(change);
}

static void add_change(comparison *state, const kf_node *old, const kf_node *new)
{
	kf_change *change = g_new0(kf_change, 1);

	change->path = g_strdup(state->path->str);
	change->old_path = g_strdup(state->path->str);
	change->old = kf_node_entry(old);
	change->new = kf_node_entry(new);
	g_ptr_array_add(state->changes, change);
}

static bool are_same(const kf_node *a, const kf_node *b)
{
	return a && b && a->mode == b->mode && !a->overlaid && !b->overlaid &&
	       g_str_equal(a->id, b->id);
}

/* A side that lacks the folder has the id "". */
static bool compare_folders(comparison *state, const char *old_id, const char *new_id,
			    GError **error)
{
	g_auto(kf_folder) from = { 0 };
	g_auto(kf_folder) to = { 0 };
	size_t depth = state->path->len;

	if (!kf_folder_read(&from, state->from, state->path->str, old_id, error) ||
	    !kf_folder_read(&to, state->to, state->path->str, new_id, error))
		return false;

	for (size_t i = 0, j = 0; state->changes->len <= state->limit;) {
		int order = kf_node_compare(kf_folder_at(&from, i), kf_folder_at(&to, j));
		const kf_node *old = order <= 0 ? kf_folder_at(&from, i++) : NULL;
		const kf_node *new = order >= 0 ? kf_folder_at(&to, j++) : NULL;
		const kf_node *either = old ? old : new;

		if (!either)
			break;
		if (are_same(old, new))
			continue;
		g_string_truncate(state->path, depth);
		g_string_append_len(state->path, either->name, either->length);
		if (either->mode != KFLOW_MODE_FOLDER) {
			add_change(state, old, new);
			continue;
		}
		g_string_append_c(state->path, '/');
		if (!compare_folders(state, old ? old->id : "", new ? new->id : "", error))
			return false;
	}
	return true;
}

GPtrArray *kf_tree_compare_up_to(const kf_tree *from, const kf_tree *to, size_t limit,
				 GError **error)
{
	g_autoptr(GPtrArray) changes =
		g_ptr_array_new_with_free_func((GDestroyNotify)kf_change_free);
	g_autoptr(GString) path = g_string_new(NULL);
	comparison state = { from, to, path, changes, limit };

	if (!compare_folders(&state, from->root, to->root, error))
		return NULL;
	return g_steal_pointer(&changes);
}

GPtrArray *kf_tree_compare(const kf_tree *from, const kf_tree *to, GError **error)
{
	return kf_tree_compare_up_to(from, to, SIZE_MAX, error);
}

/*
 * A diff's files are all read before any is written, and removals go first. So two files can swap
 * names, a copy is of the file as it was, and a file can take a folder's place.
 */
#include "workspace/patch/apply.h"

#include <sys/stat.h>

#include "base/util.h"
#include "workspace/patch/binary.h"
#include "workspace/patch/paths.h"
#include "workspace/patch/place.h"

typedef struct {
	const kf_file_diff *file;
	char *path[2];
	kf_tree_entry source; /* mode 0 for a new file */
	GBytes *content;      /* NULL for a deleted one */
	bool is_exact;        /* the source is the very blob that the diff was made from */
} edit;

typedef struct {
	const kf_diff *diff;
	kf_side from, to;
	kf_tree *tree;
	kf_apply_budget *budget;
	GPtrArray *edits;
	/* The paths that these edits change or remove, and those that they create. */
	GHashTable *changed, *created;
} batch;

static void edit_free(edit *change)
{
	g_free(change->path[KF_OLD]);
	g_free(change->path[KF_NEW]);
	g_clear_pointer(&change->content, g_bytes_unref);
	g_free(change);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edit, edit_free)

static void batch_clear(batch *work)
{
	g_hash_table_unref(work->changed);
	g_hash_table_unref(work->created);
	g_ptr_array_unref(work->edits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)

static bool has_id(const kf_tree_entry *entry, kf_span id)
{
	return id.size && id.size <= strlen(entry->id) && memcmp(entry->id, id.at, id.size) == 0;
}

static bool fail_input(GError **error, const char *message)
{
	return kf_fail(error, KF_ERROR_INPUT, "%s", message);
}

/* Without -N or /dev/null, only its one hunk shows that a plain diff makes a file. */
static bool may_be_new(const kf_file_diff *file, kf_side from)
{
	return !file->is_git && file->hunks->len == 1 &&
	       !g_array_index(file->hunks, kf_hunk, 0).start[from] &&
	       !g_array_index(file->hunks, kf_hunk, 0).count[from];
}

static bool find_source(const batch *work, edit *change, GError **error)
{
	const kf_file_diff *file = change->file;
	unsigned mode = file->mode[work->from];

	if (file->absent[work->from])
		return true;
	if (!kf_paths_find(work->tree, change->path[work->from], &change->source)) {
		change->source.mode = 0;
		return may_be_new(file, work->from) ||
		       fail_input(
			       error,
			       "there is no such file in the tree; check that the patch was made for this commit, from the top folder");
	}
	if (mode ? (mode & S_IFMT) != (change->source.mode & S_IFMT)
		 : file->hunks->len && !S_ISREG(change->source.mode))
		return fail_input(
			error,
			"the patch and the tree disagree on whether it is a file, a symbolic link or a submodule");

	change->is_exact = has_id(&change->source, file->id[work->from]);
	/* Nothing else would show that a hunk with no context has been here before. */
	if (!work->diff->has_context && !change->is_exact &&
	    has_id(&change->source, file->id[work->to]))
		return fail_input(error, "its change is already applied");
	return true;
}

static GBytes *make_content(const batch *work, const edit *change, GError **error)
{
	const kf_file_diff *file = change->file;
	kf_placing placing = { file, work->from, work->diff->has_context, &work->budget->lines };
	bool by_id_alone = file->is_binary || (file->absent[work->to] && !file->hunks->len);
	g_autoptr(GBytes) old = kf_tree_read_for_diff(work->tree, &change->source, error);

	if (!old)
		return NULL;
	if (by_id_alone && change->source.mode && !change->is_exact) {
		fail_input(error, "it is not the version of the file that the patch was made from");
		return NULL;
	}
	if (file->hunks->len)
		return kf_place_hunks(&placing, kf_span_of(old), error);
	if (file->absent[work->to])
		return g_bytes_new_static("", 0);
	if (file->is_binary)
		return kf_binary_apply(&file->binary[work->to], kf_span_of(old), error);
	return g_steal_pointer(&old);
}

static bool prepare(const batch *work, edit *change, GError **error)
{
	if (!find_source(work, change, error))
		return false;

	g_autoptr(GBytes) content = make_content(work, change, error);
	if (!content)
		return false;
	work->budget->bytes -= g_bytes_get_size(content);
	if (work->budget->bytes < 0)
		return fail_input(error,
				  "the patched files add up to more than the limit of 2 GiB");

	if (change->file->absent[work->to])
		return !g_bytes_get_size(content) ||
		       fail_input(error,
				  "the patch deletes it, but it holds more than the patch shows");
	/* Undoing a copy removes it. */
	if (change->file->kind != KF_DIFF_COPY || work->from == KF_OLD)
		change->content = g_steal_pointer(&content);
	return true;
}

static bool makes_a_path(const edit *change)
{
	return change->content && (!change->source.mode || change->file->kind != KF_DIFF_IN_PLACE);
}

static bool removes_a_path(const edit *change)
{
	return !change->content || change->file->kind == KF_DIFF_RENAME;
}

/* The ids show whether a last line without a newline was whole. */
static bool check_result(const batch *work, const edit *change, GError **error)
{
	const kf_file_diff *file = change->file;
	kf_tree_entry result;

	if (!(file->is_binary || file->open_ended) || !file->id[work->to].size ||
	    (change->source.mode && !change->is_exact))
		return true;
	kf_paths_find(work->tree, change->path[work->to], &result);
	return has_id(&result, file->id[work->to]) ||
	       fail_input(
		       error,
		       "the result is not what the patch's \"index\" line names: the patch is cut off or damaged; get it again");
}

static bool write_result(const batch *work, const edit *change, GError **error)
{
	const kf_file_diff *file = change->file;
	const char *path = change->path[work->to];
	bool sets_mode = file->mode[KF_NEW] || file->absent[KF_NEW];
	unsigned mode =
		sets_mode && file->mode[work->to] ? file->mode[work->to] : change->source.mode;
	kf_span content = kf_span_of(change->content);

	if (makes_a_path(change) && kf_paths_find(work->tree, path, NULL))
		return fail_input(error, "the patch creates it, but it is already in the tree");
	if (mode == KFLOW_MODE_SUBMODULE) {
		kf_span_skip(&content, KF_SUBMODULE_PREFIX);
		content = kf_span_hex(&content);
	}
	return kf_tree_write(work->tree, path, mode, content.at, content.size, error) &&
	       check_result(work, change, error);
}

static bool commit(batch *work, GError **error)
{
	kf_each(const edit, change, work->edits)
		if (removes_a_path(change) &&
		    !kf_tree_remove(work->tree, change->path[work->from], error))
			return false;
	kf_each(const edit, change, work->edits)
		if (change->content && !write_result(work, change, error))
			return kf_fail_in(error, "%s", change->path[work->to]);

	g_hash_table_remove_all(work->changed);
	g_hash_table_remove_all(work->created);
	g_ptr_array_set_size(work->edits, 0);
	return true;
}

/* Diffs that were joined with cat build on each other. */
static bool builds_on_batch(const batch *work, const edit *change)
{
	const char *source = change->path[work->from];

	if (change->file->absent[work->from])
		return false;
	if (g_hash_table_contains(work->changed, source))
		return change->file->kind != KF_DIFF_COPY;
	return g_hash_table_contains(work->created, source) &&
	       !kf_paths_find(work->tree, source, NULL);
}

static bool add_file(batch *work, const kf_file_diff *file, int level, GError **error)
{
	g_autoptr(edit) change = g_new0(edit, 1);

	change->file = file;
	if (!kf_paths_resolve(file, level, work->tree, change->path, error))
		return false;
	if (builds_on_batch(work, change) && !commit(work, error))
		return false;
	if (!prepare(work, change, error))
		return kf_fail_in(error, "%s", change->path[work->from]);

	if (makes_a_path(change))
		g_hash_table_add(work->created, change->path[work->to]);
	if (removes_a_path(change) || !makes_a_path(change))
		g_hash_table_add(work->changed, change->path[work->from]);
	g_ptr_array_add(work->edits, g_steal_pointer(&change));
	return true;
}

bool kf_patch_apply(const kf_patch *patch, bool undo, kf_tree *tree, kf_apply_budget *budget,
		    GError **error)
{
	const kf_diff *diff = patch->diff;
	kf_side from = undo ? !patch->from : patch->from;
	int level =
		patch->level == KF_STRIP_UNKNOWN ? kf_paths_guess_level(diff, tree) : patch->level;
	unsigned count = diff->files->len;
	g_auto(batch) work = {
		.diff = diff,
		.from = from,
		.to = !from,
		.tree = tree,
		.budget = budget,
		.edits = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free),
		.changed = g_hash_table_new(g_str_hash, g_str_equal),
		.created = g_hash_table_new(g_str_hash, g_str_equal),
	};

	for (unsigned i = 0; i < count; i++)
		if (!add_file(&work, diff->files->pdata[from == KF_OLD ? i : count - 1 - i], level,
			      error))
			return false;
	return commit(&work, error);
}

#include "sandbox/run/edits.h"

#include "base/files.h"
#include "base/util.h"
#include "sandbox/layer/dir.h"

#define FILE_LIMIT 50000
#define SIZE_LIMIT (512 << 20)

struct taking {
	kf_workspace *workspace;
	const char *upper;
	size_t files, size;
};

static kflow_walk_step list_file(const kflow_entry *entry, void *paths)
{
	if (entry->mode != KFLOW_MODE_FOLDER)
		g_ptr_array_add(paths, g_strdup(entry->path));
	return KFLOW_WALK_ON;
}

static bool remove_all(kf_workspace *workspace, const char *path, uint32_t mode, GError **error)
{
	if (mode != KFLOW_MODE_FOLDER)
		return !mode || kf_workspace_remove(workspace, path, error);

	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	const kf_tree *tree = kf_workspace_tree(workspace, KFLOW_CURRENT, error);
	if (!tree || !kf_tree_walk(tree, path, list_file, paths, error))
		return false;
	kf_each(char, file, paths)
		if (!kf_take_turns(error) || !kf_workspace_remove(workspace, file, error))
			return false;
	return true;
}

static bool take_content(struct taking *taking, const kf_dir_entry *entry, const char *file,
			 GError **error)
{
	mode_t mode = entry->status.st_mode;

	taking->size += entry->status.st_size;
	if (++taking->files > FILE_LIMIT || taking->size > SIZE_LIMIT)
		return kf_fail(
			error, KF_ERROR_MISTAKE,
			"the command wrote more than %d files or %d MiB to /src; build in /out",
			FILE_LIMIT, SIZE_LIMIT >> 20);
	if (S_ISLNK(mode)) {
		g_autofree char *target = g_file_read_link(file, error);

		return target && kf_workspace_write(taking->workspace, entry->path, KFLOW_MODE_LINK,
						    target, strlen(target), error);
	}

	g_autoptr(GBytes) content = kf_file_read(file, SIZE_LIMIT, error);
	return content &&
	       kf_workspace_write(taking->workspace, entry->path,
				  mode & S_IXUSR ? KFLOW_MODE_EXECUTABLE : KFLOW_MODE_FILE,
				  g_bytes_get_data(content, NULL), g_bytes_get_size(content),
				  error);
}

static bool take_entry(const kf_dir_entry *entry, void *data, GError **error)
{
	struct taking *taking = data;
	g_autofree char *file = g_build_filename(taking->upper, entry->path, NULL);
	const kf_tree *tree = kf_workspace_tree(taking->workspace, KFLOW_CURRENT, error);
	mode_t mode = entry->status.st_mode;
	kf_tree_entry old;

	if (!tree || !kf_tree_stat(tree, entry->path, &old, error))
		return false;
	if (S_ISDIR(mode) && !kf_is_opaque(file) &&
	    (old.mode == KFLOW_MODE_FOLDER || old.mode == KFLOW_MODE_SUBMODULE))
		return true;

	/* Pipes and sockets have no place in git. Like a whiteout, they only hide what was there.
	 */
	return remove_all(taking->workspace, entry->path, old.mode, error) &&
	       ((!S_ISREG(mode) && !S_ISLNK(mode)) || take_content(taking, entry, file, error));
}

json_t *kf_edits_take(kf_workspace *workspace, const char *upper, GError **error)
{
	g_autoptr(kf_workspace) fork = kf_workspace_fork(workspace);
	struct taking taking = { .workspace = fork, .upper = upper };

	if (!kf_dir_walk(upper, take_entry, &taking, error))
		return NULL;

	const kf_tree *before = kf_workspace_tree(workspace, KFLOW_CURRENT, error);
	const kf_tree *after = before ? kf_workspace_tree(fork, KFLOW_CURRENT, error) : NULL;
	g_autoptr(GPtrArray) changes = after ? kf_tree_compare(before, after, error) : NULL;
	if (!changes)
		return NULL;

	json_t *paths = json_array();
	kf_each(kf_change, change, changes)
		json_array_append_new(paths, kf_json_text(change->path, -1));
	kf_workspace_adopt(workspace, fork);
	return paths;
}

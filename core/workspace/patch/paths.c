#include "workspace/patch/paths.h"

#include "base/util.h"

#define DEEPEST_LEVEL 16

static bool is_safe(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);

	for (char **part = parts; *part; part++)
		if (g_str_equal(*part, "..") || g_ascii_strcasecmp(*part, ".git") == 0)
			return false;
	return *path && *path != '/' && !g_str_has_suffix(path, "/");
}

static uint32_t mode_at(const kf_tree *tree, const char *path, kf_tree_entry *entry)
{
	if (!path || !is_safe(path) || !kf_tree_stat(tree, path, entry, NULL))
		*entry = (kf_tree_entry){ 0 };
	return entry->mode;
}

bool kf_paths_find(const kf_tree *tree, const char *path, kf_tree_entry *entry)
{
	kf_tree_entry unused;
	uint32_t mode = mode_at(tree, path, entry ? entry : &unused);

	return mode && mode != KFLOW_MODE_FOLDER;
}

static bool top_folder_exists(const kf_tree *tree, const char *path)
{
	const char *slash = path ? strchr(path, '/') : NULL;
	g_autofree char *top = slash ? g_strndup(path, slash - path) : NULL;
	kf_tree_entry entry;

	return top && !g_str_equal(top, ".") && mode_at(tree, top, &entry) == KFLOW_MODE_FOLDER;
}

/* A file that is there counts for more than any number of new ones whose folder is. */
static guint64 score_level(const kf_diff *diff, const kf_tree *tree, int level)
{
	guint64 score = 0;

	kf_each(const kf_file_diff, file, diff->files) {
		if (file->strip != KF_STRIP_UNKNOWN)
			continue;

		const char *old = kf_diff_strip(file->name[KF_OLD], level);
		const char *new = kf_diff_strip(file->name[KF_NEW], level);

		if (!file->absent[KF_OLD] &&
		    (kf_paths_find(tree, old, NULL) || kf_paths_find(tree, new, NULL)))
			score += G_MAXUINT32;
		else
			score += top_folder_exists(tree, new ? new : old);
	}
	return score;
}

/* With nothing to go by, git's -p1; but not where that would hide a path out of the tree. */
static int default_level(const kf_diff *diff)
{
	kf_each(const kf_file_diff, file, diff->files) {
		const char *name = kf_file_diff_name(file);

		if (file->strip == KF_STRIP_UNKNOWN && (!strchr(name, '/') || !is_safe(name)))
			return 0;
	}
	return 1;
}

int kf_paths_guess_level(const kf_diff *diff, const kf_tree *tree)
{
	int best = default_level(diff);
	guint64 best_score = 0;

	for (int level = 0; level <= DEEPEST_LEVEL; level++) {
		guint64 score = score_level(diff, tree, level);

		if (score > best_score) {
			best_score = score;
			best = level;
		}
	}
	return best;
}

/* Only git renames. Of "x.c.orig" and "x.c", or "x.c" and "x.c.new", one is the file. */
static const char *choose_name(const kf_file_diff *file, const kf_tree *tree, const char *old,
			       const char *new)
{
	if (!old || !new)
		return old ? old : new;
	if (file->absent[KF_OLD])
		return new;
	if (file->absent[KF_NEW])
		return old;
	if (kf_paths_find(tree, old, NULL) &&
	    (g_str_has_prefix(new, old) || !kf_paths_find(tree, new, NULL)))
		return old;
	return new;
}

/* One spelling for each file, without "./" and "//". */
static char *tidy(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, "/");

	return g_strdup(absolute + 1);
}

bool kf_paths_resolve(const kf_file_diff *file, int level, const kf_tree *tree, char *path[2],
		      GError **error)
{
	int strip = file->strip == KF_STRIP_UNKNOWN ? level : file->strip;
	const char *name[2] = { kf_diff_strip(file->name[KF_OLD], strip),
				kf_diff_strip(file->name[KF_NEW], strip) };

	if (file->kind == KF_DIFF_IN_PLACE)
		name[KF_OLD] = name[KF_NEW] = choose_name(file, tree, name[KF_OLD], name[KF_NEW]);
	for (kf_side side = KF_OLD; side <= KF_NEW; side++) {
		const char *chosen = name[side] ? name[side] : kf_file_diff_name(file);

		if (!is_safe(chosen))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"%s: this path leads out of the tree or into .git, which no patch may touch",
				chosen);
		path[side] = tidy(chosen);
	}
	return true;
}

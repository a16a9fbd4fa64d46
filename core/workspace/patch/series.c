#include "workspace/patch/series.h"

#include "base/files.h"
#include "base/text.h"
#include "base/util.h"
#include "workspace/patch/apply.h"
#include "workspace/patch/folder.h"
#include "workspace/patch/remote.h"
#include "workspace/patch/thread.h"

#define SUBJECT_WIDTH 72

static bool read_content(kf_series *series, GBytes *content, GError **error)
{
	g_autoptr(kf_mime) mime = kf_mime_new();
	g_autoptr(GPtrArray) letters = kf_letter_array_new();

	return (kf_letters_add(letters, "", content, mime, error) &&
		kf_thread_choose(letters, mime, series, error)) ||
	       kf_fail_in(error, "%s", series->name);
}

kf_series *kf_series_parse(const char *name, GBytes *content, GError **error)
{
	g_autoptr(kf_series) series = kf_series_new(name);

	return read_content(series, content, error) ? g_steal_pointer(&series) : NULL;
}

static kf_series *read_remote(const char *name, GError **error)
{
	g_autoptr(kf_series) series = kf_series_new(name);
	g_autoptr(GBytes) content = kf_patch_download(name, &series->wanted, error);

	return content && read_content(series, content, error) ? g_steal_pointer(&series) : NULL;
}

static kf_series *read_folder(const char *path, GError **error)
{
	g_autoptr(kf_series) series = kf_series_new(path);
	g_autoptr(kf_mime) mime = kf_mime_new();

	if (!kf_patch_folder_read(path, mime, series, error)) {
		kf_fail_in(error, "%s", path);
		return NULL;
	}
	return g_steal_pointer(&series);
}

kf_series *kf_series_read(const char *path, GError **error)
{
	bool is_stdin = g_str_equal(path, "-");

	if (kf_patch_is_remote(path))
		return read_remote(path, error);
	if (!is_stdin && g_file_test(path, G_FILE_TEST_IS_DIR))
		return read_folder(path, error);

	g_autoptr(GBytes) content = kf_file_read(path, KF_PATCH_SIZE_LIMIT, error);
	return content ? kf_series_parse(is_stdin ? "standard input" : path, content, error) : NULL;
}

/* Lines that were deleted with no context can be put back anywhere. */
static bool proves_nothing(const kf_diff *diff)
{
	if (diff->has_context)
		return false;
	kf_each(const kf_file_diff, file, diff->files)
		for (unsigned i = 0; i < file->hunks->len; i++)
			if (g_array_index(file->hunks, kf_hunk, i).count[KF_NEW] ||
			    file->absent[KF_NEW])
				return false;
	return diff->files->len && ((const kf_file_diff *)diff->files->pdata[0])->hunks->len;
}

/* Whether the patches from FIRST up to END can be undone on TREE. */
static bool are_applied(const kf_series *series, unsigned first, unsigned end, const kf_tree *tree)
{
	g_autoptr(kf_tree) trial = kf_tree_copy(tree);
	kf_apply_budget budget = KF_APPLY_BUDGET;

	while (end > first) {
		const kf_patch *patch = series->patches->pdata[--end];

		if (proves_nothing(patch->diff) ||
		    !kf_patch_apply(patch, true, trial, &budget, NULL))
			return false;
	}
	return true;
}

static void name_patch(const kf_series *series, unsigned index, GError **error)
{
	const kf_patch *patch = series->patches->pdata[index];
	g_autofree char *name = kf_text_excerpt(
		*patch->file_name ? patch->file_name : patch->info.subject, SUBJECT_WIDTH);

	if (series->patches->len > 1)
		kf_fail_in(error, "patch %u of %u (%s)", index + 1, series->patches->len, name);
	kf_fail_in(error, "%s", series->name);
}

static bool apply_first(const kf_series *series, unsigned count, kf_tree *tree, unsigned *failed,
			GError **error)
{
	kf_apply_budget budget = KF_APPLY_BUDGET;

	for (*failed = 0; *failed < count; ++*failed)
		if (!kf_patch_apply(series->patches->pdata[*failed], false, tree, &budget, error))
			return false;
	return true;
}

/* What the user should do about patch FAILED, or "". */
static char *advise(const kf_series *series, unsigned failed, const kf_tree *tree)
{
	unsigned count = series->patches->len;
	g_autoptr(kf_tree) before = kf_tree_copy(tree);

	if (are_applied(series, 0, count, tree))
		return g_strdup_printf(
			"; the whole %s is already applied, so choose an earlier commit with --rev",
			count > 1 ? "series" : "patch");
	if (count > 1 && apply_first(series, failed, before, &failed, NULL) &&
	    are_applied(series, failed, failed + 1, before))
		return g_strdup("; all of this patch is already applied, so leave it out");
	return g_strdup("");
}

static bool fail_at(const kf_series *series, unsigned failed, const kf_tree *tree,
		    const GError *cause, GError **error)
{
	kf_error_code code = kf_error_code_of(cause);
	bool is_bad_patch = code == KF_ERROR_INPUT || code == KF_ERROR_MISTAKE;
	g_autofree char *advice = is_bad_patch ? advise(series, failed, tree) : g_strdup("");

	kf_fail(error, is_bad_patch ? KF_ERROR_INPUT : code, "%s%s", cause->message, advice);
	name_patch(series, failed, error);
	return false;
}

bool kf_series_apply(const kf_series *series, kf_tree *tree, GError **error)
{
	g_autoptr(kf_tree) patched = kf_tree_copy(tree);
	g_autoptr(GError) cause = NULL;
	unsigned failed;

	if (!apply_first(series, series->patches->len, patched, &failed, &cause))
		return fail_at(series, failed, tree, cause, error);
	kf_tree_swap(tree, patched);
	return true;
}

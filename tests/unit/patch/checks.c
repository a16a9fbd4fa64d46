#include "checks.h"

#include <string.h>

kf_tree *tree_of(const char *files)
{
	g_auto(GStrv) entries = g_strsplit(files, "|", -1);
	kf_tree *tree = kf_tree_new(NULL, NULL);

	for (char **entry = entries; *entry; entry++) {
		char *content = strchr(*entry, '=') + 1;
		uint32_t mode = content[-2] == '*'   ? KFLOW_MODE_EXECUTABLE
				: content[-2] == '@' ? KFLOW_MODE_LINK
						     : KFLOW_MODE_FILE;

		content[mode == KFLOW_MODE_FILE ? -1 : -2] = '\0';
		g_assert_true(kf_tree_write(tree, *entry, mode, content, strlen(content), NULL));
	}
	return tree;
}

kf_series *series_of(const char *text, GError **error)
{
	g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));

	return kf_series_parse("input", content, error);
}

static void check_tree(const kf_tree *tree, const char *files)
{
	g_autoptr(kf_tree) expected = tree_of(files);
	g_autoptr(GPtrArray) changes = kf_tree_compare(expected, tree, NULL);

	if (changes->len)
		g_error("%s is not as in %s", ((kf_change *)changes->pdata[0])->path, files);
}

void check_applies(const char *before, const char *patch, const char *after)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_tree) tree = tree_of(before);
	g_autoptr(kf_series) series = series_of(patch, &error);

	g_assert_no_error(error);

	/* What is applied has been through the journal, as in a resumed run. */
	g_autoptr(GBytes) saved = kf_series_save(series);
	g_autoptr(kf_series) loaded = kf_series_load(saved, &error);
	g_assert_no_error(error);
	kf_series_apply(loaded, tree, &error);
	g_assert_no_error(error);
	check_tree(tree, after);
}

void check_refused(const char *before, const char *patch, const char *message)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_tree) tree = tree_of(before);
	g_autoptr(kf_series) series = series_of(patch, &error);

	if (series && kf_series_apply(series, tree, &error))
		g_error("this should fail with '%s':\n%s", message, patch);
	g_assert_error(error, KF_ERROR, KF_ERROR_INPUT);
	if (!g_pattern_match_simple(message, error->message))
		g_error("'%s' does not match '%s'", error->message, message);
	check_tree(tree, before);
}

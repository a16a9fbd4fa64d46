/* Any bytes as --patch, applied to a small tree. A failure must leave the tree as it was. */
#include <string.h>

#include "fuzz.h"
#include "workspace/patch/series.h"
#include "workspace/tree.h"

static kf_tree *small_tree(void)
{
	static const char lines[] = "a\nb\na\nb\n\na\nc";
	kf_tree *tree = kf_tree_new(NULL, NULL);

	kf_tree_write(tree, "f", 0, lines, strlen(lines), NULL);
	kf_tree_write(tree, "d/f", 0, "a\r\nb\r\n", 6, NULL);
	kf_tree_write(tree, "l", KFLOW_MODE_LINK, "..", 2, NULL);
	return tree;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) input = g_bytes_new(data, size);
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_series) series = kf_series_parse("input", input, &error);

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	g_assert(!series != !error);
	kf_series_free(kf_series_load(input, NULL));
	if (!series)
		return 0;

	g_autoptr(GBytes) saved = kf_series_save(series);
	g_autoptr(kf_series) loaded = kf_series_load(saved, NULL);
	g_assert(loaded && kf_series_length(loaded) == kf_series_length(series));

	g_autoptr(kf_tree) tree = small_tree();
	char before[KF_ID_SIZE], after[KF_ID_SIZE];
	kf_tree_hash(tree, before);
	if (!kf_series_apply(loaded, tree, &error)) {
		kf_tree_hash(tree, after);
		g_assert(error->code == KF_ERROR_INPUT && strcmp(before, after) == 0);
	}
	return 0;
}

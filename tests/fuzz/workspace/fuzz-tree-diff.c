/* The input's thirds as .gitattributes, and as a file before and after. */
#include "fuzz.h"
#include "workspace/diff/diff.h"

static int abbreviate(G_GNUC_UNUSED const char *id, G_GNUC_UNUSED void *data)
{
	return 7;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t third = size / 3;
	g_autoptr(kf_tree) from = kf_tree_new(NULL, NULL);
	g_autoptr(kf_tree) to = kf_tree_copy(from);
	g_autoptr(GString) out = g_string_new(NULL);
	kf_diff_options options = { .tree = to, .abbreviate = abbreviate };

	kf_tree_write(to, ".gitattributes", 0, data, third, NULL);
	kf_tree_write(from, "a/b.c", 0, data + third, third, NULL);
	kf_tree_write(to, size % 2 ? "a/b.c" : "c", 0, data + 2 * third, size - 2 * third, NULL);

	g_autoptr(GPtrArray) changes = kf_tree_compare(from, to, NULL);
	g_assert_true(kf_diff_find_renames(kf_tree_objects(to), changes, NULL));
	g_assert_true(kf_diff_print(out, changes, &options, NULL));
	return 0;
}

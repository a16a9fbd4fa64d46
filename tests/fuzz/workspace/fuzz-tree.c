/* The input as a git tree object, as a manifest and as a path. */
#include "fuzz.h"
#include "workspace/tree.h"

#define ROOT "1111111111111111111111111111111111111111"

/* The object can name itself, and so be a folder without end. */
static kflow_walk_step visit(G_GNUC_UNUSED const kflow_entry *entry, void *budget)
{
	return --*(int *)budget > 0 ? KFLOW_WALK_ON : KFLOW_WALK_STOP;
}

static void explore(kf_tree *tree, const char *path)
{
	int budget = 100;

	kf_tree_walk(tree, "", visit, &budget, NULL);
	g_bytes_unref(kf_tree_read(tree, path, NULL));
	if (kf_tree_write(tree, path, KFLOW_MODE_LINK, path, strlen(path), NULL)) {
		g_bytes_unref(kf_tree_read(tree, path, NULL));
		kf_tree_remove(tree, path, NULL);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) input =
		g_string_free_to_bytes(g_string_new_len((const char *)data, size));
	g_autoptr(kf_objects) objects = kf_objects_new();
	g_autoptr(kf_tree) stored = kf_tree_new(objects, ROOT);
	g_autoptr(kf_tree) sent = kf_tree_from_manifest(objects, input, NULL);

	kf_objects_hold(objects, ROOT, input);
	explore(stored, g_bytes_get_data(input, NULL));
	if (sent)
		explore(sent, "a/b");
	return 0;
}

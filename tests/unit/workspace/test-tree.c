#include "base/util.h"
#include "fixture.h"

static kf_tree *committed_tree(const char *script)
{
	enter_repository(script);

	g_autoptr(kf_workspace) workspace = new_workspace((kf_workspace_options){ 0 });
	return kf_tree_copy(kf_workspace_tree(workspace, KFLOW_START, NULL));
}

static kflow_walk_step note_entry(const kflow_entry *entry, void *list)
{
	g_string_append_printf(list, "%s%s ", entry->path,
			       entry->mode != KFLOW_MODE_FOLDER ? ""
			       : *entry->id                     ? "/"
								: "/*");
	if (g_str_equal(entry->path, "skip"))
		return KFLOW_WALK_SKIP;
	return g_str_has_suffix(entry->path, "stop") ? KFLOW_WALK_STOP : KFLOW_WALK_ON;
}

static void assert_walk(const kf_tree *tree, const char *path, const char *expected)
{
	g_autoptr(GString) list = g_string_new(NULL);

	g_assert_true(kf_tree_walk(tree, path, note_entry, list, NULL));
	g_assert_cmpstr(list->str, ==, expected);
}

static void test_paths(void)
{
	static const char *const refused[][2] = {
		{ "..", "leads out" },
		{ "net/../../x", "leads out" },
		{ "/net/core.c", "relative to the root" },
		{ "up/x", "through a symbolic link" },
		{ "absolute", "through a symbolic link" },
		{ "loop", "loop" },
		{ ".git/config", ".git" },
		{ "net/.GIT/x", ".git" },
		{ "to-git", ".git" },
		{ "net", "is a folder" },
		{ "net/core.c/x", "'net/core.c' is a file" },
		{ "net/cor.c", "did you mean 'core.c'" },
		{ "nte/core.c", "there is no 'nte'; did you mean 'net'" },
		{ "dangling", "there is no 'nothing'" },
	};
	g_autoptr(kf_tree) tree = committed_tree(
		"mkdir -p net/deep; printf core >net/core.c; ln -s ../core.c net/deep/link; touch empty;"
		"ln -s net/deep deep; ln -s .. up; ln -s \"$PWD/empty\" absolute; ln -s loop loop;"
		"ln -s .git/HEAD to-git; ln -s nothing dangling");
	g_autofree char *too_long = g_strnfill(5000, 'x');
	kf_tree_entry entry;

	assert_text(tree, "./net//core.c", "core");
	assert_text(tree, "deep/link", "core");
	assert_text(tree, "deep/../core.c", "core");
	assert_text(tree, "empty", "");
	assert_walk(tree, "deep/", "net/deep/link ");
	for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
		assert_fails(kf_tree_read(tree, refused[i][0], &error), KF_ERROR_MISTAKE,
			     refused[i][1]);
	assert_fails(kf_tree_read(tree, too_long, &error), KF_ERROR_MISTAKE, "at most");
	assert_fails(kf_tree_read_id(tree, "HEAD", &error), KF_ERROR_MISTAKE, "not the id");

	g_assert_true(kf_tree_stat(tree, "deep", &entry, NULL) && entry.mode == KFLOW_MODE_LINK);
	g_assert_true(kf_tree_stat(tree, "deep/link", &entry, NULL) && entry.mode == 0);
	assert_fails(kf_tree_write(tree, "deep/x", 0, "", 0, &error), KF_ERROR_MISTAKE, "link");
	assert_fails(kf_tree_write(tree, "net/../x", 0, "", 0, &error), KF_ERROR_MISTAKE, "plain");
	assert_fails(kf_tree_write(tree, "x", 0644, "", 0, &error), KF_ERROR_MISTAKE, "mode");
}

static void test_walk(void)
{
	g_autoptr(kf_tree) tree =
		committed_tree("mkdir -p a b/c skip; touch a/x a.c a0 b/c/only skip/x z");

	g_assert_true(kf_tree_write(tree, "a/new/y", 0, "", 0, NULL));
	g_assert_true(kf_tree_remove(tree, "b/c/only", NULL));
	assert_walk(tree, "", "a.c a/* a/new/* a/new/y a/x a0 skip/ z ");
	g_assert_true(kf_tree_write(tree, "a/stop", 0, "", 0, NULL));
	assert_walk(tree, ".", "a.c a/* a/new/* a/new/y a/stop ");
}

static GBytes *fetch(const char *id, void *tree, GError **error)
{
	return kf_tree_read_id(tree, id, error);
}

static void *read_often(void *tree)
{
	for (int i = 0; i < 200; i++) {
		assert_text(tree, "d/stored", "stored");
		assert_text(tree, "d/written", "written");
		assert_text(tree, "d/removed", NULL);
	}
	return NULL;
}

static void test_manifest_read_by_threads(void)
{
	g_autoptr(kf_tree) tree =
		committed_tree("mkdir d; printf stored >d/stored; touch d/removed");
	g_autoptr(kf_objects) objects =
		kf_objects_open((const char *[]){ ".git/objects", NULL }, NULL);
	GThread *threads[4];

	g_assert_true(kf_tree_write(tree, "d/written", 0, "written", 7, NULL));
	g_assert_true(kf_tree_remove(tree, "d/removed", NULL));
	kf_objects_set_fetcher(objects, fetch, tree);

	g_autoptr(GBytes) manifest = kf_tree_manifest(tree);
	g_autoptr(GBytes) cut = g_bytes_new_from_bytes(manifest, 0, g_bytes_get_size(manifest) - 1);
	g_autoptr(kf_tree) copy = kf_tree_from_manifest(objects, manifest, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
		threads[i] = g_thread_new(NULL, read_often, copy);
	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
		g_thread_join(threads[i]);
	assert_fails(kf_tree_from_manifest(objects, cut, &error), KF_ERROR_FAILED, "damaged");
}

/* The model for random edits is a sorted map from path to content. */
static bool model_has_room(GTree *model, const char *path)
{
	for (GTreeNode *node = g_tree_node_first(model); node; node = g_tree_node_next(node)) {
		const char *other = g_tree_node_key(node);
		size_t common = MIN(strlen(path), strlen(other));

		if (strncmp(path, other, common) == 0 &&
		    (path[common] == '/' || other[common] == '/'))
			return false;
	}
	return true;
}

static void edit_at_random(kf_tree *tree, GTree *model, GRand *dice)
{
	static const char *const names[] = { "a", "a.b", "a0" };
	const char *parts[4] = { NULL };
	const char *text = g_rand_boolean(dice) ? "" : "text";

	for (int i = g_rand_int_range(dice, 0, 3); i >= 0; i--)
		parts[i] = names[g_rand_int_range(dice, 0, G_N_ELEMENTS(names))];

	g_autofree char *path = g_strjoinv("/", (char **)parts);
	if (g_rand_int_range(dice, 0, 4)) {
		g_assert_true(kf_tree_remove(tree, path, NULL) == g_tree_remove(model, path));
	} else if (kf_tree_write(tree, path, 0, text, strlen(text), NULL)) {
		g_assert_true(model_has_room(model, path));
		g_tree_insert(model, (char *)g_intern_string(path), (char *)text);
	} else {
		g_assert_false(model_has_room(model, path));
	}
}

static void assert_like_model(const kf_tree *tree, GTree *model)
{
	g_autoptr(kf_tree) empty = kf_tree_new(kf_tree_objects(tree), NULL);
	g_autoptr(GPtrArray) files = kf_tree_compare(empty, tree, NULL);
	GTreeNode *node = g_tree_node_first(model);

	g_assert_cmpint(files->len, ==, g_tree_nnodes(model));
	kf_each(const kf_change, file, files) {
		g_assert_cmpstr(file->path, ==, g_tree_node_key(node));
		assert_text(tree, file->path, g_tree_node_value(node));
		node = g_tree_node_next(node);
	}
}

/* Taking the changes from FROM to TO gives TO, down to its hash. */
static void assert_reachable(const kf_tree *from, const kf_tree *to)
{
	g_autoptr(GPtrArray) changes = kf_tree_compare(from, to, NULL);
	g_autoptr(kf_tree) tree = kf_tree_copy(from);
	char reached[KF_ID_SIZE], wanted[KF_ID_SIZE];

	g_assert_true(kf_tree_take(tree, changes, NULL));
	kf_tree_hash(tree, reached);
	kf_tree_hash(to, wanted);
	g_assert_cmpstr(reached, ==, wanted);
}

static void test_random_edits(void)
{
	static const char *const files[] = { "a/a/a", "a/a/a0", "a/a.b", "a.b", "a0/a0/a" };
	g_autoptr(kf_tree) base =
		committed_tree("mkdir -p a/a a0/a0; touch a/a/a a/a/a0 a/a.b a.b a0/a0/a");
	g_autoptr(kf_tree) tree = kf_tree_copy(base);
	g_autoptr(GTree) model = g_tree_new((GCompareFunc)strcmp);
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		g_tree_insert(model, (char *)files[i], "");
	for (int round = 0; round < 2000; round++) {
		edit_at_random(tree, model, dice);
		assert_like_model(tree, model);
		assert_reachable(base, tree);
		assert_reachable(tree, base);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/tree/paths", test_paths);
	g_test_add_func("/tree/walk", test_walk);
	g_test_add_func("/tree/manifest-read-by-threads", test_manifest_read_by_threads);
	g_test_add_func("/tree/random-edits", test_random_edits);
	return g_test_run();
}

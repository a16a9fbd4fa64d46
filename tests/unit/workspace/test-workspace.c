#include "base/task.h"
#include "fixture.h"

static const kf_tree *current(kf_workspace *workspace)
{
	g_autoptr(GError) error = NULL;
	const kf_tree *tree = kf_workspace_tree(workspace, KFLOW_CURRENT, &error);

	g_assert_no_error(error);
	return tree;
}

static void write_text(kf_workspace *workspace, const char *path, const char *text)
{
	g_assert_true(kf_workspace_write(workspace, path, 0, text, strlen(text), NULL));
}

static bool put(void *table, const char *id, GBytes *content, G_GNUC_UNUSED GError **error)
{
	size_t size;
	const void *data = g_bytes_get_data(content, &size);

	g_hash_table_insert(table, g_strdup(id), g_bytes_new(data, size));
	return true;
}

static GBytes *get(void *table, const char *id, GError **error)
{
	GBytes *content = g_hash_table_lookup(table, id);

	if (!content)
		kf_fail(error, KF_ERROR_FAILED, "nothing stored as %s", id);
	return content ? g_bytes_ref(content) : NULL;
}

static GHashTable *new_table(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_bytes_unref);
}

static void test_edits(void)
{
	enter_repository("mkdir d; printf old >d/f; chmod +x d/f; ln -s d/f link; ln -s d folder");
	g_autoptr(kf_workspace) workspace = new_workspace((kf_workspace_options){ 0 });
	kf_tree_entry entry;

	write_text(workspace, "link", "new");
	assert_text(current(workspace), "d/f", "new");
	assert_text(kf_workspace_tree(workspace, KFLOW_START, NULL), "d/f", "old");
	g_assert_true(kf_tree_stat(current(workspace), "d/f", &entry, NULL));
	g_assert_cmpint(entry.mode, ==, KFLOW_MODE_EXECUTABLE);
	g_assert_cmpstr(kf_workspace_edits_id(workspace), !=, "");
	write_text(workspace, "folder/f", "old");
	g_assert_cmpstr(kf_workspace_edits_id(workspace), ==, "");

	g_assert_true(kf_workspace_remove(workspace, "link", NULL));
	assert_text(current(workspace), "d/f", "old");
	g_assert_true(kf_workspace_write(workspace, "out", KFLOW_MODE_LINK, "../x", 4, NULL));
	assert_fails(kf_workspace_write(workspace, "out", 0, "", 0, &error), KF_ERROR_MISTAKE,
		     "leads out");
	assert_fails(kf_workspace_remove(workspace, "d", &error), KF_ERROR_MISTAKE, "folder");
	assert_fails(kf_workspace_remove(workspace, "d/g", &error), KF_ERROR_MISTAKE, "not exist");
}

static void test_merge(void)
{
	enter_repository("printf old | tee a b c");
	g_autoptr(kf_workspace) workspace = new_workspace((kf_workspace_options){ 0 });
	g_autoptr(kf_workspace) origin = kf_workspace_fork(workspace);
	g_autoptr(kf_workspace) left = kf_workspace_fork(workspace);
	g_autoptr(kf_workspace) right = kf_workspace_fork(workspace);

	write_text(left, "a", "left");
	write_text(left, "c", "agreed");
	write_text(right, "c", "agreed");
	g_assert_true(kf_workspace_remove(right, "b", NULL));
	write_text(right, "b/inner", "right");
	g_assert_true(kf_workspace_merge(workspace, origin, left, NULL));
	g_assert_true(kf_workspace_merge(workspace, origin, right, NULL));
	assert_text(current(workspace), "a", "left");
	assert_text(current(workspace), "b/inner", "right");
	assert_text(current(origin), "a", "old");

	write_text(right, "a", "right");
	write_text(right, "d", "right");
	assert_fails(kf_workspace_merge(workspace, origin, right, &error), KF_ERROR_FAILED,
		     "both changed 'a'");
	assert_text(current(workspace), "d", NULL);
}

static void assert_diff(kf_workspace *workspace, const char *path, const char *command)
{
	g_autoptr(GBytes) diff =
		kf_workspace_diff(workspace, KFLOW_BASE, KFLOW_CURRENT, path, NULL);
	g_autofree char *expected = shell(command);
	const char *text = g_bytes_get_data(diff, NULL);

	g_assert_cmpstr(text, ==, expected);
}

static void test_diff_keeps_bytes(void)
{
	enter_repository("mkdir d; { printf 'caf\\351()\\n'; seq 9; } >d/f; seq 20 >d.c");
	commit("printf '\\377\\n' | tee -a d/f \"$(printf 'n\\351')\"; mv d.c e.c");
	g_autoptr(kf_workspace) workspace = new_workspace((kf_workspace_options){ 0 });
	g_autoptr(json_t) changes = kf_workspace_changes(workspace, KFLOW_BASE, KFLOW_START, NULL);
	g_autofree char *listed = kf_json_dump(json_array_get(changes, 1));

	assert_diff(workspace, NULL, "git diff HEAD~");
	assert_diff(workspace, "./d/", "git diff HEAD~ -- d");
	assert_diff(workspace, "d.c", "git diff HEAD~ -- d.c");
	g_assert_cmpstr(listed, ==,
			"{\"Path\":\"e.c\",\"OldPath\":\"d.c\",\"Status\":\"renamed\"}");
}

/* Restoring gives the same although HEAD, the patch and the working tree have moved on. */
static void test_restore(const void *options)
{
	enter_repository("echo first >f");
	commit("echo second >f");
	g_free(shell("echo third >f; git diff >.git/patch"));

	g_autoptr(GHashTable) table = new_table();
	kf_blob_store store = { put, get, table };
	g_autoptr(kf_workspace) workspace = new_workspace(*(const kf_workspace_options *)options);
	g_autoptr(GBytes) change = kf_workspace_show_change(workspace, NULL);
	g_autoptr(json_t) saved = kf_workspace_save(workspace, &store, NULL);

	write_text(workspace, "edit", "edit");
	write_text(workspace, "empty", "");
	g_assert_true(kf_workspace_save_edits(workspace, &store, NULL));
	commit("echo fourth >f; rm .git/patch");

	/* Nothing needs the repository until a file is read. */
	g_free(shell("mv .git away"));
	const char *id = kf_workspace_edits_id(workspace);
	g_autoptr(kf_workspace) restored = kf_workspace_restore(saved, &store, NULL);
	g_assert_true(kf_workspace_restore_edits(restored, id, &store, NULL));
	g_assert_cmpstr(kf_workspace_edits_id(restored), ==, id);
	g_free(shell("mv away .git"));

	g_autoptr(GBytes) again = kf_workspace_show_change(restored, NULL);
	g_assert_true(g_bytes_equal(again, change));
	assert_text(current(restored), "edit", "edit");
	assert_text(current(restored), "empty", "");
	g_assert_true(kf_workspace_restore_edits(restored, "", &store, NULL));
	assert_text(current(restored), "edit", NULL);

	json_object_set_new(saved, "version", json_integer(2));
	assert_fails(kf_workspace_restore(saved, &store, &error), KF_ERROR_INPUT, "newer kflow");
}

static bool note_summary(G_GNUC_UNUSED kf_workspace *workspace, const char *summary, void *log,
			 G_GNUC_UNUSED GError **error)
{
	g_string_append_printf(log, "%s\n", summary);
	return true;
}

static bool open_fork(G_GNUC_UNUSED size_t index, void *workspace, GError **error)
{
	g_autoptr(kf_workspace) fork = kf_workspace_fork(workspace);

	return kf_workspace_open(fork, error);
}

static void test_opens_late_and_once(void)
{
	enter_repository("touch f");
	g_autoptr(GHashTable) table = new_table();
	kf_blob_store store = { put, get, table };
	g_autoptr(GString) log = g_string_new(NULL);
	g_autoptr(kf_workspace) first = new_workspace((kf_workspace_options){ .worktree = true });
	g_autoptr(json_t) saved = kf_workspace_save(first, &store, NULL);
	g_autoptr(kf_workspace) workspace = kf_workspace_restore(saved, &store, NULL);

	kf_workspace_on_open(workspace, note_summary, log);
	g_assert_nonnull(kf_workspace_object_folders(workspace, NULL));
	g_assert_cmpstr(log->str, ==, "");

	g_autofree char *expected =
		shell("echo late >f; echo \"the uncommitted changes on "
		      "$(git rev-parse --short=12 HEAD) (\\\"Change\\\") in $PWD\"");
	g_assert_true(kf_task_map(3, 3, open_fork, workspace, NULL));
	g_assert_cmpstr(log->str, ==, expected);
	assert_text(current(workspace), "f", "late\n");
}

static void assert_summary_has(kf_workspace_options options, const char *expected)
{
	g_autoptr(kf_workspace) workspace = new_workspace(options);
	g_autoptr(GString) log = g_string_new(NULL);

	kf_workspace_on_open(workspace, note_summary, log);
	g_assert_true(kf_workspace_open(workspace, NULL));
	if (!strstr(log->str, expected))
		g_assert_cmpstr(log->str, ==, expected);
}

static void test_summaries(void)
{
	enter_repository("touch f");
	commit("git checkout -qb topic; echo topic >g");
	commit("git format-patch --stdout --base=master -1 >.git/mail; git checkout -q master; touch h");
	commit("git checkout -q --orphan alone");

	assert_summary_has((kf_workspace_options){ 0 }, "which has no parent");
	assert_summary_has((kf_workspace_options){ .rev = "master..topic" }, "master has moved on");
	assert_summary_has((kf_workspace_options){ .rev = "..topic" }, "share no history");
	assert_summary_has((kf_workspace_options){ .patch = ".git/mail" }, "another base-commit");
	assert_summary_has((kf_workspace_options){ .patch = ".git/mail", .rev = "master~" },
			   ", its base-commit,");
	assert_summary_has((kf_workspace_options){ .worktree = true }, "there are none");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/workspace/edits", test_edits);
	g_test_add_func("/workspace/merge", test_merge);
	g_test_add_func("/workspace/diff-keeps-bytes", test_diff_keeps_bytes);
	g_test_add_func("/workspace/opens-late-and-once", test_opens_late_and_once);
	g_test_add_func("/workspace/summaries", test_summaries);
	g_test_add_data_func("/workspace/restore/range",
			     &(kf_workspace_options){ .rev = "HEAD~.." }, test_restore);
	g_test_add_data_func("/workspace/restore/worktree",
			     &(kf_workspace_options){ .worktree = true }, test_restore);
	g_test_add_data_func("/workspace/restore/patch",
			     &(kf_workspace_options){ .patch = ".git/patch" }, test_restore);
	return g_test_run();
}

#include <string.h>

#include "sandbox/jail/jail.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/source.h"

static void test_check(void)
{
	g_autofree char *path = g_strdup(g_getenv("PATH"));
	g_autoptr(GError) error = NULL;

	kf_jail_check(&error);
	g_assert_no_error(error);

	g_setenv("PATH", "/nowhere", TRUE);
	g_assert_false(kf_jail_check(&error));
	g_assert_nonnull(strstr(error->message, "install the package bubblewrap"));
	g_setenv("PATH", path, TRUE);
}

static void cancel_parent(void *parent)
{
	kf_task_cancel(parent);
}

static void export_until_cancelled(void *tree)
{
	kf_task *other = kf_task_start(cancel_parent, kf_task_self());
	g_autoptr(GError) error = NULL;

	g_assert_null(kf_source_export(tree, &(kf_progress){ 0 }, &error));
	g_assert_error(error, KF_ERROR, KF_ERROR_CANCELLED);
	kf_task_join(other);
}

/* The other task can only cancel the export if that lets it run. */
static void test_an_export_takes_turns(void)
{
	g_autoptr(kf_tree) tree = kf_tree_new(NULL, NULL);

	for (int i = 0; i < 5000; i++) {
		g_autofree char *name = g_strdup_printf("%d/%d", i % 50, i);

		g_assert_true(kf_tree_write(tree, name, 0, "x", 1, NULL));
	}
	kf_task_join(kf_task_start(export_until_cancelled, tree));
	g_assert_cmpuint(kf_layers_trim(G_MAXUINT64).kept, ==, 0);
}

int main(int argc, char **argv)
{
	g_autofree char *home = g_dir_make_tmp("kflow-test-XXXXXX", NULL);

	g_setenv("KFLOW_HOME", home, TRUE);
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/jail/check", test_check);
	g_test_add_func("/jail/an-export-takes-turns", test_an_export_takes_turns);

	int status = g_test_run();
	kf_dir_remove(home);
	return status;
}

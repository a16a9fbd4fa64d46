/* A real repository in a temporary folder, which is the current one while a test runs. */
#pragma once

#include <string.h>
#include <unistd.h>

#include "workspace/workspace.h"

#define assert_fails(CALL, CODE, TEXT)                             \
	do {                                                       \
		g_autoptr(GError) error = NULL;                    \
		g_assert_false(CALL);                              \
		g_assert_error(error, KF_ERROR, CODE);             \
		if (!strstr(error->message, TEXT))                 \
			g_assert_cmpstr(error->message, ==, TEXT); \
	} while (0)

/* Returns what the script printed. */
static inline char *shell(const char *script)
{
	const char *argv[] = { "sh", "-ec", script, NULL };
	char *output;
	int status;

	g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
				   &output, NULL, &status, NULL));
	g_assert_cmpint(status, ==, 0);
	return output;
}

static inline void commit(const char *script)
{
	g_autofree char *all = g_strconcat(script, "; git add -A; git commit -qm Change", NULL);

	g_free(shell(all));
}

static inline void leave_repository(void *folder)
{
	g_autofree char *quoted = g_shell_quote(folder);
	g_autofree char *script = g_strconcat("rm -rf ", quoted, NULL);

	g_assert_cmpint(chdir("/"), ==, 0);
	g_free(shell(script));
	g_free(folder);
}

/* SCRIPT makes the files of the first commit. */
static inline void enter_repository(const char *script)
{
	char *folder = g_dir_make_tmp("kflow-test-XXXXXX", NULL);

	g_test_queue_destroy(leave_repository, folder);
	g_assert_cmpint(chdir(folder), ==, 0);
	g_setenv("GIT_CONFIG_GLOBAL", "/dev/null", TRUE);
	g_free(shell("git init -q -b master; git config user.name 'kflow tests';"
		     "git config user.email tests@example.org"));
	commit(script);
}

static inline kf_workspace *new_workspace(kf_workspace_options options)
{
	g_autoptr(GError) error = NULL;
	kf_workspace *workspace = kf_workspace_new(&options, &error);

	g_assert_no_error(error);
	return workspace;
}

static inline void assert_text(const kf_tree *tree, const char *path, const char *expected)
{
	g_autoptr(GBytes) content = kf_tree_read(tree, path, NULL);
	const char *text = content ? g_bytes_get_data(content, NULL) : NULL;

	g_assert_cmpstr(text, ==, expected);
}

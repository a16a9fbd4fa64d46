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

/* g_test_init() with G_TEST_OPTION_ISOLATE_DIRS gives each test its folders, and removes them. */
static inline void enter_repository(const char *script)
{
	const char *folder = g_get_user_data_dir();

	g_mkdir_with_parents(folder, 0700);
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

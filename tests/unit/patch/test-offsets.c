/* Hunks land where `git apply` puts them. `-m thorough` tries fifty times as many. */
#include <glib/gstdio.h>
#include <string.h>

#include "checks.h"

#define ROUNDS 150

static const char *const git_env[] = { "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
				       "GIT_DIR=/nonexistent", NULL };

/* A line is one letter. With so few of them, most hunks fit in several places. */
static char random_line(GRand *random, int kinds)
{
	return (char)('a' + g_rand_int_range(random, 0, kinds));
}

static void add_lines(GString *text, const char *sign, const char *letters, int count)
{
	for (int i = 0; i < count; i++)
		g_string_append_printf(text, "%s%c\n", sign, letters[i]);
}

/* Hunks may overlap, be out of order and name wrong lines, as git allows or refuses. */
static void add_hunk(GString *patch, GRand *random, const GString *file, int context, int kinds)
{
	int length = (int)file->len, start = g_rand_int_range(random, context ? 1 : 0, length);
	/* git can put a bare insertion in the middle of what an earlier hunk added. We do not. */
	int removed = g_rand_int_range(random, !context && strstr(patch->str, "@@"), 3);

	removed = MIN(removed, length - start);

	int added = g_rand_int_range(random, !removed || !context, 4);
	int above = MIN(context, start), below = MIN(context, length - start - removed);
	int old_count = above + removed + below, line = start - above + 1;
	int drift = g_rand_int_range(random, -6, 7);
	char fresh[3];

	for (int i = 0; i < added; i++)
		fresh[i] = random_line(random, kinds + 1);
	g_string_append_printf(patch, "@@ -%d,%d +%d,%d @@\n", line - !old_count, old_count,
			       MAX(line + drift, 1), above + added + below);
	add_lines(patch, " ", file->str + start - above, above);
	add_lines(patch, "-", file->str + start, removed);
	add_lines(patch, "+", fresh, added);
	add_lines(patch, " ", file->str + start + removed, below);
}

static char *apply_with_git(const char *folder, const char *content, const char *patch, int context)
{
	g_autofree char *file = g_build_filename(folder, "f", NULL);
	g_autofree char *diff = g_build_filename(folder, "diff", NULL);
	const char *argv[] = { "git", "apply", "diff", context ? NULL : "--unidiff-zero", NULL };
	char *result = NULL;
	int status;

	g_assert_true(g_file_set_contents_full(file, content, -1, 0, 0644, NULL));
	g_assert_true(g_file_set_contents_full(diff, patch, -1, 0, 0644, NULL));
	g_assert_true(g_spawn_sync(folder, (char **)argv, (char **)git_env,
				   G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
				   NULL, NULL, &status, NULL));
	if (status == 0)
		g_assert_true(g_file_get_contents(file, &result, NULL, NULL));
	g_unlink(file);
	g_unlink(diff);
	return result;
}

/* Returns whether the patch applied. */
static bool compare_once(GRand *random, const char *folder)
{
	int kinds = g_rand_int_range(random, 2, 5), context = g_rand_int_range(random, 0, 4);
	g_autoptr(GString) letters = g_string_new(NULL);
	g_autoptr(GString) patch = g_string_new("--- a/f\n+++ b/f\n");
	g_autoptr(GString) before = g_string_new("f=");

	for (int i = g_rand_int_range(random, 5, 80); i > 0; i--)
		g_string_append_c(letters, random_line(random, kinds));
	for (int i = g_rand_int_range(random, 1, 6); i > 0; i--)
		add_hunk(patch, random, letters, context, kinds);
	for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
		g_string_insert_c(letters, g_rand_int_range(random, 0, (int)letters->len),
				  random_line(random, kinds));
	add_lines(before, "", letters->str, (int)letters->len);

	g_autofree char *result = apply_with_git(folder, before->str + 2, patch->str, context);
	g_autofree char *after = result ? g_strconcat("f=", result, NULL) : NULL;
	g_test_message("%s\n%s", letters->str, patch->str);
	if (result)
		check_applies(before->str, patch->str, after);
	else
		check_refused(before->str, patch->str, "input: f: hunk *");
	return result;
}

static void test_against_git(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *folder = g_dir_make_tmp("kflow-offsets-XXXXXX", NULL);
	int rounds = g_test_thorough() ? 50 * ROUNDS : ROUNDS, applied = 0;

	for (int i = 0; i < rounds; i++)
		applied += compare_once(random, folder);
	g_rmdir(folder);
	g_test_message("%d of %d applied", applied, rounds);
	g_assert_cmpint(applied, >, rounds / 3);
	g_assert_cmpint(applied, <, rounds);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/patch/offsets/against-git", test_against_git);
	return g_test_run();
}

#include "lib/taxonomy/taxonomy.h"

#include <string.h>

#include "lib/taxonomy/sentences.h"

static kf_taxonomy *shipped;

static void expect_names(const kf_rules *rules, kf_classes set, const char *expected)
{
	g_auto(GStrv) names = kf_rules_names(rules, set);
	g_autofree char *found = g_strjoinv(" ", names);

	g_assert_cmpstr(found, ==, expected);
}

static void test_bug_types(void)
{
	static const char *const cases[][3] = {
		{ "KASAN: slab-use-after-free Read in f", "", "use-after-free" },
		{ "KASAN: slab-out-of-bounds Write in f", "", "out-of-bounds-write" },
		{ "UBSAN: array-index-out-of-bounds in f", "", "out-of-bounds-read" },
		{ "UBSAN: shift-out-of-bounds in f", "", "undefined-behaviour" },
		{ "general protection fault in f", "", "null-ptr-deref" },
		{ "general protection fault in f", "KASAN: maybe wild-memory-access",
		  "invalid-access" },
		{ "WARNING: refcount bug in f", "", "refcount" },
		{ "net test error: WARNING in f (2)", "", "warning" },
		{ NULL, "BUG: KCSAN: data-race in f / g\n", "data-race" },
		{ "lost connection to test machine", NULL, "other" },
	};

	g_assert_cmpuint(kf_rules_count(shipped->bug_types), ==, 20);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		g_assert_cmpstr(kf_taxonomy_bug_type(shipped, cases[i][0], cases[i][1]), ==,
				cases[i][2]);
}

static kf_fix *fix_of(const char *path, const char *function, const char *lines)
{
	g_autofree char *diff =
		g_strdup_printf("--- a/%s\n+++ b/%s\n@@ -1,9 +1,9 @@ static int %s(void)\n%s\n",
				path, path, function, lines);

	return kf_fix_parse(diff);
}

static void test_fix_patterns(void)
{
	static const char *const cases[][2] = {
		{ "-\tpublish(p);\n \tp->n = 1;\n+\tpublish(p);", "fix-order" },
		{ "-\tp = kmalloc(n, gfp);\n+\tp = kzalloc(n, gfp);", "add-init" },
		{ "+\tif (!p->dev)\n+\t\treturn;", "add-null-check" },
		{ "+\tif (n > MAX)\n+\t\treturn;", "add-bounds-check" },
		{ "+\tspin_lock_bh(&l);\n \tf();\n+\tspin_unlock_bh(&l);", "add-lock" },
		{ "+\tsock_hold(sk);", "fix-refcount" },
		{ "+\tkfree(p);", "add-cleanup" },
		{ "+\tif (err < 0)\n+\t\treturn err;", "add-error-check" },
		{ "-\tint n;\n+\tu64 n;", "change-type" },
		{ "-\tWARN_ON(n);", "remove-code" },
		{ "-\tf(p);\n+\tif (ready(p))\n+\t\tf(p);", "" },
		{ "+\t/* kfree(p) and spin_lock(l) are the caller's */", "" },
	};

	g_assert_cmpuint(kf_rules_count(shipped->fix_patterns), ==, 10);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(kf_fix) fix = fix_of("a.c", "f", cases[i][0]);

		expect_names(shipped->fix_patterns, kf_taxonomy_fix_patterns(shipped, fix, NULL),
			     cases[i][1]);
	}
}

static void test_diff_in_a_mail(void)
{
	g_autoptr(kf_fix) fix =
		kf_fix_parse("- a list\r\n---\r\n"
			     "--- a/a.c\t2020\r\n+++ b/a.c\t2020\r\n"
			     "@@ -1,6 +1,6 @@ int above(void)\r\n }\r\n\r\n"
			     " static struct s *below(int a,\r\n \tint b)\r\n {\r\n"
			     "--- n;\r\n+++ n;\r\n"
			     "--- a/gone.h\r\n+++ /dev/null\r\n@@ -1 +0,0 @@\r\n-x\r\n"
			     "-- \r\n2.40\r\n");
	const kf_fix_file *first = fix->files->pdata[0], *second = fix->files->pdata[1];

	g_assert_cmpuint(fix->files->len, ==, 2);
	g_assert_cmpuint(fix->added, ==, 1);
	g_assert_cmpuint(fix->removed, ==, 2);
	g_assert_cmpuint(first->functions->len, ==, 1);
	g_assert_cmpstr(first->functions->pdata[0], ==, "below");
	g_assert_cmpstr(second->path, ==, "gone.h");
}

/* The counts are those of the lines that were written, whatever those look like. */
static void test_random_diffs(void)
{
	static const char *const code[] = { "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "f(x);", "}" };
	g_autoptr(GRand) random = g_rand_new_with_seed(11);

	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) hunk = g_string_new(NULL);
		unsigned counts[3] = {};

		for (int lines = g_rand_int_range(random, 1, 12); lines; lines--) {
			int kind = g_rand_int_range(random, 0, 3);

			counts[kind]++;
			g_string_append_printf(
				hunk, "%c%s\n", "+- "[kind],
				code[g_rand_int_range(random, 0, G_N_ELEMENTS(code))]);
		}

		g_autofree char *diff =
			g_strdup_printf("--- a/f\n+++ b/f\n@@ -1,%u +1,%u @@\n%s-- \n",
					counts[1] + counts[2], counts[0] + counts[2], hunk->str);
		g_autoptr(kf_fix) fix = kf_fix_parse(diff);

		g_assert_cmpuint(fix->files->len, ==, 1);
		g_assert_cmpuint(fix->added, ==, counts[0]);
		g_assert_cmpuint(fix->removed, ==, counts[1]);
	}
}

static void test_locality(void)
{
	static const char report[] = "BUG: KASAN: use-after-free in poke+0x1/0x9 fs/toy/a.c:3\n"
				     "Read of size 8 at addr ffff888000000000 by task t/1\n\n"
				     "Call Trace:\n poke+0x1/0x9 fs/toy/a.c:3\n"
				     " send+0x1/0x9 net/toy/b.c:5\n";
	static const char *const cases[][4] = {
		{ "fs/toy/a.c", "poke", "same-function", "same-function" },
		{ "fs/toy/a.c", "peek", "same-file", "same-file" },
		{ "fs/toy/c.c", "poke", "same-directory", "same-directory" },
		{ "fs/toy/lib/c.c", "f", "same-subsystem", "same-subsystem" },
		{ "fs/other/a.c", "f", "other-subsystem", "other-subsystem" },
		{ "net/toy/b.c", "send", "other-subsystem", "same-function" },
		{ "include/net/toy.h", "f", "other-subsystem", "same-subsystem" },
	};
	g_autoptr(kf_crash) crash = kf_crash_parse(report, strlen(report));

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(kf_fix) fix = fix_of(cases[i][0], cases[i][1], "+\tx();");

		g_assert_cmpstr(kf_locality_name(kf_fix_site_locality(fix, crash)), ==,
				cases[i][2]);
		g_assert_cmpstr(kf_locality_name(kf_fix_stack_locality(fix, crash)), ==,
				cases[i][3]);
		g_assert_cmpint(kf_fix_stack_locality(fix, NULL), ==, KF_LOCALITY_UNKNOWN);
	}
}

static void test_own_sentences(void)
{
	g_auto(GStrv) sentences = kf_own_sentences(
		"Hi there,\r\n\r\nOn Mon, 1 Jan 2024, A Writer\r\n<a@example.org> wrote:\r\n"
		"> Quoted.\r\n\r\nOne that is\r\nwrapped, e.g. so. Two?\r\n\tcode(x);\r\n"
		"--- a/f\r\n+++ b/f\r\n@@ -1 +1 @@\r\n-old\r\n+new\r\n\r\nThree\r\n- four\r\n\r\n"
		"Reviewed-by: B <b@example.org>\r\nFixes: 0123456789ab (\"a. b\")\r\n-- \r\nSigned.");
	g_autofree char *found = g_strjoinv("|", sentences);

	g_assert_cmpstr(
		found, ==,
		"One that is wrapped, e.g. so.|Two?|Three|four|Fixes: 0123456789ab (\"a. b\")");
}

static void test_reviews(void)
{
	static const char *const cases[][3] = {
		{ "That is wrong.", "correctness", "" },
		{ "Correct me if I'm wrong.", "", "" },
		{ "It needs a Fixes: tag.", "commit_message", "tags" },
		{ "Say so in the commit\nmessage.", "commit_message", "changelog" },
		{ "There is a helper for it.", "api_design", "" },
		{ "It races with close.", "race_condition", "" },
		{ "This papers over the bug.", "incomplete_fix", "" },
		{ "Add a comment.", "documentation", "" },
		{ "Thanks for the comments.", "", "" },
		{ "What of !CONFIG_NET?", "config_build", "" },
		{ "Nit: a blank line.", "style_convention", "" },
		{ "Mind the error path.", "error_handling", "" },
		{ "That is for a separate patch.", "scope", "" },
		{ "Now it leaks.", "memory_safety", "" },
		{ "This is the fast path.", "performance", "" },
		{ "Please rebase. Could you add a selftest?", "", "tree tests" },
		{ "> It races, and leaks.\n\nFine.", "", "" },
	};

	g_assert_cmpuint(kf_rules_count(shipped->categories), ==, 12);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(kf_review) review = kf_taxonomy_review(shipped, cases[i][0]);

		expect_names(shipped->categories, review->categories, cases[i][1]);
		expect_names(shipped->requests, review->requests, cases[i][2]);
	}
}

static void test_changelog_entries(void)
{
	static const char *const changelogs[] = {
		"Changes in v3:\n  new\nChanges in v2:\n  old\n",
		"Changes since v1:\nold\nChanges since V2:\nnew\n",
		"Changelog:\nv2->v3: new\nv1 -> v2: old\n",
		"[v2] old\n[v3] new\n",
		"new",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(changelogs); i++) {
		g_autofree char *entry = kf_changelog_entry(changelogs[i], 3);

		g_assert_cmpstr(entry, ==, "new");
	}
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	g_test_init(&argc, &argv, NULL);
	shipped = kf_taxonomy_load(NULL, &error);
	g_assert_no_error(error);
	g_test_add_func("/taxonomy/bug-types", test_bug_types);
	g_test_add_func("/taxonomy/fix-patterns", test_fix_patterns);
	g_test_add_func("/taxonomy/diff-in-a-mail", test_diff_in_a_mail);
	g_test_add_func("/taxonomy/random-diffs", test_random_diffs);
	g_test_add_func("/taxonomy/locality", test_locality);
	g_test_add_func("/taxonomy/own-sentences", test_own_sentences);
	g_test_add_func("/taxonomy/reviews", test_reviews);
	g_test_add_func("/taxonomy/changelog-entries", test_changelog_entries);
	return g_test_run();
}

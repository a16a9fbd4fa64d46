/* Diffs as tools write them and people damage them. */
#include <string.h>

#include "checks.h"

#define OLD "d/f=1\n2\n\n3\n4\n"
#define NEW "d/f=1\n2\n\nthree\n4\n"
#define NAMES "--- a/d/f\n+++ b/d/f\n"
#define HUNK "@@ -1,5 +1,5 @@\n 1\n 2\n \n-3\n+three\n 4\n"
#define GIT "diff --git a/d/f b/d/f\n"
#define CREATE(PATH) "--- /dev/null\n+++ " PATH "\n@@ -0,0 +1 @@\n+x\n"
#define DATE "\t2024-01-02 03:04:05.000000000 +0100\n"

static void test_names(void)
{
	static const char *const headers[] = {
		GIT "index 1234567..89abcde 100644\n" NAMES,
		"diff --git d/f d/f\n--- d/f\n+++ d/f\n",
		"diff --git i/d/f w/d/f\n--- i/d/f\n+++ w/d/f\n",
		"diff --git a/d/f\nb/d/f\nindex 1234567..89abcde 100644\n" NAMES,
		"--- d/f.orig" DATE "+++ d/f" DATE,
		"--- d/f" DATE "+++ d/f.new" DATE,
		"--- ./d/f~\n+++ ./d/f\n",
		"--- /tmp/f\n+++ d/f\n",
		"--- /home/me/linux/d/f\n+++ /home/me/linux/d/f\n",
		"--- ../old/d/f   2024-01-02 03:04:05\n+++ ../new/d/f   2024-01-02 03:04:05\n",
		"Index: linux/d/f\n=====\n--- linux.orig/d/f\n+++ linux/d/f\n",
		"--- old/d/f\t1970-01-01 00:00:00 +0000\n+++ new/d/f" DATE,
		"\xef\xbb\xbf" NAMES,
		"Try this:\n\n```diff\n" NAMES,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
		g_autofree char *patch = g_strconcat(headers[i], HUNK, NULL);

		check_applies("f=other\n|" OLD, patch, "f=other\n|" NEW);
	}
}

static void test_new_files_find_their_level(void)
{
	check_applies(OLD, CREATE("d/new"), OLD "|d/new=x\n");
	check_applies(OLD, CREATE("linux/d/new"), OLD "|d/new=x\n");
	check_applies(OLD, CREATE("new"), OLD "|new=x\n");
	check_applies(OLD, CREATE("b/e/d/new"), OLD "|e/d/new=x\n");
	check_applies(OLD, CREATE("e/new") "--- d/f\n+++ d/f\n" HUNK, NEW "|e/new=x\n");
	check_applies("gone=x\n|" OLD,
		      "--- l/gone" DATE "+++ m/gone\t1969-12-31 19:00:00.000000000 -0500\n"
		      "@@ -1 +0,0 @@\n-x\n",
		      OLD);
}

static void test_line_ends(void)
{
	static const char saved[] =
		"--- a/f\r\n+++ b/f\r\n@@ -1,3 +1,3 @@\r\n a\r\n\r\n-b\r\n+c\r\n";

	check_applies("f=a\n\nb\n", saved, "f=a\n\nc\n");
	check_applies("f=a\r\n\r\nb\r\n", saved, "f=a\r\n\r\nc\r\n");
	check_applies("f=a\r\n", "--- a/f\r\n+++ b/f\r\n@@ -1 +1 @@\r\n-a\r\r\n+b\r\n", "f=b\n");
	check_applies("f=a\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+a\r\n", "f=a\r\n");
	check_applies("f=a", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n\\ Kein Umbruch\n+a\n", "f=a\n");
	check_applies(OLD, NAMES "@@ -1,5 +1,5 @@\n 1\n 2\n\n-3\n+three\n 4", NEW);
	check_refused("f=a\r\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n", "*line endings*");
}

static void test_order_of_files(void)
{
	check_applies("a=1\n|b=2\n",
		      "diff --git a/a b/b\nrename from a\nrename to b\n"
		      "diff --git a/b b/a\nrename from b\nrename to a\n",
		      "a=2\n|b=1\n");
	check_applies(OLD, GIT NAMES HUNK "diff --git a/d/f b/g\ncopy from d/f\ncopy to g\n",
		      NEW "|g=1\n2\n\n3\n4\n");
	check_applies("a@=x", "diff --git a/a b/b\nrename from a\nrename to b\n", "b@=x");
	check_applies("", CREATE("b/f") "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-x\n+y\n", "f=y\n");
	check_applies("d/f=y\n", CREATE("b/d") "--- a/d/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n",
		      "d=x\n");
}

static void test_stays_in_the_tree(void)
{
	check_refused(OLD, CREATE("b/../x"), "*leads out of the tree*");
	check_refused(OLD, CREATE("../x"), "*leads out of the tree*");
	check_refused(OLD, CREATE("/x/y"), "*leads out of the tree*");
	check_refused(OLD, CREATE("b/d/.GIT/config"), "*into .git*");
	check_refused(OLD, CREATE("\"b/x\\000y\""), "*does not name its file*");
	check_refused(OLD, "diff --git a/d/f b/x\nrename from d/f\nrename to ../x\n",
		      "*leads out*");
	check_refused("up@=..", CREATE("b/up/x"), "*symbolic link*");
	check_refused("l@=d/f|" OLD, "--- a/l\n+++ b/l\n" HUNK, "*symbolic link*");
	check_refused("",
		      "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n"
		      "@@ -0,0 +1 @@\n+..\n\\ No newline at end of file\n" CREATE("b/l/x"),
		      "*symbolic link*");
}

static void test_does_not_apply(void)
{
	check_refused("d/f=1\n2\n\n33\n4\n", CREATE("b/first") NAMES HUNK,
		      "input: d/f: hunk 1 of 1 (@@ -1,5 +1,5 @@) does not apply: "
		      "line 4 is \"33\", but the patch expects \"3\"; check*commit");
	check_refused(NEW, NAMES HUNK, "*d/f: hunk 1*the whole patch is already applied*");
	check_refused(NEW, NAMES HUNK CREATE("b/g"), "*it is already applied, at line 1");
	check_refused("g=x\n", CREATE("b/g"), "*g: the patch creates it*already applied*");
	check_refused("g=y\n", CREATE("b/g"), "*it is already in the tree");
	check_refused("f=", NAMES HUNK, "*d/f: there is no such file*top folder");
	check_refused("f=x\ny\n", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "*holds more*");
	check_refused("f=\tx\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-        x\n+y\n",
		      "*line 1 is \"\\tx\"*only whitespace differs*mail client*");
}

static void test_is_no_patch(void)
{
	static const char *const cases[][2] = {
		{ "", "*is empty*" },
		{ " \r\n\n", "*is empty*" },
		{ "Hello\n", "*holds no diff*" },
		{ "--- a/f\r+++ b/f\r@@ -1 +1 @@\r", "*CR alone*" },
		{ "<!DOCTYPE html>\n<pre>\n" NAMES HUNK, "*HTML page*" },
		{ "diff --cc f\n--- a/f\n+++ b/f\n@@@ -1 -1 +1 @@@\n", "*combined diff*" },
		{ "*** f\n--- g\n***************\n*** 1 ****\n", "*context format*" },
		{ "3c3\n< a\n---\n> b\n", "*not in unified format*" },
		{ "> --- a/f\n> +++ b/f\n> @@ -1 +1 @@\n", "*only quoted*" },
		{ HUNK, "*no \"---\" and \"+++\"*" },
		{ GIT "index 1234567..89abcde\nBinary files a/d/f and b/d/f differ\n",
		  "*--binary*" },
		{ "Binary files a and b differ\n" NAMES HUNK, "*--binary*" },
		{ NAMES HUNK "+five\n", "*do not add up*" },
		{ NAMES "@@ -1,3 +1,3 @@\n 1\nwrapped\n", "*hunk 1*\"wrapped\"*mail client*" },
		{ NAMES HUNK "Why?\n@@ -9 +9 @@\n-a\n+b\n", "*between its hunks*" },
		{ NAMES "@@ -1,999999999 +1 @@\n", "*limit*" },
		{ "\x1f\x8b\x08", "*cut off*" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		check_refused(OLD, cases[i][0], cases[i][1]);
}

static void test_cut_anywhere(void)
{
	static const char whole[] = "diff --git a/f b/f\nindex 7898192..d8c6f56 100644\n--- a/f\n"
				    "+++ b/f\n@@ -1 +1,2 @@\n a\n+second\n";
	g_autoptr(GString) patch = g_string_new(whole);
	char id[KF_ID_SIZE];

	kf_objects_hash("a\nsecond\n", 9, id);
	memcpy(strstr(patch->str, "..") + 2, id, 7);
	check_applies("f=a\n", g_string_truncate(patch, patch->len - 1)->str, "f=a\nsecond\n");
	while (patch->len > strlen("diff --git a/"))
		check_refused("f=a\n", g_string_truncate(patch, patch->len - 1)->str, "*cut off*");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/patch/diffs/names", test_names);
	g_test_add_func("/patch/diffs/new-files-find-their-level", test_new_files_find_their_level);
	g_test_add_func("/patch/diffs/line-ends", test_line_ends);
	g_test_add_func("/patch/diffs/order-of-files", test_order_of_files);
	g_test_add_func("/patch/diffs/stays-in-the-tree", test_stays_in_the_tree);
	g_test_add_func("/patch/diffs/does-not-apply", test_does_not_apply);
	g_test_add_func("/patch/diffs/is-no-patch", test_is_no_patch);
	g_test_add_func("/patch/diffs/cut-anywhere", test_cut_anywhere);
	return g_test_run();
}

/* One patch, as mail programs send it. */
#include <string.h>

#include "checks.h"

#define HEAD "From: Sender <s@example.org>\nSubject: [PATCH v2] fix it\n"
#define DIFF "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n \n-b\n+c = \xe9\n"
#define OLD "f=a\n\nb\n"
#define NEW "f=a\n\nc = \xe9\n"
#define MULTIPART(KIND) "Content-Type: multipart/" KIND "; boundary=B\n\n"

static void check_mail(const char *mail, const char *author, const char *subject,
		       const char *message)
{
	g_autoptr(GString) crlf = g_string_new(mail);

	g_string_replace(crlf, "\n", "\r\n", 0);
	for (int i = 0; i < 2; i++) {
		check_applies(OLD, i ? crlf->str : mail, NEW);

		g_autoptr(kf_series) series = series_of(i ? crlf->str : mail, NULL);
		const kf_patch_info *info = kf_series_info(series, 0);
		g_assert_cmpstr(info->author, ==, author);
		g_assert_cmpstr(info->subject, ==, subject);
		g_assert_cmpstr(info->message, ==, message);
	}
}

static void check_usual(const char *mail)
{
	check_mail(mail, "Sender <s@example.org>", "fix it", "Why.");
}

static void test_encodings(void)
{
	static const char body[] = "Why.\n---\n" DIFF;
	g_autofree char *encoded = g_base64_encode((const guchar *)body, strlen(body));
	g_autofree char *base64 =
		g_strconcat(HEAD "Content-Transfer-Encoding: BASE64\n\n", encoded, "\n", NULL);

	check_usual(HEAD "\nWhy.\n---\nNot this.\n" DIFF "-- \n2.39.5\n");
	check_usual("Saved on Monday\n\n" HEAD "\nWhy.\n" DIFF);
	check_usual(base64);
	check_usual(HEAD "Content-Transfer-Encoding: quoted-printable\n\nWhy.\n"
			 "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n=20\n-b\n+c =\n=3D =E9\n");
	check_usual(HEAD "Content-Type: text/plain; format=flowed\n\nWhy.\n"
			 "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n  a\n\n-b\n+c \n= \xe9\n");
	check_usual(HEAD "\n-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nWhy.\n"
			 "- --- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n\n- -b\n+c = \xe9\n"
			 "-----BEGIN PGP SIGNATURE-----\n");
}

static void test_parts(void)
{
	check_usual(
		HEAD MULTIPART("signed") "--B\n\nWhy.\n" DIFF "\n--B\n"
					 "Content-Type: application/pgp-signature\n\nx\n--B--\n");
	check_usual(HEAD MULTIPART("alternative") "--B\n\nWhy.\n" DIFF "\n--B\n"
						  "Content-Type: text/html\n\n" DIFF "\n--B--\n");
	check_usual(HEAD MULTIPART("mixed") "--B\n\nWhy.\n--B\n"
					    "Content-Type: application/octet-stream\n\n" DIFF
					    "\n--B--\n");
	check_usual(
		HEAD MULTIPART("mixed") "--B\n\nWhy.\n--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\na\n--B\n"
					"Content-Type: text/x-patch\n\n" DIFF "\n--B--\n");
	check_refused(OLD, HEAD "Content-Type: text/html\n\n<p>" DIFF, "*sent as HTML*");
}

static void test_who_and_what(void)
{
	check_mail("From: =?utf-8?q?Ren=C3=A9?= <r@example.org>\nSubject: [PATCH] one\n two\n"
		   "Content-Type: text/plain; charset=latin1\n\nCaf\xe9\n" DIFF,
		   "René <r@example.org>", "one two", "Café");
	check_mail(HEAD "\nFrom: \"A. Author\" <a@example.org>\n\nWhy.\n" DIFF,
		   "A. Author <a@example.org>", "fix it", "Why.");
	check_mail(HEAD "\nTry this.\n\n-- >8 --\nSubject: [PATCH] better\n\nWhy.\n" DIFF,
		   "Sender <s@example.org>", "better", "Why.");
	check_mail("From x Thu Jan  1 00:00:00 1970\n" HEAD "\n>From here\n>>From there\n" DIFF,
		   "Sender <s@example.org>", "fix it", "From here\n>From there");
	check_mail(
		HEAD
		"\nTry this.\n\nFrom 1234567 Mon Sep 17 00:00:00 2001\nSubject: pasted\n\nWhy.\n" DIFF,
		"Sender <s@example.org>", "pasted", "Why.");
	check_refused(OLD, "Subject: [PATCH 0/2] all\n\n" DIFF, "*only the cover letter*");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/patch/mails/encodings", test_encodings);
	g_test_add_func("/patch/mails/parts", test_parts);
	g_test_add_func("/patch/mails/who-and-what", test_who_and_what);
	return g_test_run();
}

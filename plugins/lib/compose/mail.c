#include "lib/compose/mail.h"

#include <gmime/gmime.h>
#include <string.h>

#include "lib/crash/pattern.h"

#define BASE64_LINE 57 /* bytes, which make 76 characters */

static void start_gmime(void)
{
	static bool ready;

	if (!ready)
		g_mime_init();
	ready = true;
}

char *kf_compose_author(const char *author)
{
	g_autofree char *name = kf_pattern_extract(
		"^\"?([^<>\\x00-\\x1f]+?)\"? *<[!-;=?-~]+@[!-;=?-~]+>\\z", author);
	g_autofree char *address = kf_pattern_extract("<(.*)>", author);

	if (!name)
		return NULL;

	start_gmime();

	InternetAddress *mailbox = internet_address_mailbox_new(name, address);
	internet_address_set_charset(mailbox, "UTF-8");

	char *encoded = internet_address_to_string(mailbox, NULL, TRUE);
	g_object_unref(mailbox);
	return encoded;
}

void kf_compose_begin(GString *mbox, const char *from, const char *tags, const char *subject)
{
	start_gmime();

	g_autofree char *line = kf_pattern_replace("[\\r\\n]+", subject, " ");
	g_autofree char *encoded = g_mime_utils_header_encode_text(NULL, line, "UTF-8");
	g_string_append_printf(mbox,
			       "From %040d Mon Sep 17 00:00:00 2001\n"
			       "From: %s\n"
			       "Subject: %s%s\n"
			       "MIME-Version: 1.0\n"
			       "Content-Type: text/plain; charset=UTF-8\n",
			       0, from, tags, encoded);
}

void kf_compose_header(GString *mbox, const char *name, const char *value)
{
	if (!value || !*value)
		return;

	g_autofree char *line = kf_pattern_replace("[\\x01-\\x20\\x7f]+", value, " ");
	g_autofree char *folded = kf_pattern_replace("(?<=>,) ", line, "\n ");
	g_string_append_printf(mbox, "%s: %s\n", name, folded);
}

/* Other bytes than UTF-8 would not get through JSON, nor a CR through `git am`. */
void kf_compose_end(GString *mbox, const GString *content)
{
	bool is_plain = g_utf8_validate_len(content->str, content->len, NULL) &&
			!strchr(content->str, '\r');

	g_string_append_printf(mbox, "Content-Transfer-Encoding: %s\n\n%s",
			       is_plain ? "8bit" : "base64", is_plain ? content->str : "");
	for (size_t at = 0; !is_plain && at < content->len; at += BASE64_LINE) {
		g_autofree char *line = g_base64_encode((const guchar *)content->str + at,
							MIN(BASE64_LINE, content->len - at));

		g_string_append_printf(mbox, "%s\n", line);
	}
}

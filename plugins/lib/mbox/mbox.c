#include "lib/mbox/mbox.h"

#include <time.h>

static bool is_header(kf_span text)
{
	for (size_t i = 0; i < text.size; i++) {
		if (text.at[i] == ':')
			return i > 0;
		if (!g_ascii_isgraph(text.at[i]))
			break;
	}
	return false;
}

static bool has_clock_time(kf_span line)
{
	for (size_t i = 1; i + 1 < line.size; i++)
		if (line.at[i] == ':' && g_ascii_isdigit(line.at[i - 1]) &&
		    g_ascii_isdigit(line.at[i + 1]))
			return true;
	return false;
}

/* Not every mbox escapes a sentence that begins with "From", so it takes more than the word. */
bool kf_mbox_begins(kf_span text)
{
	return kf_span_starts(text, "From ") && has_clock_time(kf_span_take(&text)) &&
	       is_header(text);
}

static bool is_from_git(kf_span line)
{
	return kf_span_skip(&line, "From ") && kf_span_hex(&line).size >= 40 &&
	       kf_span_starts(line, " Mon Sep 17 00:00:00 2001");
}

kf_span kf_headers_take(kf_span *text)
{
	kf_span start = *text;

	while (is_header(*text)) {
		kf_span_take(text);
		while (kf_span_starts(*text, " ") || kf_span_starts(*text, "\t"))
			kf_span_take(text);
	}
	return kf_span_between(start, *text);
}

kf_mail kf_mbox_take(kf_span *text)
{
	kf_mail mail = { 0 };
	bool in_mbox = kf_mbox_begins(*text);

	if (in_mbox) {
		mail.from_git = is_from_git(kf_span_take(text));
		mail.is_escaped = !mail.from_git;
	}

	kf_span start = *text;
	mail.headers = kf_headers_take(text);
	if (!kf_span_peek(*text).size)
		kf_span_take(text);

	kf_span body = *text;
	/* In a lone mail, such a line is format-patch's output pasted in. */
	while (text->size && !(in_mbox && kf_mbox_begins(*text)))
		kf_span_take_raw(text);
	mail.body = kf_span_between(body, *text);
	mail.whole = kf_span_between(start, *text);
	return mail;
}

GBytes *kf_mbox_unescape(kf_span text)
{
	GString *plain = g_string_sized_new(text.size);

	while (text.size) {
		kf_span line = kf_span_take_raw(&text), rest = line;

		while (kf_span_skip(&rest, ">"))
			;
		if (kf_span_starts(rest, "From "))
			kf_span_skip(&line, ">");
		kf_span_append(plain, line);
	}
	return g_string_free_to_bytes(plain);
}

char *kf_headers_get(kf_span headers, const char *name)
{
	size_t length = strlen(name);

	while (headers.size) {
		kf_span line = kf_span_take(&headers);

		if (line.size <= length || line.at[length] != ':' ||
		    g_ascii_strncasecmp(line.at, name, length) != 0)
			continue;

		GString *value = g_string_new(NULL);
		kf_span_append(value, kf_span_trim(kf_span_from(line, length + 1)));
		while (headers.size && g_ascii_isspace(headers.at[0])) {
			g_string_append_c(value, ' ');
			kf_span_append(value, kf_span_trim(kf_span_take(&headers)));
		}
		return g_strstrip(g_string_free(value, FALSE));
	}
	return NULL;
}

gint64 kf_date_parse(const char *text)
{
	static const char *const formats[] = {
		"%a, %d %b %Y %T", "%d %b %Y %T",     "%a %b %d %T %Y", "%Y-%m-%d %T",
		"%Y-%m-%dT%T",     "%a, %d %b %Y %R", "%Y/%m/%d %R",    "%Y-%m-%d",
	};

	for (size_t i = 0; text && i < G_N_ELEMENTS(formats); i++) {
		struct tm time = { 0 };
		const char *zone = strptime(text, formats[i], &time);

		if (!zone)
			continue;
		if (*zone == '.')
			zone += strspn(zone, ".0123456789");
		strptime(zone, " %z", &time);

		long offset = time.tm_gmtoff;
		return timegm(&time) - offset;
	}
	return 0;
}

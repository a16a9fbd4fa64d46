/* Telling what a file holds by its first lines, and reading it. */
#include "ingest/sources/sources.h"
#include "lib/crash/pattern.h"
#include "lib/mail/mailbox.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_LINES_ABOVE 100

typedef enum {
	NOTHING,
	MAIL,
	RECORDS,
	UTF_16,
	JSON_DOCUMENT,
	UNKNOWN,
} format;

static const char *const remedies[] = {
	[UTF_16] = "it is UTF-16; save it as UTF-8",
	[JSON_DOCUMENT] =
		"it is one JSON document, not a record on each line; convert it with `jq -c '.[]? // .'`",
	[UNKNOWN] = "it is not an mbox, a mail or JSON Lines",
};

static const char mail_header[] =
	"(?i)^(?:from|to|cc|date|subject|message-id|in-reply-to|references|received|return-path|"
	"delivered-to|mime-version|reply-to|sender|(?:content|list|dkim|arc|authentication|x)-[\\w-]+):";

static format format_of(kf_span line)
{
	if (kf_span_starts(line, "\xff\xfe") || kf_span_starts(line, "\xfe\xff"))
		return UTF_16;
	if (kf_mailbox_is_separator(line) ||
	    kf_pattern_search(mail_header, line.at, line.size, NULL))
		return MAIL;
	if (kf_pattern_search("^\\s*+(?:\\[\\s*+(?:\\{|$)|\\{\\s*+$)", line.at, line.size, NULL))
		return JSON_DOCUMENT;
	if (kf_span_starts(kf_span_trim(line), "{"))
		return RECORDS;
	return kf_span_trim(line).size ? UNKNOWN : NOTHING;
}

/* Leaves STREAM at the start of the content. */
static format find_content(kf_stream *stream, unsigned *lines_above)
{
	format so_far = NOTHING;

	for (kf_span line; *lines_above < MOST_LINES_ABOVE && (line = kf_stream_line(stream)).size;
	     ++*lines_above) {
		size_t skipped = kf_span_skip(&line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
		format found = format_of(line);

		if (found != NOTHING && found != UNKNOWN) {
			kf_stream_unread(stream, skipped);
			return found;
		}
		so_far = MAX(so_far, found);
	}
	return so_far;
}

static void read_mails(intake *in, kf_stream *stream, const char *name)
{
	g_autoptr(GString) raw = g_string_new(NULL);

	for (unsigned number = 1; intake_goes_on(in) && kf_mailbox_next(stream, raw); number++)
		if (!add_raw_mail(in, (kf_span){ raw->str, raw->len }))
			intake_broken(in, "%s: mail %u %s", name, number,
				      raw->len ? "has no Message-ID or no From"
					       : "is empty or above 32 MiB");
}

static void read_records(intake *in, kf_stream *stream, const char *name, unsigned number)
{
	for (kf_span line; intake_goes_on(in) && (line = kf_stream_line(stream)).size;) {
		number++;
		line = kf_span_trim(line);
		if (!line.size)
			continue;

		gint64 digest = digest_of_bytes(line);
		if (intake_has_seen(in, digest))
			continue;
		if (read_dataset_line(in, line))
			intake_mark_seen(in, digest);
		else
			intake_broken(in, "%s: line %u is not a JSON object with a bug_id", name,
				      number);
	}
}

bool read_content(intake *in, kf_stream *stream, const char *name, GError **error)
{
	unsigned lines_above = 0;
	format found = find_content(stream, &lines_above);

	if (found == MAIL) {
		read_mails(in, stream, name);
	} else if (found == UNKNOWN && g_str_has_suffix(name, ".eml")) {
		intake_broken(in, "%s: it is not a mail", name);
	} else if (found == RECORDS) {
		read_records(in, stream, name, lines_above);
	} else if (found != NOTHING || kf_stream_error(stream)) {
		g_set_error(error, SOURCE_ERROR, 0, "%s: %s", name,
			    kf_stream_error(stream) ? kf_stream_error(stream) : remedies[found]);
		return false;
	}
	if (kf_stream_error(stream))
		intake_broken(in, "%s: %s, so its end is missing", name, kf_stream_error(stream));
	return true;
}

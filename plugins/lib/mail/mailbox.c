#include "lib/mail/mailbox.h"

#include "lib/crash/pattern.h"

/* Thunderbird writes nothing but "From ". */
static const char separator[] =
	"^From (?:\\S{1,320} +[A-Z][a-z]{2},? +\\w{1,3} +\\w{1,3} [ \\d]{1,7}:\\d\\d|\\r?\\n)";

bool kf_mailbox_is_separator(kf_span line)
{
	return kf_span_starts(line, "From ") &&
	       kf_pattern_search(separator, line.at, line.size, NULL);
}

/* It is format-patch's output pasted into a mail, unless the whole mbox is such output. */
static bool is_from_git(kf_span line)
{
	return kf_span_has(line, " Mon Sep 17 00:00:00 2001");
}

static kf_span unescaped(kf_span line)
{
	kf_span rest = line;

	while (kf_span_skip(&rest, ">"))
		;
	if (kf_span_starts(rest, "From "))
		kf_span_skip(&line, ">");
	return line;
}

bool kf_mailbox_next(kf_stream *stream, GString *mail)
{
	kf_span line = kf_stream_line(stream);
	bool in_mbox = kf_mailbox_is_separator(line);
	bool all_from_git = in_mbox && is_from_git(line);

	if (!line.size)
		return false;
	if (!in_mbox)
		kf_stream_unread(stream, 0);

	g_string_truncate(mail, 0);
	while ((line = kf_stream_line(stream)).size) {
		if (in_mbox && kf_mailbox_is_separator(line) &&
		    (all_from_git || !is_from_git(line))) {
			kf_stream_unread(stream, 0);
			break;
		}
		if (mail->len <= KF_LARGEST_MAIL)
			kf_span_append(mail, in_mbox ? unescaped(line) : line);
	}
	if (mail->len > KF_LARGEST_MAIL)
		g_string_truncate(mail, 0);
	return !kf_stream_error(stream);
}

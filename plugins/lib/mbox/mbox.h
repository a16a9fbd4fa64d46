/* The mails of a file, and their headers. Nothing here decodes MIME. */
#pragma once

#include "lib/mbox/span.h"

typedef struct {
	kf_span whole; /* without the mbox's "From " line */
	kf_span headers, body;
	bool from_git;   /* written by format-patch, and never sent */
	bool is_escaped; /* an mbox has put ">" before its lines that begin with "From " */
} kf_mail;

/* Whether TEXT begins with the line that begins a mail in an mbox. */
bool kf_mbox_begins(kf_span text);
/* Takes the first mail off an mbox, or off a file that is one mail. */
kf_mail kf_mbox_take(kf_span *text);
/* TEXT with one ">" less before each "From ", as mboxrd has it. */
GBytes *kf_mbox_unescape(kf_span text);

/* Takes the header lines off the front. There may be none. */
kf_span kf_headers_take(kf_span *text);
/* The first header of that name, unfolded, or NULL. */
char *kf_headers_get(kf_span headers, const char *name);

/* Seconds since 1970 from a mail's date or one of git's, or 0. */
gint64 kf_date_parse(const char *text);

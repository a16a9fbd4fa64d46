/* The mails of an mbox, one at a time. */
#pragma once

#include "lib/mail/stream.h"

/* Mailing lists take a few hundred KiB. */
#define KF_LARGEST_MAIL (32 << 20)

/* Whether LINE is the one that an mbox puts before each mail. */
bool kf_mailbox_is_separator(kf_span line);

/*
 * Replaces MAIL by the next one, as it was sent, or by "" if it is too large. Without a separator
 * at its start, the stream is one mail. Returns false at the end, and for a mail that an error cut.
 */
bool kf_mailbox_next(kf_stream *stream, GString *mail);

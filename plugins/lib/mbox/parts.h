/* The parts of a mail. Nothing here needs GMime. */
#pragma once

#include "lib/mbox/span.h"

typedef struct {
	GBytes *content; /* the bytes that the sender had, still in their charset */
	char *charset;   /* as iconv names it, or NULL */
} kf_mime_part;

GPtrArray *kf_mime_parts_new(void);
/* Takes over CONTENT. */
void kf_mime_parts_add(GPtrArray *parts, GBytes *content, const char *charset);

/* Whether the body below these headers is the mail's one part, as it stands. */
bool kf_mime_is_plain(kf_span headers);

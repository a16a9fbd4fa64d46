/* Undoing what mail does to text, with GMime. */
#pragma once

#include "lib/mbox/parts.h"

/* The parts (kf_mime_part) that may hold a message or a patch: no HTML, image or signature. */
GPtrArray *kf_decode_parts(kf_span mail);
/* An unfolded header's value, with RFC 2047's encoded words decoded. */
char *kf_decode_header(const char *value);
/* TEXT as UTF-8. If CHARSET is NULL or does not fit, TEXT is taken for UTF-8. */
char *kf_decode_text(kf_span text, const char *charset);

/*
 * Undoing what mail does to text. GMime would slow kflow's every start, so it lives in a helper
 * program, which starts only when a mail needs it.
 */
#pragma once

#include "base/error.h"
#include "lib/mbox/mbox.h"
#include "lib/mbox/parts.h"

typedef struct kf_mime kf_mime;

kf_mime *kf_mime_new(void);
void kf_mime_free(kf_mime *mime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_mime, kf_mime_free)

/* A header as UTF-8, or "" if there is none. */
char *kf_mime_header(kf_mime *mime, kf_span headers, const char *name, GError **error);

/* The parts (kf_mime_part) that may hold a message or a patch: no HTML, image or signature. */
GPtrArray *kf_mime_parts(kf_mime *mime, const kf_mail *mail, GError **error);

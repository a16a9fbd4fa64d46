/* What a user searches for: words, "phrases" and prefixes*. Any text is a valid search. */
#pragma once

#include "base/json.h"

typedef struct kf_terms kf_terms;

kf_terms *kf_terms_parse(const char *text);
void kf_terms_free(kf_terms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_terms, kf_terms_free)

/* The terms in FTS5's syntax, or "" if the text has no letter or digit. */
const char *kf_terms_query(const kf_terms *terms);
/* Where a span's row has them: {"field", "snippet", "match"}. */
json_t *kf_terms_locate(const kf_terms *terms, const json_t *span);

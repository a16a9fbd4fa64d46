/* The layers of a mail's text or a commit's message. All text is UTF-8 with LF line ends. */
#pragma once

#include "lib/mbox/span.h"

/* Appends the unified diffs in TEXT to DIFF, and all else to PROSE. Takes CRLF too. */
void kf_text_split(const char *text, GString *prose, GString *diff);
/* A list (words.h) of the files that a diff changes. */
char *kf_text_files(const char *diff);

/* TEXT with one space for each run of spaces and control characters, as a header's value has. */
char *kf_text_one_line(const char *text);

/* What the sender wrote: no quotes, "X wrote:" lines, signature or list footer. */
char *kf_text_own_words(const char *body);
/* Whether own words are only tags, greetings, thanks and approval. NAME is the sender's. */
bool kf_text_is_courtesy(const char *words, const char *name);
/* Whether own words only say that a patch was taken. */
bool kf_text_says_applied(const char *words);

/* A patch's commit message: what is above the "---" line, less a "From:" at its top. */
char *kf_text_description(const char *body);
/* The notes on what changed since earlier versions, or "". */
char *kf_text_changelog(const char *body);

/* Adds the syzbot ids that TEXT names outside quotes to a list (words.h). */
void kf_text_add_bugs(GString *list, const char *text);
/* The commit that a backport says it copies, or NULL. */
char *kf_text_upstream(const char *body);

/* A title's letters and digits in lower case, which survive rewrapping and a dropped full stop. */
char *kf_title_key(const char *title);
bool kf_same_title(const char *a, const char *b);

/* Reading a hunk, and the lines that it expects and leaves. */
#pragma once

#include "workspace/patch/diff.h"

/* A line of a file. Only a file's last may lack its newline, which is not part of TEXT. */
typedef struct {
	kf_span text;
	bool newline;
} kf_line;

/* Takes a hunk off TEXT.  */
bool kf_hunk_read(kf_span *text, kf_hunk *hunk, GError **error);

/* What to do with a CR at the end of a hunk's line. */
typedef enum {
	KF_CR_IS_CONTENT,
	KF_CR_DROP, /* the patch was saved with CRLF */
	KF_CR_KEEP, /* so it was, but the file has CRLF too */
} kf_cr_rule;

/* The hunk->count[SIDE] lines of that side. */
kf_line *kf_hunk_lines(const kf_hunk *hunk, kf_side side, kf_cr_rule rule);
/* NULL if there are more than KF_PATCH_LINE_LIMIT. */
GArray *kf_lines_split(kf_span content, GError **error);

static inline bool kf_line_equal(const kf_line *a, const kf_line *b)
{
	return a->newline == b->newline && kf_span_equal(a->text, b->text);
}

/* Blind to white space, so that it also finds a line that a mail client has damaged. */
guint32 kf_line_hash(const kf_line *line);
/* The start of TEXT in double quotes, with tabs and CRs made visible. */
char *kf_line_quote(kf_span text);

/* Finds the lines that an extended regular expression matches, as git does in a UTF-8 locale. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct kf_matcher kf_matcher;

typedef enum {
	KF_MATCH_NONE,
	KF_MATCH_FOUND,
	KF_MATCH_TOO_COSTLY,
} kf_match;

/* As in git, each line of EXPRESSION is an alternative. */
kf_matcher *kf_matcher_new(const char *expression, GError **error);
void kf_matcher_free(kf_matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_matcher, kf_matcher_free)

/* From then on (in g_get_monotonic_time()), every search is too costly. */
void kf_matcher_set_deadline(kf_matcher *matcher, gint64 deadline);

/*
 * Sets *LINE to the start of the first line that matches. TEXT is at the start of a line and END
 * at the end of one, before its newline. Threads may share a matcher.
 */
kf_match kf_matcher_find(const kf_matcher *matcher, const char *text, const char *end,
			 const char **line);

static inline const char *kf_line_start(const char *text, const char *at)
{
	const char *newline = memrchr(text, '\n', at - text);

	return newline ? newline + 1 : text;
}

static inline const char *kf_line_end(const char *at, const char *end)
{
	const char *newline = memchr(at, '\n', end - at);

	return newline ? newline : end;
}

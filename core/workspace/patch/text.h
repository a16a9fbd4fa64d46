/* What happens to a patch's text on its way to a file, and what stands around its diff. */
#pragma once

#include "workspace/patch/diff.h"

/* SAVED without UTF-16, a byte order mark, a terminal's colours or an inline signature. */
GBytes *kf_patch_text_clean(GBytes *saved, GError **error);

/* Says what TEXT is instead of a diff, and returns false. */
bool kf_patch_text_fail(kf_span text, GError **error);

/* The part of a diff's preamble that is meant for the commit message. */
kf_span kf_patch_text_message(kf_span preamble);
/* What follows a "-- >8 --" line, or the format-patch output pasted into TEXT, or all of it. */
kf_span kf_patch_text_below_scissors(kf_span text);
/* The id on a "base-commit:" line, or NULL. */
char *kf_patch_text_base_commit(kf_span text);
/* How many added and removed lines a diffstat above the diff counts, or 0. */
unsigned kf_patch_text_stat_count(kf_span preamble);

kf_span kf_skip_empty_lines(kf_span text);

/* The lines above a file's hunks, which name it. */
#pragma once

#include "workspace/patch/diff.h"

/* Whether TEXT begins with a "---" and a "+++" line. */
bool kf_header_has_names(kf_span text);

/* Each takes its lines off TEXT and fills in FILE. */
bool kf_header_read_git(kf_span *text, kf_file_diff *file, GError **error);
bool kf_header_read_plain(kf_span *text, kf_file_diff *file, GError **error);

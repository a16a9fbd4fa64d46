/* git's binary patches: a literal or a delta, deflated and written in base 85. */
#pragma once

#include "workspace/patch/diff.h"

/* Takes what follows a "GIT binary patch" line off TEXT. */
bool kf_binary_read(kf_span *text, kf_file_diff *file, GError **error);
GBytes *kf_binary_apply(const kf_binary *binary, kf_span old, GError **error);

/* Unpacks zlib or gzip data, and fails as soon as there are more than LIMIT bytes. */
GBytes *kf_inflate(kf_span packed, size_t limit, GError **error);

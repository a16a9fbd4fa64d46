/* Kernels, modules and disk images come plain, or packed with xz, gzip, bzip2 or zstd. */
#pragma once

#include "base/error.h"

bool kf_is_packed(const char *path);
/* Writes the plain content to the new file TO, with holes where it is zero. */
bool kf_unpack_file(const char *from, const char *to, guint64 limit, GError **error);
GBytes *kf_unpack_bytes(const char *from, guint64 limit, GError **error);

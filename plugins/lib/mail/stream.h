/* The lines of a file or download of any size, which may be packed with gzip, xz or zstd. */
#pragma once

#include <sys/types.h>

#include "lib/mbox/span.h"

/* A longer line is cut to this. */
#define KF_LONGEST_LINE (128 << 20)

typedef struct kf_stream kf_stream;

/* Lends the next bytes and returns how many: 0 at the end, or -1 after an error. */
typedef ssize_t kf_stream_source(void *data, const void **bytes);

kf_stream *kf_stream_new(kf_stream_source *source, void *data);
kf_stream *kf_stream_of_file(const char *path);
/* BYTES must outlive it. */
kf_stream *kf_stream_of_bytes(kf_span bytes);
void kf_stream_free(kf_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_stream, kf_stream_free)

/* The next line with its newline, which lasts until the next call. Empty at the end. */
kf_span kf_stream_line(kf_stream *stream);
/* Makes the next line the same one again, less its first SKIP bytes. */
void kf_stream_unread(kf_stream *stream, size_t skip);
/* Why the lines ended early, or NULL. */
const char *kf_stream_error(const kf_stream *stream);

/*
 * A sealed file is blocks of data, then a checksum for each. It is written once and never changed.
 * No byte is used before its block has been checked, so damage can only make a read fail.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define KF_BLOCK_SIZE 4096
#define KF_DRAFT_SUFFIX ".draft"

typedef struct {
	GBytes *bytes;
	const guint8 *data;
	guint64 size; /* of the data, with the zeros that fill its last block */
	guint64 seed;
	guint8 *checked; /* for each block */
} kf_sealed;

/* Takes BYTES. SEED ties them to their name, so that another file's are not taken for them. */
void kf_sealed_init(kf_sealed *file, GBytes *bytes, guint64 seed);
void kf_sealed_clear(kf_sealed *file);
/* NULL if the range is damaged or lies outside the data. Threads may share a file. */
const void *kf_sealed_read(const kf_sealed *file, guint64 offset, guint64 size);
guint64 kf_sealed_checksum(const void *block, guint64 seed, guint64 number);

/* A sealed file in the making. After a failure, writing does nothing and publishing fails. */
typedef struct kf_draft kf_draft;

kf_draft *kf_draft_new(const char *path, guint64 seed);
void kf_draft_write(kf_draft *draft, const void *data, size_t size);
bool kf_draft_has_failed(const kf_draft *draft);
bool kf_draft_publish(kf_draft *draft, GError **error);
/* Removes what was not published. */
void kf_draft_free(kf_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_draft, kf_draft_free)

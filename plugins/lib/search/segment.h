/*
 * A segment holds some blobs, which it numbers from 0, in two sealed files. NAME.content has their
 * bytes, each followed by a NUL. NAME.index has:
 *
 *	kf_segment_header
 *	kf_blob[blobs]
 *	guint32[blobs]		their numbers, sorted by id
 *	kf_trigram[trigrams]	sorted
 *	postings		for each trigram, the blobs that hold it
 *
 * Postings are the gaps between blobs' numbers, seven bits to a byte, or else a bitmap if that is
 * no longer. A blob is indexed as if a newline came before and after it.
 */
#pragma once

#include <kflow/plugin.h>

#include "lib/ere/clue.h"
#include "lib/search/sealed.h"

#define KF_RAW_ID_SIZE 20
#define KF_SEGMENT_NAME_SIZE 17
/* In place of its trigrams, for a blob that has too many. Every search has to read it. */
#define KF_OPAQUE (1U << 24)

typedef struct {
	guint32 blobs, trigrams;
} kf_segment_header;

typedef struct {
	guint8 id[KF_RAW_ID_SIZE];
	guint32 offset;
	guint64 size;
} kf_blob;

typedef struct {
	guint32 bytes;
	guint32 offset, size; /* of its postings, from the start of all */
} kf_trigram;

typedef struct {
	char name[KF_SEGMENT_NAME_SIZE];
	kf_sealed index, content;
	kf_segment_header counts;
	int damaged;   /* some read has failed */
	unsigned used; /* by how many files of the view that opened it */
} kf_segment;

/* A bitmap has a bit for each blob. */
static inline size_t kf_bitmap_words(unsigned blobs)
{
	return ((size_t)blobs + 63) / 64;
}

static inline void kf_bitmap_set(guint64 *bitmap, unsigned blob)
{
	bitmap[blob / 64] |= (guint64)1 << blob % 64;
}

static inline bool kf_bitmap_has(const guint64 *bitmap, unsigned blob)
{
	return bitmap[blob / 64] >> blob % 64 & 1;
}

/* Sets the bits that a list of gaps names. Returns false if one is not below BLOBS. */
bool kf_postings_decode(const guint8 *gaps, size_t size, unsigned blobs, guint64 *bitmap);
guint64 kf_segment_seed(const char *name);

/* Takes both files' bytes. A segment that is damaged from the start has no blobs. */
kf_segment *kf_segment_new(const char *name, GBytes *index, GBytes *content);
void kf_segment_free(kf_segment *segment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_segment, kf_segment_free)
/* Reads all of it, so that any damage is found. */
void kf_segment_check(kf_segment *segment);

bool kf_segment_find(kf_segment *segment, const guint8 *id, guint32 *blob);
/* False unless BLOB is intact and has that ID. Threads may share a segment for this. */
bool kf_segment_read(kf_segment *segment, unsigned blob, const guint8 *id, kflow_bytes *content);
/* A bitmap of the blobs that may fit CLUE. Damage only adds to them. */
guint64 *kf_segment_search(kf_segment *segment, const kf_clue *clue);

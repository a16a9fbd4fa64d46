#include "lib/search/segment.h"

#include <string.h>

/* Past this many, a search would spend more time on the index than it saves. */
#define MOST_LOOKUPS 20000

typedef struct {
	kf_segment *segment;
	size_t words;
	guint64 *postings; /* of the latest trigram */
	unsigned lookups;
} query;

guint64 kf_segment_seed(const char *name)
{
	return g_ascii_strtoull(name, NULL, 16);
}

static const void *read_part(kf_segment *segment, const kf_sealed *file, guint64 offset,
			     guint64 size)
{
	const void *data = kf_sealed_read(file, offset, size);

	if (!data)
		g_atomic_int_set(&segment->damaged, true);
	return data;
}

static guint64 blob_at(guint64 blob)
{
	return sizeof(kf_segment_header) + blob * sizeof(kf_blob);
}

static guint64 rank_at(const kf_segment *segment, guint64 rank)
{
	return blob_at(segment->counts.blobs) + rank * sizeof(guint32);
}

static guint64 trigram_at(const kf_segment *segment, guint64 trigram)
{
	return rank_at(segment, segment->counts.blobs) + trigram * sizeof(kf_trigram);
}

static guint64 postings_at(const kf_segment *segment, guint64 offset)
{
	return trigram_at(segment, segment->counts.trigrams) + offset;
}

kf_segment *kf_segment_new(const char *name, GBytes *index, GBytes *content)
{
	kf_segment *segment = g_new0(kf_segment, 1);

	g_strlcpy(segment->name, name, sizeof(segment->name));
	kf_sealed_init(&segment->index, index, kf_segment_seed(name));
	kf_sealed_init(&segment->content, content, ~kf_segment_seed(name));

	const kf_segment_header *header = kf_sealed_read(&segment->index, 0, sizeof(*header));
	if (header)
		segment->counts = *header;
	segment->damaged =
		!header || postings_at(segment, 0) > segment->index.size || !segment->content.size;
	if (segment->damaged)
		segment->counts = (kf_segment_header){ 0 };
	return segment;
}

void kf_segment_free(kf_segment *segment)
{
	if (!segment)
		return;
	kf_sealed_clear(&segment->index);
	kf_sealed_clear(&segment->content);
	g_free(segment);
}

void kf_segment_check(kf_segment *segment)
{
	read_part(segment, &segment->index, 0, segment->index.size);
	read_part(segment, &segment->content, 0, segment->content.size);
}

static const kf_blob *read_blob(kf_segment *segment, unsigned blob)
{
	if (blob >= segment->counts.blobs)
		return NULL;
	return read_part(segment, &segment->index, blob_at(blob), sizeof(kf_blob));
}

bool kf_segment_find(kf_segment *segment, const guint8 *id, guint32 *blob)
{
	for (size_t low = 0, high = segment->counts.blobs; low < high;) {
		size_t middle = (low + high) / 2;
		const guint32 *number = read_part(segment, &segment->index,
						  rank_at(segment, middle), sizeof(*number));
		const kf_blob *found = number ? read_blob(segment, *number) : NULL;

		if (!found)
			return false;

		int order = memcmp(found->id, id, KF_RAW_ID_SIZE);
		if (order == 0) {
			*blob = *number;
			return true;
		}
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

bool kf_segment_read(kf_segment *segment, unsigned blob, const guint8 *id, kflow_bytes *content)
{
	const kf_blob *found = read_blob(segment, blob);

	if (!found || memcmp(found->id, id, KF_RAW_ID_SIZE) != 0 ||
	    found->size >= segment->content.size)
		return false;
	content->data = read_part(segment, &segment->content, found->offset, found->size + 1);
	content->size = found->size;
	return content->data && !content->data[content->size];
}

bool kf_postings_decode(const guint8 *gaps, size_t size, unsigned blobs, guint64 *bitmap)
{
	guint64 next = 0;
	unsigned shift = 0;

	for (size_t i = 0; i < size && shift < 32; i++) {
		next += (guint64)(gaps[i] & 0x7f) << shift;
		if (gaps[i] & 0x80) {
			shift += 7;
			continue;
		}
		if (next >= blobs)
			return false;
		kf_bitmap_set(bitmap, next++);
		shift = 0;
	}
	return shift == 0;
}

static bool read_postings(query *q, const kf_trigram *trigram)
{
	kf_segment *segment = q->segment;
	const guint8 *postings = read_part(segment, &segment->index,
					   postings_at(segment, trigram->offset), trigram->size);

	if (postings && trigram->size == q->words * sizeof(guint64))
		return memcpy(q->postings, postings, trigram->size);
	return postings &&
	       kf_postings_decode(postings, trigram->size, segment->counts.blobs, q->postings);
}

/* Sets q->postings. Returns false if they cannot be known. */
static bool look_up(query *q, guint32 bytes)
{
	memset(q->postings, 0, q->words * sizeof(guint64));
	for (size_t low = 0, high = q->segment->counts.trigrams; low < high;) {
		size_t middle = (low + high) / 2;
		const kf_trigram *trigram =
			read_part(q->segment, &q->segment->index, trigram_at(q->segment, middle),
				  sizeof(*trigram));

		if (!trigram)
			return false;
		if (trigram->bytes == bytes)
			return read_postings(q, trigram);
		if (trigram->bytes < bytes)
			low = middle + 1;
		else
			high = middle;
	}
	return true;
}

static void narrow_by_text(query *q, const guint8 *text, guint64 *blobs)
{
	for (guint64 left = 1; left && text[0] && text[1] && text[2]; text++) {
		if (q->lookups++ >= MOST_LOOKUPS ||
		    !look_up(q, text[0] << 16 | text[1] << 8 | text[2]))
			return;
		left = 0;
		for (size_t i = 0; i < q->words; i++)
			left |= blobs[i] &= q->postings[i];
	}
}

static void narrow(query *q, const kf_clue *clue, guint64 *blobs);

static void narrow_by_any(query *q, const GPtrArray *clues, guint64 *blobs)
{
	size_t size = q->words * sizeof(guint64);
	g_autofree guint64 *any = g_malloc0(size), *one = g_malloc(size);

	for (unsigned i = 0; i < clues->len; i++) {
		memcpy(one, blobs, size);
		narrow(q, clues->pdata[i], one);
		for (size_t j = 0; j < q->words; j++)
			any[j] |= one[j];
	}
	memcpy(blobs, any, size);
}

/* Takes those out of BLOBS that do not fit CLUE. */
static void narrow(query *q, const kf_clue *clue, guint64 *blobs)
{
	if (clue->kind == KF_CLUE_TEXT)
		narrow_by_text(q, (const guint8 *)clue->text, blobs);
	else if (clue->kind == KF_CLUE_ANY)
		narrow_by_any(q, clue->parts, blobs);
	else
		for (unsigned i = 0; i < clue->parts->len; i++)
			narrow(q, clue->parts->pdata[i], blobs);
}

guint64 *kf_segment_search(kf_segment *segment, const kf_clue *clue)
{
	size_t words = MAX(kf_bitmap_words(segment->counts.blobs), 1);
	g_autofree guint64 *postings = g_new(guint64, words);
	guint64 *blobs = memset(g_new(guint64, words), 0xff, words * sizeof(guint64));
	query q = { segment, words, postings, 0 };

	narrow(&q, clue, blobs);

	bool known = look_up(&q, KF_OPAQUE);
	for (size_t i = 0; i < words; i++)
		blobs[i] |= known ? postings[i] : G_MAXUINT64;
	return blobs;
}

#include "workspace/diff/similarity.h"

#include "workspace/diff/diff.h"

#define LONGEST_PIECE 64
#define HASH_VALUES 107927

/* A file is cut after each newline, and longer lines into several pieces. */
typedef struct {
	uint32_t hash, bytes;
} piece;

struct kf_fingerprint {
	size_t size;
	GArray *pieces; /* sorted by hash */
};

static int compare_pieces(const void *a, const void *b)
{
	return (int)((const piece *)a)->hash - (int)((const piece *)b)->hash;
}

static void add_up_equal_pieces(GArray *array)
{
	piece *pieces = (piece *)array->data;
	size_t kept = 0;

	g_array_sort(array, compare_pieces);
	for (size_t i = 0; i < array->len; i++) {
		if (kept && pieces[kept - 1].hash == pieces[i].hash)
			pieces[kept - 1].bytes += pieces[i].bytes;
		else
			pieces[kept++] = pieces[i];
	}
	g_array_set_size(array, kept);
}

kf_fingerprint *kf_fingerprint_new(GBytes *content)
{
	kf_fingerprint *self = g_new(kf_fingerprint, 1);
	const uint8_t *data = g_bytes_get_data(content, &self->size);
	bool text = !kf_diff_is_binary(content);
	uint64_t state = 0;
	uint32_t bytes = 0;

	self->pieces = g_array_new(FALSE, FALSE, sizeof(piece));
	for (size_t i = 0; i < self->size; i++) {
		if (text && data[i] == '\r' && data[i + 1] == '\n')
			continue;
		state = (state << 7 | state >> 57) + ((uint64_t)data[i] << 32);
		if (++bytes < LONGEST_PIECE && data[i] != '\n')
			continue;

		piece next = { (uint32_t)((state >> 32) + state * 0x61) % HASH_VALUES, bytes };
		g_array_append_val(self->pieces, next);
		state = bytes = 0;
	}
	add_up_equal_pieces(self->pieces);
	return self;
}

void kf_fingerprint_free(kf_fingerprint *fingerprint)
{
	if (!fingerprint)
		return;
	g_array_unref(fingerprint->pieces);
	g_free(fingerprint);
}

int kf_fingerprint_score(const kf_fingerprint *a, const kf_fingerprint *b, int least)
{
	uint64_t smaller = MIN(a->size, b->size), larger = MAX(a->size, b->size);
	uint64_t shared = 0;

	if (!smaller || smaller * KF_SAME_SCORE < larger * least)
		return 0;
	for (size_t i = 0, j = 0; i < a->pieces->len && j < b->pieces->len;) {
		const piece *ours = &g_array_index(a->pieces, piece, i);
		const piece *theirs = &g_array_index(b->pieces, piece, j);

		if (ours->hash == theirs->hash)
			shared += MIN(ours->bytes, theirs->bytes);
		i += ours->hash <= theirs->hash;
		j += ours->hash >= theirs->hash;
	}
	return shared * KF_SAME_SCORE / larger;
}

#include <string.h>

#include "fuzz.h"
#include "lib/search/listing.h"

#define NAME "0"

/* With checksums that fit, or the readers would refuse all of it. */
static GBytes *seal(const uint8_t *data, size_t size, guint64 seed)
{
	size_t blocks = size / KF_BLOCK_SIZE + 1,
	       total = blocks * (KF_BLOCK_SIZE + sizeof(guint64));
	guint8 *file = memcpy(g_malloc0(total), data, size);
	guint64 *checksums = (void *)(file + blocks * KF_BLOCK_SIZE);

	for (size_t i = 0; i < blocks; i++)
		checksums[i] = kf_sealed_checksum(file + i * KF_BLOCK_SIZE, seed, i);
	return g_bytes_new_take(file, total);
}

static void read_as_segment(const uint8_t *data, size_t size)
{
	guint64 seed = kf_segment_seed(NAME);
	g_autoptr(kf_segment) segment =
		kf_segment_new(NAME, seal(data, size, seed), seal(data, size, ~seed));
	g_autoptr(kf_clue) clue = kf_clue_of_text("abcd");
	const guint8 id[KF_RAW_ID_SIZE] = { 0 };
	kflow_bytes content;
	guint32 blob;

	g_free(kf_segment_search(segment, clue));
	if (kf_segment_find(segment, id, &blob) && kf_segment_read(segment, blob, id, &content))
		g_assert_true(strlen(content.data) <= content.size);
}

static void read_as_listing(const uint8_t *data, size_t size)
{
	kf_listing listing = { 0 };

	kf_listing_init(&listing, NAME, seal(data, size, kf_listing_seed(NAME)));
	for (unsigned i = 0; i < listing.counts.entries; i++)
		g_assert_true(strlen(listing.paths + listing.entries[i].path) <= size);
	for (unsigned i = 0; i < listing.counts.segments; i++)
		g_assert_true(strlen(listing.segments[i]) < KF_SEGMENT_NAME_SIZE);
	kf_listing_clear(&listing);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_as_segment(data, size);
	read_as_listing(data, size);
	return 0;
}

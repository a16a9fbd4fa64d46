#include "lib/search/listing.h"

#include <string.h>

#include "lib/search/store.h"

guint64 kf_listing_seed(const char *tree)
{
	char start[KF_SEGMENT_NAME_SIZE];

	g_strlcpy(start, tree, sizeof(start));
	return kf_segment_seed(start);
}

/* A checksum shows that nothing has changed, not that the writer was sound. */
static bool is_in_bounds(const kf_listing *listing)
{
	const kf_listing_header *counts = &listing->counts;
	bool sound = counts->segments < KF_NO_SEGMENT / 2 &&
		     (!counts->paths_size || !listing->paths[counts->paths_size - 1]);

	for (unsigned i = 0; i < counts->segments; i++)
		sound &= !listing->segments[i][KF_SEGMENT_NAME_SIZE - 1];
	for (unsigned i = 0; i < counts->entries; i++)
		sound &= listing->entries[i].path < counts->paths_size &&
			 (listing->entries[i].segment < counts->segments ||
			  listing->entries[i].segment == KF_NO_SEGMENT);
	return sound;
}

static bool read_parts(kf_listing *listing)
{
	const kf_listing_header *header = kf_sealed_read(&listing->file, 0, sizeof(*header));

	if (!header)
		return false;

	guint64 segments_at = sizeof(*header) + (guint64)header->entries * sizeof(kf_listed);
	guint64 paths_at = segments_at + (guint64)header->segments * KF_SEGMENT_NAME_SIZE;
	const void *all = kf_sealed_read(&listing->file, 0, paths_at + header->paths_size);
	if (!all)
		return false;

	listing->counts = *header;
	listing->entries = all + sizeof(*header);
	listing->segments = all + segments_at;
	listing->paths = all + paths_at;
	return is_in_bounds(listing);
}

bool kf_listing_init(kf_listing *listing, const char *tree, GBytes *bytes)
{
	kf_sealed_init(&listing->file, bytes, kf_listing_seed(tree));
	if (read_parts(listing))
		return true;
	kf_listing_clear(listing);
	return false;
}

void kf_listing_clear(kf_listing *listing)
{
	kf_sealed_clear(&listing->file);
	*listing = (kf_listing){ 0 };
}

bool kf_listing_save(const kf_listing *listing, const char *folder, const char *tree,
		     GError **error)
{
	g_autofree char *path = kf_store_path(folder, tree, KF_LISTING_SUFFIX);
	g_autoptr(kf_draft) draft = kf_draft_new(path, kf_listing_seed(tree));
	const kf_listing_header *counts = &listing->counts;

	kf_draft_write(draft, counts, sizeof(*counts));
	kf_draft_write(draft, listing->entries, counts->entries * sizeof(kf_listed));
	kf_draft_write(draft, listing->segments, counts->segments * sizeof(*listing->segments));
	kf_draft_write(draft, listing->paths, counts->paths_size);
	return kf_draft_publish(draft, error);
}

static unsigned bisect(const void *list, unsigned count, kf_path_getter *get, const char *start,
		       int least_order)
{
	size_t length = strlen(start);
	unsigned low = 0;

	for (unsigned high = count; low < high;) {
		unsigned middle = low + (high - low) / 2;

		if (strncmp(get(list, middle), start, length) < least_order)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

unsigned kf_paths_first(const void *list, unsigned count, kf_path_getter *get, const char *start)
{
	return bisect(list, count, get, start, 0);
}

unsigned kf_paths_end(const void *list, unsigned count, kf_path_getter *get, const char *start)
{
	return bisect(list, count, get, start, 1);
}

/* Bounds the store. All that it removes can be made again. */
#include <string.h>

#include "lib/search/store.h"
#include "lib/search/upkeep.h"

#define MOST_LISTINGS 32
#define LISTING_BYTES ((guint64)48 << 20)
#define SEGMENT_BYTES ((guint64)4 << 30)
/* Many commits' small segments must not push out the large ones of another repository. */
#define MOST_IDLE_SMALL_SEGMENTS 24
#define IDLE_SMALL_SEGMENT ((guint64)16 << 20)
#define LONGEST_REST (30 * G_TIME_SPAN_DAY)

static bool is_forgotten(const kf_stored *file)
{
	return g_get_real_time() - file->used > LONGEST_REST;
}

static bool lacks_index(const char *folder, const char *content)
{
	g_autofree char *name = g_strndup(content, strlen(content) - strlen(KF_CONTENT_SUFFIX));
	g_autofree char *index = kf_store_path(folder, name, KF_INDEX_SUFFIX);

	return !g_file_test(index, G_FILE_TEST_EXISTS);
}

static bool is_leftover(const char *folder, const char *name)
{
	if (g_str_has_suffix(name, KF_CONTENT_SUFFIX))
		return lacks_index(folder, name);
	return g_str_has_suffix(name, KF_DRAFT_SUFFIX);
}

static void remove_leftovers(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (is_leftover(folder, name))
			kf_store_remove(folder, name, "");
}

static void trim_listings(const kf_view *view)
{
	g_autoptr(GPtrArray) listings = kf_store_list(view->folder, KF_LISTING_SUFFIX);
	guint64 total = 0;

	for (unsigned i = 0; i < listings->len; i++) {
		const kf_stored *file = listings->pdata[i];

		total += file->size;
		if ((i >= MOST_LISTINGS || total > LISTING_BYTES || is_forgotten(file)) &&
		    strcmp(file->name, view->tree) != 0)
			kf_store_remove(view->folder, file->name, KF_LISTING_SUFFIX);
	}
}

static const kf_segment *find_segment(const kf_view *view, const char *name)
{
	for (unsigned i = 0; i < view->segments->len; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		if (segment && strcmp(segment->name, name) == 0)
			return segment;
	}
	return NULL;
}

static guint64 size_of(const kf_segment *segment)
{
	return segment->index.size + segment->content.size;
}

/* Keeps those that the view uses, and of the rest the most recently used that fit. */
static void trim_idle_segments(const kf_view *view, guint64 total)
{
	g_autoptr(GPtrArray) stored = kf_store_list(view->folder, KF_INDEX_SUFFIX);
	unsigned small = 0;

	for (unsigned i = 0; i < stored->len; i++) {
		const kf_stored *file = stored->pdata[i];
		const kf_segment *segment = find_segment(view, file->name);

		if (!segment || segment->used)
			continue;

		bool too_many =
			size_of(segment) < IDLE_SMALL_SEGMENT && ++small > MOST_IDLE_SMALL_SEGMENTS;
		if (too_many || total + size_of(segment) > SEGMENT_BYTES || is_forgotten(file))
			kf_store_remove_segment(view->folder, file->name);
		else
			total += size_of(segment);
	}
}

/* Past the limit, those go that are mostly stale. The rest of their blobs is indexed anew. */
static guint64 trim_used_segments(const kf_view *view)
{
	guint64 total = 0;

	for (unsigned i = 0; i < view->segments->len; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		total += segment && segment->used ? size_of(segment) : 0;
	}
	for (unsigned i = 0; i < view->segments->len && total > SEGMENT_BYTES; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		if (segment && segment->used && segment->used < segment->counts.blobs / 2) {
			kf_store_remove_segment(view->folder, segment->name);
			total -= size_of(segment);
		}
	}
	return total;
}

void kf_trim(const kf_view *view)
{
	remove_leftovers(view->folder);
	trim_listings(view);
	trim_idle_segments(view, trim_used_segments(view));
}

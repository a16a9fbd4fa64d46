#include "lib/search/upkeep.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/search/store.h"

/* An agent's edits change from call to call. So few are cheaper to read each time than to store. */
#define FEW_EDITS 16
#define LITTLE_EFFORT 2000
#define BRIEF_BYTES ((guint64)64 << 20)
/* Each commit adds a small segment. Past so many, a tree's share of them is merged into one. */
#define SMALL_SEGMENT ((guint64)128 << 20)
#define MOST_SMALL_SEGMENTS 6
#define WAIT_MICROSECONDS 20000

typedef struct {
	unsigned files;
	guint64 bytes;
} allowance;

static void unlock(int *lock)
{
	if (*lock >= 0)
		close(*lock);
}
#define auto_unlock __attribute__((cleanup(unlock)))

static int least_used_first(const void *a, const void *b)
{
	return (int)(*(kf_segment *const *)a)->used - (int)(*(kf_segment *const *)b)->used;
}

static GPtrArray *small_segments(const kf_view *view)
{
	GPtrArray *small = g_ptr_array_new();

	for (unsigned i = 0; i < view->segments->len; i++) {
		kf_segment *segment = view->segments->pdata[i];

		if (segment && segment->used && segment->content.size < SMALL_SEGMENT)
			g_ptr_array_add(small, segment);
	}
	g_ptr_array_sort(small, least_used_first);
	return small;
}

/* The segments to replace, of which the view uses no more than MOST_FILES in all. */
static GPtrArray *choose_merged(const kf_view *view, unsigned most_files)
{
	GPtrArray *small = small_segments(view);
	unsigned count = 0;

	for (unsigned files = 0; small->len > MOST_SMALL_SEGMENTS && count < small->len; count++) {
		files += ((kf_segment *)small->pdata[count])->used;
		if (files > most_files)
			break;
	}
	g_ptr_array_set_size(small, count > 1 ? count : 0);
	return small;
}

static guint id_hash(const void *id)
{
	guint hash;

	memcpy(&hash, id, sizeof(hash));
	return hash;
}

static gboolean id_equal(const void *a, const void *b)
{
	return memcmp(a, b, KF_RAW_ID_SIZE) == 0;
}

/* One file for each blob that is loose or in one of MERGED. */
static GArray *choose_files(const kf_view *view, GPtrArray *merged, unsigned most)
{
	g_autoptr(GHashTable) blobs = g_hash_table_new(id_hash, id_equal);
	GArray *places = g_array_new(FALSE, FALSE, sizeof(guint32));

	for (guint32 at = 0; at < view->count && places->len < most; at++) {
		const kf_listed *entry = kf_view_entry(view, at);
		const kf_segment *segment = kf_view_segment(view, entry);

		if (S_ISREG(entry->mode) && (!segment || g_ptr_array_find(merged, segment, NULL)) &&
		    g_hash_table_add(blobs, (void *)entry->id))
			g_array_append_val(places, at);
	}
	return places;
}

static bool reopen(kf_view **view)
{
	kf_view *next = kf_view_open((*view)->call, (*view)->side, G_MAXUINT);

	if (!next)
		return false;
	kf_view_free(*view);
	*view = next;
	return true;
}

/* Merging leaves behind the blobs that this tree has no use for. */
static bool extend(kf_view **view, allowance allowed, GError **error)
{
	const kf_view *old = *view;
	g_autoptr(GPtrArray) merged =
		choose_merged(old, allowed.files - MIN(allowed.files, old->loose));
	g_autoptr(GArray) places = choose_files(old, merged, allowed.files);

	if (!places->len)
		return true;
	kf_trim(old);
	if (!kf_index_files(old, places, allowed.bytes, error))
		return false;
	for (unsigned i = 0; i < merged->len; i++)
		kf_store_remove_segment(old->folder, ((kf_segment *)merged->pdata[i])->name);
	return reopen(view);
}

static bool wants_files(const kf_view *view)
{
	return view->loose > (view->overlaid ? FEW_EDITS : 0);
}

static bool wants_listing(const kf_view *view)
{
	if (view->overlaid && !view->is_listed)
		return view->effort > LITTLE_EFFORT;
	return view->effort;
}

static bool save_and_trim(const kf_view *view, GError **error)
{
	bool saved = !wants_listing(view) || kf_view_save(view, error);

	kf_trim(view);
	return saved;
}

/* The background sees only the commit, so a large patch is indexed here, a part at a time. */
static bool is_brief_work(const kf_view *view)
{
	return view->loose <= KF_FEW_FILES || (view->overlaid && view->loose < view->files / 2);
}

bool kf_upkeep_is_far_behind(const kf_view *view)
{
	return !is_brief_work(view) && !kf_store_failed_lately(view->folder);
}

bool kf_upkeep_briefly(kf_view **view)
{
	if (!wants_files(*view) && !wants_listing(*view))
		return false;

	auto_unlock int lock = kf_store_try_lock((*view)->folder);
	if (lock < 0)
		return false;
	if (wants_files(*view) && is_brief_work(*view) &&
	    !(reopen(view) && extend(view, (allowance){ KF_FEW_FILES, BRIEF_BYTES }, NULL)))
		return false;
	if (!save_and_trim(*view, NULL) || kf_store_failed_lately((*view)->folder))
		return false;

	g_autoptr(GPtrArray) small = small_segments(*view);
	return wants_files(*view) || small->len > 2 * MOST_SMALL_SEGMENTS;
}

static int wait_for_lock(kflow_call *call, const char *folder)
{
	for (bool said = false; !kflow_cancelled(call); said = true) {
		int lock = kf_store_try_lock(folder);

		if (lock >= 0)
			return lock;
		if (errno != EWOULDBLOCK) {
			kflow_fail(call, "cannot use %s: %s", folder, g_strerror(errno));
			break;
		}
		if (!said)
			kflow_progress(call, "waiting for another process that writes the index");
		g_usleep(WAIT_MICROSECONDS);
	}
	return -1;
}

/* Freeing the view removes the segments that are damaged. */
static bool check_segments(kflow_call *call, kflow_side side)
{
	g_autoptr(kf_view) view = kf_view_open(call, side, G_MAXUINT);

	for (unsigned i = 0; view && i < view->segments->len; i++) {
		kf_segment *segment = view->segments->pdata[i];

		if (segment && segment->used)
			kf_segment_check(segment);
	}
	return view;
}

kf_view *kf_upkeep_all(kflow_call *call, kflow_side side, unsigned *added)
{
	g_autofree char *folder = kf_store_folder(kflow_cache_folder(call));
	auto_unlock int lock = folder ? wait_for_lock(call, folder) : -1;
	g_autoptr(GError) error = NULL;

	if (lock < 0 || !check_segments(call, side))
		return NULL;

	g_autoptr(kf_view) view = kf_view_open(call, side, G_MAXUINT);
	if (!view)
		return NULL;
	*added = view->loose;

	bool done = extend(&view, (allowance){ G_MAXUINT, G_MAXUINT64 }, &error) &&
		    save_and_trim(view, &error);
	if (!kflow_cancelled(call))
		kf_store_note_outcome(folder, done);
	if (error)
		kflow_fail(call, "%s; make room, or move kflow's cache with XDG_CACHE_HOME",
			   error->message);
	return done ? g_steal_pointer(&view) : NULL;
}

/* Making a view. Only the folders that differ from the listing's are walked. */
#include <string.h>

#include "lib/search/store.h"
#include "lib/search/view.h"

typedef struct {
	kf_view *view;
	unsigned most_loose;
	GString *path;
} walk;

static bool open_listing(kf_view *view, const char *tree)
{
	GBytes *bytes = kf_store_map(view->folder, tree, KF_LISTING_SUFFIX);

	if (!bytes)
		return false;

	bool exists = g_bytes_get_size(bytes);
	if (kf_listing_init(&view->listing, tree, bytes)) {
		kf_store_mark_used(view->folder, tree, KF_LISTING_SUFFIX);
		return true;
	}
	if (exists)
		kf_store_remove(view->folder, tree, KF_LISTING_SUFFIX);
	return false;
}

/* Any listing gives the right view. One of a like tree gives it sooner. */
static void choose_listing(kf_view *view, const char *committed)
{
	view->is_listed = open_listing(view, view->tree);
	if (view->is_listed || open_listing(view, committed))
		return;

	g_autoptr(GPtrArray) stored = kf_store_list(view->folder, KF_LISTING_SUFFIX);
	if (stored->len)
		open_listing(view, ((kf_stored *)stored->pdata[0])->name);
}

static kf_segment *open_segment(const char *folder, const char *name)
{
	g_autoptr(GBytes) index = kf_store_map(folder, name, KF_INDEX_SUFFIX);
	g_autoptr(GBytes) content = kf_store_map(folder, name, KF_CONTENT_SUFFIX);

	if (!index || !content)
		return NULL;
	return kf_segment_new(name, g_steal_pointer(&index), g_steal_pointer(&content));
}

/* The listing's segments keep their numbers. */
static void open_segments(kf_view *view)
{
	g_autoptr(GPtrArray) stored = kf_store_list(view->folder, KF_INDEX_SUFFIX);
	const kf_listing *listing = &view->listing;

	g_ptr_array_set_size(view->segments, listing->counts.segments);
	for (unsigned i = 0; i < stored->len && view->segments->len < KF_NO_SEGMENT; i++) {
		const char *name = ((kf_stored *)stored->pdata[i])->name;
		kf_segment *segment = open_segment(view->folder, name);
		unsigned number = 0;

		while (number < listing->counts.segments &&
		       strcmp(listing->segments[number], name) != 0)
			number++;
		if (number < listing->counts.segments)
			view->segments->pdata[number] = segment;
		else
			g_ptr_array_add(view->segments, segment);
	}
}

static bool find_blob(const kf_view *view, kf_listed *entry)
{
	for (entry->segment = 0; entry->segment < view->segments->len; entry->segment++) {
		kf_segment *segment = view->segments->pdata[entry->segment];

		if (segment && kf_segment_find(segment, entry->id, &entry->blob))
			return true;
	}
	entry->segment = KF_NO_SEGMENT;
	return false;
}

static inline void append(kf_view *view, unsigned number, const kf_listed *entry)
{
	kf_segment *segment = kf_view_segment(view, entry);

	if (view->count == view->room) {
		view->room = MAX(view->room * 2, view->listing.counts.entries + 1024);
		view->order = g_renew(guint32, view->order, view->room);
	}
	view->order[view->count++] = number;
	if (!S_ISREG(entry->mode))
		return;
	view->files++;
	if (segment)
		segment->used++;
	else
		view->loose++;
}

static void add_new(kf_view *view, kf_listed entry, const char *path)
{
	entry.path = view->added_paths->len;
	g_string_append_len(view->added_paths, path, strlen(path) + 1);
	append(view, view->listing.counts.entries + view->added->len, &entry);
	g_array_append_val(view->added, entry);
}

/* A listed file whose segment is gone, or that had none, may be in another by now. */
static void add_homeless(kf_view *view, unsigned number)
{
	const kf_listed *listed = &view->listing.entries[number];
	kf_listed moved = *listed;

	if (!find_blob(view, &moved) && listed->segment == KF_NO_SEGMENT) {
		append(view, number, listed);
		return;
	}
	add_new(view, moved, view->listing.paths + listed->path);
	view->effort++;
}

static void add_listed(const walk *w, unsigned first, unsigned end)
{
	kf_view *view = w->view;

	for (unsigned number = first; number < end && view->loose <= w->most_loose; number++) {
		const kf_listed *entry = &view->listing.entries[number];
		const kf_segment *segment = kf_view_segment(view, entry);

		if (!S_ISREG(entry->mode) || (segment && entry->blob < segment->counts.blobs))
			append(view, number, entry);
		else
			add_homeless(view, number);
	}
}

static const char *listed_path(const void *list, unsigned number)
{
	const kf_listing *listing = list;

	return listing->paths + listing->entries[number].path;
}

/* If the listing has the same file or folder, adds that and all that lies in it. */
static bool add_if_listed(const walk *w, const kf_listed *entry, const char *path)
{
	const kf_listing *listing = &w->view->listing;
	unsigned count = listing->counts.entries;
	unsigned first = kf_paths_first(listing, count, listed_path, path);

	if (first == count || listing->entries[first].mode != entry->mode ||
	    memcmp(listing->entries[first].id, entry->id, KF_RAW_ID_SIZE) != 0 ||
	    strcmp(listed_path(listing, first), path) != 0)
		return false;
	add_listed(w, first,
		   S_ISDIR(entry->mode) ? kf_paths_end(listing, count, listed_path, path)
					: first + 1);
	return true;
}

static kf_listed entry_of(const kflow_entry *found)
{
	kf_listed entry = { .segment = KF_NO_SEGMENT, .mode = found->mode };

	for (size_t i = 0; *found->id && i < KF_RAW_ID_SIZE; i++)
		entry.id[i] = g_ascii_xdigit_value(found->id[2 * i]) << 4 |
			      g_ascii_xdigit_value(found->id[2 * i + 1]);
	return entry;
}

static kflow_walk_step visit(const kflow_entry *found, void *data)
{
	walk *w = data;
	bool is_folder = found->mode == KFLOW_MODE_FOLDER;

	if (w->view->loose > w->most_loose)
		return KFLOW_WALK_STOP;
	if (!is_folder && !S_ISREG(found->mode))
		return KFLOW_WALK_ON;
	w->view->effort++;
	g_string_append(g_string_assign(w->path, found->path), is_folder ? "/" : "");

	kf_listed entry = entry_of(found);
	if (*found->id && add_if_listed(w, &entry, w->path->str))
		return is_folder ? KFLOW_WALK_SKIP : KFLOW_WALK_ON;
	if (!is_folder)
		find_blob(w->view, &entry);
	add_new(w->view, entry, w->path->str);
	return KFLOW_WALK_ON;
}

kf_view *kf_view_open(kflow_call *call, kflow_side side, unsigned most_loose)
{
	g_autoptr(kf_view) view = g_new0(kf_view, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	walk w = { view, most_loose, path };
	const char *committed = NULL;

	view->call = call;
	view->side = side;
	view->segments = g_ptr_array_new_with_free_func((GDestroyNotify)kf_segment_free);
	view->added = g_array_new(FALSE, FALSE, sizeof(kf_listed));
	view->added_paths = g_string_new(NULL);
	view->folder = kf_store_folder(kflow_cache_folder(call));
	view->tree = view->folder ? kflow_side_id(call, side, &committed) : NULL;
	if (!view->tree)
		return NULL;

	view->overlaid = strcmp(view->tree, committed) != 0;
	choose_listing(view, committed);
	open_segments(view);
	kf_store_unmap_idle();
	if (view->is_listed)
		add_listed(&w, 0, view->listing.counts.entries);
	else if (!kflow_walk(call, side, "", visit, &w))
		return NULL;
	return g_steal_pointer(&view);
}

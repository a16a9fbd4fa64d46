#include "lib/search/view.h"

#include <string.h>

#include "lib/search/store.h"

void kf_view_free(kf_view *view)
{
	for (unsigned i = 0; i < view->segments->len; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		if (segment && segment->damaged)
			kf_store_remove_segment(view->folder, segment->name);
		else if (segment && segment->used)
			kf_store_mark_used(view->folder, segment->name, KF_INDEX_SUFFIX);
	}
	g_ptr_array_unref(view->segments);
	kf_listing_clear(&view->listing);
	g_array_unref(view->added);
	g_string_free(view->added_paths, TRUE);
	g_free(view->order);
	g_free(view->folder);
	g_free(view);
}

/* Adds the names of the segments in use to NAMES. Returns the number that each has there. */
static guint16 *renumber_segments(const kf_view *view, GArray *names)
{
	guint16 *numbers = g_new(guint16, view->segments->len);

	for (unsigned i = 0; i < view->segments->len; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		numbers[i] = segment && segment->used ? names->len : KF_NO_SEGMENT;
		if (numbers[i] != KF_NO_SEGMENT)
			g_array_append_vals(names, segment->name, 1);
	}
	return numbers;
}

bool kf_view_save(const kf_view *view, GError **error)
{
	g_autoptr(GArray) names = g_array_new(FALSE, FALSE, KF_SEGMENT_NAME_SIZE);
	g_autofree guint16 *numbers = renumber_segments(view, names);
	g_autofree kf_listed *entries = g_new(kf_listed, view->count);
	g_autoptr(GString) paths = g_string_new(NULL);

	for (unsigned at = 0; at < view->count; at++) {
		const char *path = kf_view_path(view, at);

		entries[at] = *kf_view_entry(view, at);
		entries[at].path = paths->len;
		if (entries[at].segment != KF_NO_SEGMENT)
			entries[at].segment = numbers[entries[at].segment];
		g_string_append_len(paths, path, strlen(path) + 1);
	}

	const kf_listing listing = {
		.counts = { view->count, names->len, paths->len },
		.entries = entries,
		.segments = (const void *)names->data,
		.paths = paths->str,
	};
	return kf_listing_save(&listing, view->folder, view->tree, error);
}

static const char *path_at(const void *view, unsigned at)
{
	return kf_view_path(view, at);
}

void kf_view_range(const kf_view *view, const char *start, unsigned *first, unsigned *end)
{
	*first = kf_paths_first(view, view->count, path_at, start);
	*end = kf_paths_end(view, view->count, path_at, start);
}

void kf_id_format(const guint8 *id, char hex[KF_HEX_ID_SIZE])
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < KF_RAW_ID_SIZE; i++) {
		*hex++ = digits[id[i] >> 4];
		*hex++ = digits[id[i] & 15];
	}
	*hex = '\0';
}

bool kf_view_read(const kf_view *view, unsigned at, kf_content *content)
{
	const kf_listed *entry = kf_view_entry(view, at);
	kf_segment *segment = kf_view_segment(view, entry);
	char id[KF_HEX_ID_SIZE];

	*content = (kf_content){ .lender = view->call };
	if (segment && kf_segment_read(segment, entry->blob, entry->id, &content->bytes))
		return true;
	kf_id_format(entry->id, id);
	content->loan = kflow_read_id(view->call, id);
	if (content->loan)
		content->bytes = *content->loan;
	return content->loan;
}

void kf_content_clear(kf_content *content)
{
	if (content->loan)
		kflow_release(content->lender, content->loan);
}

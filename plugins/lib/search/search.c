#include "lib/search/search.h"

#include <string.h>

#include "lib/search/upkeep.h"
#include "lib/tree/ordered.h"

struct kf_index {
	kf_view *view;
	bool is_behind;
};

typedef struct {
	const kf_view *view;
	const char *const *words;
	const GArray *candidates; /* places in the view */
	const kf_scanner *scanner;
	void *data;
} scan;

kf_index *kf_index_open(kflow_call *call, kflow_side side)
{
	kf_index index = { .view = kf_view_open(call, side, G_MAXUINT) };

	if (index.view && kf_upkeep_is_far_behind(index.view) &&
	    kflow_call_for_batch(call, KF_INDEX_TOOL, side)) {
		kf_view_free(index.view);
		index.view = kf_view_open(call, side, G_MAXUINT);
	}
	if (!index.view)
		return NULL;
	index.is_behind = kf_upkeep_briefly(&index.view);
	return g_memdup2(&index, sizeof(index));
}

/* Only now, so that the builder takes no processor from the search. */
void kf_index_close(kf_index *index)
{
	if (index->is_behind && !kflow_cancelled(index->view->call))
		kflow_call_in_background(index->view->call, KF_INDEX_TOOL, index->view->side);
	kf_view_free(index->view);
	g_free(index);
}

static kf_clue *clue_of(const kf_search *search)
{
	g_autoptr(GPtrArray) alternatives =
		search->expression ? kf_ere_parse_lines(search->expression, NULL) : NULL;
	kf_clue *all = kf_clue_new(KF_CLUE_ALL);

	if (alternatives)
		g_ptr_array_add(all->parts, kf_clue_of(alternatives));
	if (!search->words)
		return all;

	kf_clue *any = kf_clue_new(KF_CLUE_ANY);
	for (const char *const *word = search->words; *word; word++)
		g_ptr_array_add(any->parts, kf_clue_of_text(*word));
	g_ptr_array_add(all->parts, any);
	return all;
}

/* BITMAPS has the answer of each segment that has been asked. */
static bool may_fit(const kf_view *view, const kf_listed *entry, const kf_clue *clue,
		    GPtrArray *bitmaps)
{
	kf_segment *segment = kf_view_segment(view, entry);

	if (!segment)
		return true;
	if (!bitmaps->pdata[entry->segment])
		bitmaps->pdata[entry->segment] = kf_segment_search(segment, clue);
	return kf_bitmap_has(bitmaps->pdata[entry->segment], entry->blob);
}

static bool is_wanted(const kf_view *view, unsigned at, const kf_search *search, void *data)
{
	return !search->wanted || search->wanted(kf_view_path(view, at), data);
}

static GArray *find_candidates(const kf_view *view, const kf_search *search, void *data)
{
	g_autoptr(kf_clue) clue = clue_of(search);
	g_autoptr(GPtrArray) bitmaps = g_ptr_array_new_with_free_func(g_free);
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(guint32));
	unsigned first, end;

	g_ptr_array_set_size(bitmaps, view->segments->len);
	kf_view_range(view, search->path_start ? search->path_start : "", &first, &end);
	for (guint32 at = first; at < end; at++) {
		const kf_listed *entry = kf_view_entry(view, at);

		if (S_ISREG(entry->mode) && may_fit(view, entry, clue, bitmaps) &&
		    is_wanted(view, at, search, data))
			g_array_append_val(candidates, at);
	}
	return candidates;
}

static kf_file *file_at(const kf_view *view, unsigned at)
{
	const kf_listed *entry = kf_view_entry(view, at);
	char id[KF_HEX_ID_SIZE];

	kf_id_format(entry->id, id);
	return kf_file_new(&(kflow_entry){ kf_view_path(view, at), id, entry->mode });
}

static bool holds_any(const kflow_bytes *content, const char *const *words)
{
	for (; *words; words++)
		if (memmem(content->data, content->size, *words, strlen(*words)))
			return true;
	return false;
}

static bool study_candidate(unsigned item, void **finding, void *data)
{
	const scan *s = data;
	unsigned at = g_array_index(s->candidates, guint32, item);
	g_auto(kf_content) content = { 0 };

	if (!kf_view_read(s->view, at, &content))
		return false;
	if (s->words && !holds_any(&content.bytes, s->words))
		return true;

	g_autofree kf_file *file = file_at(s->view, at);
	*finding = s->scanner->study(file, &content.bytes, s->data);
	return true;
}

static bool take_finding(unsigned item, void *finding, void *data)
{
	const scan *s = data;
	g_autofree kf_file *file = file_at(s->view, g_array_index(s->candidates, guint32, item));

	return s->scanner->take(file, finding, s->data);
}

bool kf_index_scan(const kf_index *index, const kf_search *search, const kf_scanner *scanner,
		   void *data)
{
	g_autoptr(GArray) candidates = find_candidates(index->view, search, data);
	const kf_ordered_work work = { study_candidate, take_finding, scanner->free_finding };
	scan s = { index->view, search->words, candidates, scanner, data };

	return kf_work_in_order(index->view->call, candidates->len, &work, &s);
}

bool kf_index_has_path(const kf_index *index, const kf_search *search, void *data)
{
	const kf_view *view = index->view;
	unsigned first, end;

	kf_view_range(view, search->path_start ? search->path_start : "", &first, &end);
	for (unsigned at = first; at < end; at++)
		if (S_ISREG(kf_view_entry(view, at)->mode) && is_wanted(view, at, search, data))
			return true;
	return false;
}

bool kf_index_read(const kf_index *index, const char *path, char **text)
{
	g_auto(kf_content) content = { 0 };
	unsigned first, end;

	*text = NULL;
	kf_view_range(index->view, path, &first, &end);
	if (first >= end || strcmp(kf_view_path(index->view, first), path) != 0)
		return true;
	if (!kf_view_read(index->view, first, &content))
		return false;
	*text = g_strdup(content.bytes.data);
	return true;
}

bool kf_search_scan(kflow_call *call, const kf_search *search, const kf_scanner *scanner,
		    void *data)
{
	g_autoptr(kf_index) index = kf_index_open(call, search->side);

	return index && kf_index_scan(index, search, scanner, data);
}

bool kf_index_build(kflow_call *call, kflow_side side, kf_index_totals *totals)
{
	*totals = (kf_index_totals){ 0 };

	g_autoptr(kf_view) view = kf_upkeep_all(call, side, &totals->added);
	if (!view)
		return false;
	totals->files = view->files;
	for (unsigned i = 0; i < view->segments->len; i++) {
		const kf_segment *segment = view->segments->pdata[i];

		if (!segment || !segment->used)
			continue;
		totals->index_bytes += g_bytes_get_size(segment->index.bytes);
		totals->content_bytes += g_bytes_get_size(segment->content.bytes);
	}
	return true;
}

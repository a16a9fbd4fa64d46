/*
 * The files and folders of one side of the workspace, and the segment that holds each file. It is
 * a saved listing plus what differs from that, and lasts for one search.
 */
#pragma once

#include <sys/stat.h>

#include "lib/search/listing.h"

#define KF_HEX_ID_SIZE (2 * KF_RAW_ID_SIZE + 1)

typedef struct {
	kflow_call *call;
	kflow_side side;
	char *folder;
	const char *tree;
	bool overlaid; /* a patch or an edit lies over the commit */

	GPtrArray *segments; /* all that are stored; NULL for one that is gone */
	unsigned count;      /* of entries */
	unsigned files;
	unsigned loose;  /* files that no segment holds */
	unsigned effort; /* entries that had to be walked or found anew */
	bool is_listed;  /* the listing is this very tree's */

	kf_listing listing;
	GArray *added; /* kf_listed */
	GString *added_paths;
	guint32 *order; /* for each entry, its number in the listing and then in added */
	unsigned room;
} kf_view;

/* The view is left incomplete once more than MOST_LOOSE files are loose. NULL after an error. */
kf_view *kf_view_open(kflow_call *call, kflow_side side, unsigned most_loose);
/* Also removes the segments that were found damaged. */
void kf_view_free(kf_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_view, kf_view_free)
/* Saves it as its tree's listing. */
bool kf_view_save(const kf_view *view, GError **error);

static inline const kf_listed *kf_view_entry(const kf_view *view, unsigned at)
{
	unsigned number = view->order[at], listed = view->listing.counts.entries;

	return number < listed ? &view->listing.entries[number]
			       : &g_array_index(view->added, kf_listed, number - listed);
}

static inline const char *kf_view_path(const kf_view *view, unsigned at)
{
	bool listed = view->order[at] < view->listing.counts.entries;

	return (listed ? view->listing.paths : view->added_paths->str) +
	       kf_view_entry(view, at)->path;
}

/* NULL for a folder or a loose file. */
static inline kf_segment *kf_view_segment(const kf_view *view, const kf_listed *entry)
{
	return entry->segment == KF_NO_SEGMENT ? NULL : view->segments->pdata[entry->segment];
}

/* The entries from *FIRST up to *END are those whose paths begin with START. */
void kf_view_range(const kf_view *view, const char *start, unsigned *first, unsigned *end);
void kf_id_format(const guint8 *id, char hex[KF_HEX_ID_SIZE]);

/* A file's bytes, from its segment if they are intact there, and else from the workspace. */
typedef struct {
	kflow_bytes bytes;
	kflow_call *lender;
	const kflow_bytes *loan;
} kf_content;

/* Any thread may read. */
bool kf_view_read(const kf_view *view, unsigned at, kf_content *content);
void kf_content_clear(kf_content *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_content, kf_content_clear)

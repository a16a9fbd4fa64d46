/*
 * Visits the files of the workspace that may hold some text, with the help of an index where there
 * is one. docs/search.md says how it is kept. Link kf_search, and declare KF_SEARCH_NEEDS, so that
 * all plugins share one index. Call these from the tool's own thread, and not from a scanner.
 * Tests on the Linux tree get its index from lend_linux_index() in tests/support/search.py.
 */
#pragma once

#include "lib/tree/files.h"

#define KF_SEARCH_NEEDS (KFLOW_NEEDS_READ | KFLOW_NEEDS_CACHE | KFLOW_NEEDS_SHARED)

/* Each member that is set narrows the search. */
typedef struct {
	kflow_side side;
	/* Literal texts without a newline, then NULL. A file must hold at least one of them. */
	const char *const *words;
	/* An extended regular expression that a line must match. A bad one narrows nothing. */
	const char *expression;
	/* What the path starts with, such as "net/". It costs less than a filter. */
	const char *path_start;
	/* Is asked about a file before it is read, on any thread. It gets the scanner's data. */
	bool (*wanted)(const char *path, void *data);
} kf_search;

/*
 * Scans, in git's order, every file that fits SEARCH and perhaps some whose content does not: the
 * scanner has to look for itself. Links are left out. A kf_file and its content last only until
 * the scanner's function returns. Returns false if a file cannot be read or the call is cancelled.
 */
bool kf_search_scan(kflow_call *call, const kf_search *search, const kf_scanner *scanner,
		    void *data);

/* For several searches of one side, or to read files beside one. It must not outlast an edit. */
typedef struct kf_index kf_index;

/* NULL after an error. */
kf_index *kf_index_open(kflow_call *call, kflow_side side);
void kf_index_close(kf_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_index, kf_index_close)
/* As kf_search_scan(), on the side that was opened. */
bool kf_index_scan(const kf_index *index, const kf_search *search, const kf_scanner *scanner,
		   void *data);
/* Whether the path of any file fits SEARCH, whatever its content. */
bool kf_index_has_path(const kf_index *index, const kf_search *search, void *data);
/* *TEXT is the file up to its first NUL, or NULL if PATH names no file. Scanners may call this. */
bool kf_index_read(const kf_index *index, const char *path, char **text);

/* The tool that calls kf_index_build(), and that searches have called in the background. */
#define KF_INDEX_TOOL "index-tree"

typedef struct {
	unsigned files, added;
	guint64 index_bytes, content_bytes;
} kf_index_totals;

/* Indexes all of SIDE that is not yet indexed, or is damaged. */
bool kf_index_build(kflow_call *call, kflow_side side, kf_index_totals *totals);

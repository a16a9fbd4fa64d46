/*
 * Visits the files of the workspace that may hold some text, with the help of an index where there
 * is one. docs/search.md says how it is kept. Link kf_search, and declare KF_SEARCH_NEEDS, so that
 * all plugins share one index. Call these from the tool's own thread, and not from a scanner.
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

/*
 * Whether a search of all of SIDE takes milliseconds, and not the seconds that reading every file
 * does. Asking is cheap, and does not start a build of the index as a search does.
 */
bool kf_search_is_ready(kflow_call *call, kflow_side side);

/* Lists files of the workspace, and reads many of them at once. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

typedef struct {
	uint32_t mode;
	const char *id;
	char path[];
} kf_file;

/* For g_free(). */
kf_file *kf_file_new(const kflow_entry *entry);

/* Whether to list a file, or to enter a folder. */
typedef bool kf_file_filter(const kflow_entry *entry, void *data);

/* The files and links (kf_file) that WANTED picks, in git's order. NULL after an error. */
GPtrArray *kf_files_list(kflow_call *call, kflow_side side, kf_file_filter *wanted, void *data);
/* The file or link at exactly PATH, with no link followed. NULL if there is none. */
kf_file *kf_file_find(kflow_call *call, kflow_side side, const char *path);

typedef struct {
	/* Runs on any thread, beside other files. Returns a finding, or NULL. */
	void *(*study)(const kf_file *file, const kflow_bytes *content, void *data);
	/* Is lent each finding, one at a time and in the files' order. False ends the scan. */
	bool (*take)(const kf_file *file, void *finding, void *data);
	GDestroyNotify free_finding;
} kf_scanner;

/* Returns false if a file cannot be read or the call is cancelled. */
bool kf_files_scan(kflow_call *call, const GPtrArray *files, const kf_scanner *scanner, void *data);

/* A unified diff as numbered lines. It may be damaged, and must outlive what is made of it. */
#pragma once

#include "lib/mbox/span.h"

/* Where a side lacks the line, its number is that of the side's next line. */
typedef struct {
	char sign; /* ' ', '+', '-', or '@' for a hunk's heading */
	unsigned old, new;
	kf_span text; /* without its sign. It has its newline, if the file does */
} kf_hunk_line;

typedef struct {
	char *path, *old_path; /* equal, unless it is renamed */
	bool is_new, is_deleted;
	kf_span whole;  /* this file's part of the diff */
	kf_span header; /* of that, what is above the "---" line */
	GArray *lines;  /* kf_hunk_line */
} kf_patched_file;

#define kf_each_line(LINE, FILE)                                             \
	for (const kf_hunk_line *LINE = (kf_hunk_line *)(FILE)->lines->data; \
	     LINE && LINE < (kf_hunk_line *)(FILE)->lines->data + (FILE)->lines->len; LINE++)

/* Of kf_patched_file. */
GPtrArray *kf_hunks_parse(const char *diff);
/* The file that ends up at PATH, or the one that starts there. NULL if there is none. */
const kf_patched_file *kf_hunks_to(const GPtrArray *files, const char *path);
const kf_patched_file *kf_hunks_from(const GPtrArray *files, const char *path);

typedef enum {
	KF_LINE_KEPT,
	KF_LINE_FLANKED, /* lines were added right above or below it, and none removed there */
	KF_LINE_GONE,
} kf_line_fate;

/* Turns the number of a line before the patch into its number, or its successor's, after it. */
kf_line_fate kf_hunks_follow(const kf_patched_file *file, unsigned *number);

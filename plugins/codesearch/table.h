/*
 * A file that says which source files of one tree define which names. It is mapped, and each piece
 * is checked against its checksum when it is used, so opening costs nothing and damage is noticed.
 */
#pragma once

#include "lib/tree/files.h"
#include "marks.h"

/* Raise it when the format changes, or what the parser finds. */
#define TABLE_VERSION "2"

/* A source file or a folder. They are in git's order, and a folder's path ends in a slash. */
typedef struct {
	uint32_t checksum;
	uint32_t path; /* an offset among the paths */
	char id[44];
} table_entry;

typedef struct {
	GMappedFile *mapped;
	uint32_t entry_count, bucket_count, mark_count, paths_size;
	const struct bucket *buckets;
	const mark *marks;
	const table_entry *entries;
	const char *paths;
} table;

/* NULL unless the file is a table of this version. */
table *table_open(const char *path);
void table_free(table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

/* The number of the first entry whose path does not sort before PATH. */
unsigned table_seek(const table *self, const char *path);
/* NULL if there is no such entry, or it is damaged. */
const char *table_path(const table *self, unsigned number);
/* The marks in a bucket, among them all whose hash leaves that remainder. NULL if damaged. */
const mark *table_bucket(const table *self, unsigned number, unsigned *count);

/* FILES are kf_file, and MARKS have their places in that list. Replaces PATH all at once. */
bool table_write(const char *path, const GPtrArray *files, const GArray *marks, GError **error);

/*
 * The one SQLite database of bugs and their fixes. schema.sql says what each column means. Link
 * kf_memory, and declare KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED.
 *
 * Errors are sticky, as with stdio: after the first, statements do nothing and queries have no
 * rows. Ask kf_memory_ok() or kf_memory_commit() before trusting what was done.
 *
 *	g_autoptr(kf_memory) memory = kf_memory_open(call);
 *	if (!memory)
 *		return NULL;
 *	kf_each_row(row, memory, "SELECT title FROM bugs WHERE subsystem = ?", "s", subsystem)
 *		puts(kf_row_text(row, 0));
 *	return kf_memory_ok(memory) ? results : NULL;
 */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>
#include <sqlite3.h>

typedef struct kf_memory kf_memory;

/* Makes an empty one if there is none. Its errors become those of CALL. */
kf_memory *kf_memory_open(kflow_call *call);
/* Drops a transaction that was not committed. */
void kf_memory_close(kf_memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_memory, kf_memory_close)

sqlite3 *kf_memory_database(kf_memory *memory);
bool kf_memory_ok(const kf_memory *memory);

/* Begins to write, after waiting for any other writer. Readers never wait. */
bool kf_memory_begin(kf_memory *memory);
bool kf_memory_commit(kf_memory *memory);

/* Runs any number of statements that take no values. */
bool kf_memory_script(kf_memory *memory, const char *sql);

/*
 * Below, SQL is one statement, which is compiled once and kept. TYPES has a letter for each value:
 *
 *	s  const char *, or NULL        i  int        l  gint64        f  double
 *	d  a gint64 date; 0 is NULL     b  const void *, then size_t
 *
 * Strings and blobs must last as long as the statement runs.
 */

/* Returns the number of rows that it changed. */
int kf_memory_run(kf_memory *memory, const char *sql, const char *types, ...);
/* The first column of the first row; 0 or NULL if there is none. */
gint64 kf_memory_int(kf_memory *memory, const char *sql, const char *types, ...);
char *kf_memory_text(kf_memory *memory, const char *sql, const char *types, ...);

typedef struct kf_row kf_row;

kf_row *kf_memory_query(kf_memory *memory, const char *sql, const char *types, ...);
bool kf_row_next(kf_row *row);
void kf_row_free(kf_row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_row, kf_row_free)

/* kf_each_row(ROW, MEMORY, SQL, TYPES, values...). Loops may nest, break and return. */
#define kf_each_row(ROW, ...) \
	for (g_autoptr(kf_row) ROW = kf_memory_query(__VA_ARGS__); kf_row_next(ROW);)

/* What these return lasts until the next row. SQL's NULL is NULL, or 0. */
const char *kf_row_text(kf_row *row, int column);
const void *kf_row_blob(kf_row *row, int column, size_t *size);
gint64 kf_row_int(kf_row *row, int column);
/* The row as an object whose keys are the columns' names. NULLs are left out. */
json_t *kf_row_json(kf_row *row);

/* The id of the bug that has this alias, or NULL. */
char *kf_memory_find_bug(kf_memory *memory, const char *alias);
/* The same number as long as no bug changes, and 0 while there is none. */
gint64 kf_memory_digest(kf_memory *memory);

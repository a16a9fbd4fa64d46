/* Statements and their rows. */
#include "lib/memory/connection.h"

#include <stdarg.h>

struct kf_row {
	kf_memory *memory;
	sqlite3_stmt *statement; /* NULL after an error */
};

static int bind_value(sqlite3_stmt *statement, int place, char type, va_list *values)
{
	const void *blob;
	gint64 date;

	switch (type) {
	case 's':
		return sqlite3_bind_text(statement, place, va_arg(*values, const char *), -1,
					 SQLITE_STATIC);
	case 'i':
		return sqlite3_bind_int(statement, place, va_arg(*values, int));
	case 'l':
		return sqlite3_bind_int64(statement, place, va_arg(*values, gint64));
	case 'f':
		return sqlite3_bind_double(statement, place, va_arg(*values, double));
	case 'd':
		date = va_arg(*values, gint64);
		return date ? sqlite3_bind_int64(statement, place, date) : SQLITE_OK;
	case 'b':
		blob = va_arg(*values, const void *);
		return sqlite3_bind_blob64(statement, place, blob, va_arg(*values, size_t),
					   SQLITE_STATIC);
	default:
		g_assert_not_reached();
	}
}

static kf_row *start(kf_memory *memory, const char *sql, const char *types, va_list *values)
{
	kf_row *row = g_new0(kf_row, 1);

	row->memory = memory;
	if (memory->failed)
		return row;
	if (!g_hash_table_steal_extended(memory->statements, sql, NULL, (void **)&row->statement))
		kf_memory_check(memory, sqlite3_prepare_v2(memory->database, sql, -1,
							   &row->statement, NULL));
	for (int i = 0; types[i] && !memory->failed; i++)
		kf_memory_check(memory, bind_value(row->statement, i + 1, types[i], values));
	return row;
}

/* Declares ROW, the statement of a function whose last named argument is `types`. */
#define START(ROW)                                                  \
	va_list values;                                             \
	va_start(values, types);                                    \
	g_autoptr(kf_row) ROW = start(memory, sql, types, &values); \
	va_end(values)

kf_row *kf_memory_query(kf_memory *memory, const char *sql, const char *types, ...)
{
	START(row);
	return g_steal_pointer(&row);
}

int kf_memory_run(kf_memory *memory, const char *sql, const char *types, ...)
{
	START(row);
	while (kf_row_next(row))
		;
	return memory->failed ? 0 : sqlite3_changes(memory->database);
}

gint64 kf_memory_int(kf_memory *memory, const char *sql, const char *types, ...)
{
	START(row);
	return kf_row_next(row) ? kf_row_int(row, 0) : 0;
}

char *kf_memory_text(kf_memory *memory, const char *sql, const char *types, ...)
{
	START(row);
	return kf_row_next(row) ? g_strdup(kf_row_text(row, 0)) : NULL;
}

bool kf_row_next(kf_row *row)
{
	if (row->memory->failed)
		return false;

	int status = sqlite3_step(row->statement);
	return kf_memory_check(row->memory, status) && status == SQLITE_ROW;
}

void kf_row_free(kf_row *row)
{
	if (row && row->statement) {
		sqlite3_reset(row->statement);
		sqlite3_clear_bindings(row->statement);
		g_hash_table_replace(row->memory->statements, (char *)sqlite3_sql(row->statement),
				     row->statement);
	}
	g_free(row);
}

const char *kf_row_text(kf_row *row, int column)
{
	return (const char *)sqlite3_column_text(row->statement, column);
}

const void *kf_row_blob(kf_row *row, int column, size_t *size)
{
	const void *blob = sqlite3_column_blob(row->statement, column);

	*size = sqlite3_column_bytes(row->statement, column);
	return blob;
}

gint64 kf_row_int(kf_row *row, int column)
{
	return sqlite3_column_int64(row->statement, column);
}

static double row_double(kf_row *row, int column)
{
	return sqlite3_column_double(row->statement, column);
}

static json_t *column_json(kf_row *row, int column)
{
	size_t size;
	const char *text;

	switch (sqlite3_column_type(row->statement, column)) {
	case SQLITE_NULL:
		return NULL;
	case SQLITE_INTEGER:
		return json_integer(kf_row_int(row, column));
	case SQLITE_FLOAT:
		return json_real(row_double(row, column));
	default:
		text = kf_row_blob(row, column, &size);
		return kflow_text(text ? text : "", size);
	}
}

json_t *kf_row_json(kf_row *row)
{
	json_t *object = json_object();

	for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
		json_t *value = column_json(row, i);

		if (value)
			json_object_set_new(object, sqlite3_column_name(row->statement, i), value);
	}
	return object;
}

/* Statements, with JSON in and out. */
#include <string.h>

#include "trajectory/connection.h"

/* A cached statement that is in use, and is reset as it goes out of scope. */
typedef sqlite3_stmt statement;

static void release(statement *used)
{
	sqlite3_reset(used);
	sqlite3_clear_bindings(used);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(statement, release)

static int bind_value(statement *query, int index, const json_t *value)
{
	if (!value || json_is_null(value))
		return SQLITE_OK;
	if (json_is_string(value))
		return sqlite3_bind_text64(query, index, json_string_value(value),
					   json_string_length(value), SQLITE_STATIC, SQLITE_UTF8);
	if (json_is_real(value))
		return sqlite3_bind_double(query, index, json_real_value(value));
	if (json_is_object(value) || json_is_array(value))
		return sqlite3_bind_text(query, index, kf_json_dump(value), -1, g_free);
	return sqlite3_bind_int64(query, index, json_integer_value(value) + json_is_true(value));
}

static statement *prepare(kf_store *store, const char *sql, const json_t *parameters,
			  GError **error)
{
	g_autoptr(statement) query = g_hash_table_lookup(store->statements, sql);

	if (!query) {
		if (sqlite3_prepare_v2(store->db, sql, -1, &query, NULL) != SQLITE_OK) {
			kf_store_fail(store, error);
			return NULL;
		}
		g_hash_table_insert(store->statements, g_strdup(sql), query);
	}
	for (int i = 1; i <= sqlite3_bind_parameter_count(query); i++) {
		const char *name = sqlite3_bind_parameter_name(query, i) + strlen(":");

		if (bind_value(query, i, json_object_get(parameters, name)) != SQLITE_OK) {
			kf_store_fail(store, error);
			return NULL;
		}
	}
	return g_steal_pointer(&query);
}

static json_t *column_value(statement *query, int index)
{
	if (sqlite3_column_type(query, index) == SQLITE_INTEGER)
		return json_integer(sqlite3_column_int64(query, index));
	if (sqlite3_column_type(query, index) == SQLITE_FLOAT)
		return json_real(sqlite3_column_double(query, index));

	const char *text = (const char *)sqlite3_column_text(query, index);
	int size = sqlite3_column_bytes(query, index);

	if (g_strcmp0(sqlite3_column_decltype(query, index), "JSON_TEXT") == 0)
		return kf_json_parse(text, size, NULL);
	return kf_json_text(text, size);
}

static json_t *current_row(statement *query)
{
	json_t *row = json_object();

	for (int i = 0; i < sqlite3_column_count(query); i++)
		if (sqlite3_column_type(query, i) != SQLITE_NULL)
			json_object_set_new_nocheck(row, sqlite3_column_name(query, i),
						    column_value(query, i));
	return row;
}

bool kf_store_each(kf_store *store, const char *sql, const json_t *parameters,
		   kf_row_visitor *visit, void *data, GError **error)
{
	g_autoptr(statement) query = prepare(store, sql, parameters, error);
	int status;

	if (!query)
		return false;
	while ((status = sqlite3_step(query)) == SQLITE_ROW) {
		g_autoptr(json_t) row = current_row(query);

		if (visit && !visit(row, data, error))
			return false;
	}
	return status == SQLITE_DONE || kf_store_fail(store, error);
}

bool kf_store_execute(kf_store *store, const char *sql, const json_t *parameters, GError **error)
{
	return kf_store_each(store, sql, parameters, NULL, NULL, error);
}

static bool append_row(json_t *row, void *rows, G_GNUC_UNUSED GError **error)
{
	return json_array_append(rows, row) == 0;
}

json_t *kf_store_rows(kf_store *store, const char *sql, const json_t *parameters, GError **error)
{
	g_autoptr(json_t) rows = json_array();

	if (!kf_store_each(store, sql, parameters, append_row, rows, error))
		return NULL;
	return g_steal_pointer(&rows);
}

json_t *kf_store_row(kf_store *store, const char *sql, const json_t *parameters, GError **error)
{
	g_autoptr(json_t) rows = kf_store_rows(store, sql, parameters, error);

	if (!rows)
		return NULL;
	return json_incref(json_array_get(rows, 0)) ?: json_null();
}

kf_transaction *kf_transaction_begin(kf_store *store, GError **error)
{
	return kf_store_execute(store, "BEGIN IMMEDIATE", NULL, error) ? store : NULL;
}

bool kf_transaction_commit(kf_transaction *transaction, GError **error)
{
	return kf_store_execute(transaction, "COMMIT", NULL, error);
}

void kf_transaction_end(kf_transaction *transaction)
{
	if (!sqlite3_get_autocommit(transaction->db))
		kf_store_execute(transaction, "ROLLBACK", NULL, NULL);
}

bool kf_store_put_blob(kf_store *store, gint64 run, const char *id, GBytes *content, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:s, s:I}", "id", id, "run", (json_int_t)run);
	g_autoptr(statement) insert =
		prepare(store, "INSERT OR IGNORE INTO blobs VALUES (:id, :content)", key, error);
	size_t size;
	const void *data = g_bytes_get_data(content, &size);

	if (!insert)
		return false;
	if (sqlite3_bind_blob64(insert, 2, size ? data : "", size, SQLITE_STATIC) != SQLITE_OK ||
	    sqlite3_step(insert) != SQLITE_DONE)
		return kf_store_fail(store, error);
	return kf_store_execute(store, "INSERT OR IGNORE INTO run_blobs VALUES (:run, :id)", key,
				error);
}

char *kf_store_add_blob(kf_store *store, gint64 run, GBytes *content, GError **error)
{
	g_autofree char *id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);

	return kf_store_put_blob(store, run, id, content, error) ? g_steal_pointer(&id) : NULL;
}

GBytes *kf_store_get_blob(kf_store *store, const char *id, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:s?}", "id", id);
	g_autoptr(statement) query =
		prepare(store, "SELECT content FROM blobs WHERE id = :id", key, error);
	int status = query ? sqlite3_step(query) : SQLITE_MISUSE;

	if (status == SQLITE_ROW) {
		const char *data = sqlite3_column_blob(query, 0);

		/* As a GString, for the NUL after the data that readers count on. */
		return g_string_free_to_bytes(
			g_string_new_len(data, sqlite3_column_bytes(query, 0)));
	}
	if (status == SQLITE_DONE)
		kf_fail(error, KF_ERROR_FAILED, "%s has lost the content %s", store->path, id);
	else if (query)
		kf_store_fail(store, error);
	return NULL;
}

/*
 * The SQLite file that holds all runs. docs/trajectories.md describes its tables.
 *
 * Rows come and go as JSON objects keyed by column name. NULL columns are left out, and columns
 * declared JSON_TEXT are parsed.
 */
#pragma once

#include "base/json.h"

typedef struct kf_store kf_store;

/* Opens the user's store, creating or migrating it if need be. */
kf_store *kf_store_open(GError **error);
/* The same for another one, in an existing FOLDER. */
kf_store *kf_store_open_in(const char *folder, GError **error);
void kf_store_close(kf_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_store, kf_store_close)

/*
 * SQL is one statement, and :name in it stands for that member of PARAMETERS. A full disk is a
 * KF_ERROR_PAUSED.
 */
bool kf_store_execute(kf_store *store, const char *sql, const json_t *parameters, GError **error);
json_t *kf_store_rows(kf_store *store, const char *sql, const json_t *parameters, GError **error);
/* The first row, or JSON null if there is none. */
json_t *kf_store_row(kf_store *store, const char *sql, const json_t *parameters, GError **error);

/* For results that may not fit in memory. VISIT may run other statements. */
typedef bool kf_row_visitor(json_t *row, void *data, GError **error);
bool kf_store_each(kf_store *store, const char *sql, const json_t *parameters,
		   kf_row_visitor *visit, void *data, GError **error);

/* Unless it is committed, a transaction rolls back as it goes out of scope. It must not wait. */
typedef kf_store kf_transaction;
kf_transaction *kf_transaction_begin(kf_store *store, GError **error);
bool kf_transaction_commit(kf_transaction *transaction, GError **error);
void kf_transaction_end(kf_transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_transaction, kf_transaction_end)

/* Content under a hash of it, stored once however many runs use it. RUN is one of them. */
bool kf_store_put_blob(kf_store *store, gint64 run, const char *id, GBytes *content,
		       GError **error);
/* The same under an id of the store's choosing, which it returns. */
char *kf_store_add_blob(kf_store *store, gint64 run, GBytes *content, GError **error);
GBytes *kf_store_get_blob(kf_store *store, const char *id, GError **error);

/* A run belongs to the process that holds its lock, which the kernel drops when that dies. */
bool kf_store_lock_run(kf_store *store, gint64 number);
void kf_store_unlock_run(kf_store *store, gint64 number);
bool kf_store_run_is_locked(kf_store *store, gint64 number);
/* The same for anything else that has a name. It lasts until the store is closed. */
bool kf_store_lock_name(kf_store *store, const char *name);

/* The folder that holds the index. Readers take no lock: a file appears whole, and then only goes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define KF_INDEX_SUFFIX ".index"
#define KF_CONTENT_SUFFIX ".content"
#define KF_LISTING_SUFFIX ".listing"

typedef struct {
	char *name;  /* without its suffix */
	gint64 used; /* in microseconds since 1970 */
	guint64 size;
} kf_stored;

/* It need not exist. NULL if CACHE is. */
char *kf_store_folder(const char *cache);
char *kf_store_path(const char *folder, const char *name, const char *suffix);
/* The files (kf_stored) whose names end in SUFFIX, the most recently used first. */
GPtrArray *kf_store_list(const char *folder, const char *suffix);
void kf_store_remove(const char *folder, const char *name, const char *suffix);
void kf_store_remove_segment(const char *folder, const char *name);
void kf_store_mark_used(const char *folder, const char *name, const char *suffix);

/* A file that is missing is empty. NULL if it cannot be mapped. */
GBytes *kf_store_map(const char *folder, const char *name, const char *suffix);
/* Mappings last from one search to the next, which saves page faults. This ends the others. */
void kf_store_unmap_idle(void);

/* Makes the folder, and returns a descriptor that holds the writers' lock, or -1 and errno. */
int kf_store_try_lock(const char *folder);
/* Whether a build has lately failed, as on a full disk, so that the next would too. */
bool kf_store_failed_lately(const char *folder);
void kf_store_note_outcome(const char *folder, bool built);

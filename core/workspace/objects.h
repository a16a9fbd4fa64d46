/*
 * Git objects by id: those in a repository's object folders, and content that exists only in
 * memory. All functions may be called from several threads at once.
 */
#pragma once

#include "base/error.h"

/* An object id is 40 hex digits and a NUL. */
#define KF_ID_SIZE 41
#define KF_EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

typedef struct kf_objects kf_objects;

/* Opens FOLDERS, a NULL-terminated list, and nothing else: no repository, HOME or /etc. */
kf_objects *kf_objects_open(const char *const *folders, GError **error);
/* The same in two steps. Content may be held in between, but not read. */
kf_objects *kf_objects_new(void);
bool kf_objects_attach(kf_objects *objects, const char *const *folders, GError **error);
kf_objects *kf_objects_ref(kf_objects *objects);
void kf_objects_unref(kf_objects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_objects, kf_objects_unref)

/*
 * Gets content that a manifest names (see tree.h) from the process that made it. A NUL must follow
 * the data. It is called by one thread at a time, and once for an id while a tree holds that.
 */
typedef GBytes *kf_objects_fetcher(const char *id, void *data, GError **error);
void kf_objects_set_fetcher(kf_objects *objects, kf_objects_fetcher *fetch, void *data);

/* An object's content, followed by a NUL. What is no id at all is a KF_ERROR_MISTAKE. */
GBytes *kf_objects_read(kf_objects *objects, const char *id, GError **error);

/* The id that git gives a file with this content. */
void kf_objects_hash(const void *data, size_t size, char id[KF_ID_SIZE]);
bool kf_objects_is_id(const char *text);

/* Keeps CONTENT readable until a matching release. NULL leaves it to the fetcher. */
void kf_objects_hold(kf_objects *objects, const char *id, GBytes *content);
void kf_objects_release(kf_objects *objects, const char *id);

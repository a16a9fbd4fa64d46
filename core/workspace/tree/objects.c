#include "workspace/objects.h"

#include <string.h>

#include "workspace/tree/libgit2.h"

typedef struct {
	GBytes *content; /* NULL until it is fetched */
	size_t holders;
} held_object;

struct kf_objects {
	GStrv folders;
	/* A git_odb serves one read at a time, so each thread takes its own. They share the packs.
	 */
	GAsyncQueue *idle_databases;

	GMutex lock; /* for all below */
	GHashTable *held;
	kf_objects_fetcher *fetch;
	void *fetch_data;
};

static void held_object_free(void *data)
{
	held_object *object = data;

	g_bytes_unref(object->content);
	g_free(object);
}

static git_odb *open_database(const kf_objects *objects, GError **error)
{
	g_autoptr(git_odb) database = NULL;

	kf_libgit2_start();
	int status = git_odb_new(&database);
	for (GStrv folder = objects->folders; status == 0 && *folder; folder++)
		status = git_odb_add_disk_alternate(database, *folder);
	if (status < 0) {
		kf_fail(error, KF_ERROR_FAILED, "cannot open the repository's objects: %s",
			kf_libgit2_error());
		return NULL;
	}
	return g_steal_pointer(&database);
}

kf_objects *kf_objects_new(void)
{
	kf_objects *objects = g_atomic_rc_box_new0(kf_objects);

	objects->folders = g_new0(char *, 1);
	objects->idle_databases = g_async_queue_new_full((GDestroyNotify)git_odb_free);
	objects->held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, held_object_free);
	g_mutex_init(&objects->lock);
	return objects;
}

bool kf_objects_attach(kf_objects *objects, const char *const *folders, GError **error)
{
	g_strfreev(objects->folders);
	objects->folders = g_strdupv((GStrv)folders);

	git_odb *database = open_database(objects, error);
	if (database)
		g_async_queue_push(objects->idle_databases, database);
	return database != NULL;
}

kf_objects *kf_objects_open(const char *const *folders, GError **error)
{
	g_autoptr(kf_objects) objects = kf_objects_new();

	return kf_objects_attach(objects, folders, error) ? g_steal_pointer(&objects) : NULL;
}

kf_objects *kf_objects_ref(kf_objects *objects)
{
	return g_atomic_rc_box_acquire(objects);
}

static void objects_clear(void *data)
{
	kf_objects *objects = data;

	g_strfreev(objects->folders);
	g_async_queue_unref(objects->idle_databases);
	g_hash_table_unref(objects->held);
	g_mutex_clear(&objects->lock);
}

void kf_objects_unref(kf_objects *objects)
{
	if (objects)
		g_atomic_rc_box_release_full(objects, objects_clear);
}

void kf_objects_set_fetcher(kf_objects *objects, kf_objects_fetcher *fetch, void *data)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&objects->lock);

	objects->fetch = fetch;
	objects->fetch_data = data;
}

/* Leaves *content alone if the object is not one of those in memory. */
static bool read_held(kf_objects *objects, const char *id, GBytes **content, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&objects->lock);
	held_object *object = g_hash_table_lookup(objects->held, id);

	if (object && !object->content && objects->fetch) {
		object->content = objects->fetch(id, objects->fetch_data, error);
		if (!object->content)
			return false;
	}
	if (object && object->content)
		*content = g_bytes_ref(object->content);
	return true;
}

static GBytes *read_stored(kf_objects *objects, const char *id, GError **error)
{
	git_odb *database = g_async_queue_try_pop(objects->idle_databases);
	git_odb_object *object;
	git_oid oid;

	if (!database)
		database = open_database(objects, error);
	if (!database)
		return NULL;

	git_oid_fromstr(&oid, id);
	int status = git_odb_read(&object, database, &oid);
	g_async_queue_push_front(objects->idle_databases, database);
	if (status < 0) {
		kf_fail(error, KF_ERROR_FAILED,
			"cannot read the git object %s (%s); check the repository with `git fsck`",
			id, status == GIT_ENOTFOUND ? "it is missing" : kf_libgit2_error());
		return NULL;
	}
	/* libgit2 puts a NUL after every object. */
	return g_bytes_new_with_free_func(git_odb_object_data(object), git_odb_object_size(object),
					  (GDestroyNotify)git_odb_object_free, object);
}

GBytes *kf_objects_read(kf_objects *objects, const char *id, GError **error)
{
	GBytes *content = NULL;

	if (!kf_objects_is_id(id)) {
		kf_fail(error, KF_ERROR_MISTAKE, "'%s' is not the id of a git object", id);
		return NULL;
	}
	if (!read_held(objects, id, &content, error))
		return NULL;
	return content ? content : read_stored(objects, id, error);
}

void kf_objects_hash(const void *data, size_t size, char id[KF_ID_SIZE])
{
	git_oid oid;

	kf_libgit2_start();
	git_odb_hash(&oid, size ? data : "", size, GIT_OBJECT_BLOB);
	git_oid_tostr(id, KF_ID_SIZE, &oid);
}

bool kf_objects_is_id(const char *text)
{
	return strspn(text, "0123456789abcdef") == KF_ID_SIZE - 1 && !text[KF_ID_SIZE - 1];
}

void kf_objects_hold(kf_objects *objects, const char *id, GBytes *content)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&objects->lock);
	held_object *object = g_hash_table_lookup(objects->held, id);

	if (!object) {
		object = g_new0(held_object, 1);
		g_hash_table_insert(objects->held, g_strdup(id), object);
	}
	if (content && !object->content)
		object->content = g_bytes_ref(content);
	object->holders++;
}

void kf_objects_release(kf_objects *objects, const char *id)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&objects->lock);
	held_object *object = g_hash_table_lookup(objects->held, id);

	if (--object->holders == 0)
		g_hash_table_remove(objects->held, id);
}

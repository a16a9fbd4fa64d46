#include "lib/search/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The number is that of the files' format, in which numbers have the machine's byte order. */
#define FOLDER "search-1"
#define MARK_SECONDS 60
#define FAILURE_NOTE "failed"
#define RETRY_SECONDS 600

typedef struct {
	struct stat file;
	GBytes *bytes;
	bool idle;
} mapping;

static GHashTable *mappings; /* by path */

char *kf_store_folder(const char *cache)
{
	return cache ? g_build_filename(cache, FOLDER, NULL) : NULL;
}

char *kf_store_path(const char *folder, const char *name, const char *suffix)
{
	return g_strconcat(folder, "/", name, suffix, NULL);
}

static void stored_free(void *stored)
{
	g_free(((kf_stored *)stored)->name);
	g_free(stored);
}

static int latest_first(const void *a, const void *b)
{
	gint64 first = (*(kf_stored *const *)a)->used, second = (*(kf_stored *const *)b)->used;

	return (first < second) - (first > second);
}

GPtrArray *kf_store_list(const char *folder, const char *suffix)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	GPtrArray *list = g_ptr_array_new_with_free_func(stored_free);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = kf_store_path(folder, name, "");
		struct stat file;

		if (!g_str_has_suffix(name, suffix) || stat(path, &file) < 0)
			continue;

		kf_stored found = {
			.name = g_strndup(name, strlen(name) - strlen(suffix)),
			.used = file.st_mtime * G_USEC_PER_SEC + file.st_mtim.tv_nsec / 1000,
			.size = file.st_size,
		};
		g_ptr_array_add(list, g_memdup2(&found, sizeof(found)));
	}
	g_ptr_array_sort(list, latest_first);
	return list;
}

void kf_store_remove(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = kf_store_path(folder, name, suffix);

	unlink(path);
}

void kf_store_remove_segment(const char *folder, const char *name)
{
	kf_store_remove(folder, name, KF_INDEX_SUFFIX);
	kf_store_remove(folder, name, KF_CONTENT_SUFFIX);
}

/* A worker cannot set a file's times, but it can write a byte over itself. */
void kf_store_mark_used(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = kf_store_path(folder, name, suffix);
	struct stat file;
	char byte;

	if (stat(path, &file) < 0 || time(NULL) - file.st_mtime < MARK_SECONDS)
		return;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return;
	if (pread(fd, &byte, 1, 0) == 1)
		TEMP_FAILURE_RETRY(pwrite(fd, &byte, 1, 0));
	close(fd);
}

static void mapping_free(void *data)
{
	g_bytes_unref(((mapping *)data)->bytes);
	g_free(data);
}

static mapping *map_anew(const char *path, const struct stat *file)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);

	if (!mapped)
		return NULL;

	mapping *made = g_new(mapping, 1);
	*made = (mapping){ *file, g_mapped_file_get_bytes(mapped), false };
	g_hash_table_insert(mappings, g_strdup(path), made);
	return made;
}

GBytes *kf_store_map(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = kf_store_path(folder, name, suffix);
	struct stat file;

	if (stat(path, &file) < 0)
		return errno == ENOENT ? g_bytes_new(NULL, 0) : NULL;
	if (!mappings)
		mappings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, mapping_free);

	/* To read past the end of a file that has been cut short would be fatal. */
	mapping *known = g_hash_table_lookup(mappings, path);
	if (!known || known->file.st_ino != file.st_ino || known->file.st_size != file.st_size)
		known = map_anew(path, &file);
	if (!known)
		return NULL;
	known->idle = false;
	return g_bytes_ref(known->bytes);
}

static gboolean age(G_GNUC_UNUSED void *path, void *value, G_GNUC_UNUSED void *data)
{
	mapping *known = value;
	bool was_idle = known->idle;

	known->idle = true;
	return was_idle;
}

void kf_store_unmap_idle(void)
{
	if (mappings)
		g_hash_table_foreach_remove(mappings, age, NULL);
}

int kf_store_try_lock(const char *folder)
{
	if (mkdir(folder, 0700) < 0 && errno != EEXIST)
		return -1;

	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
		return fd;

	int reason = errno;
	close(fd);
	errno = reason;
	return -1;
}

bool kf_store_failed_lately(const char *folder)
{
	g_autofree char *path = kf_store_path(folder, FAILURE_NOTE, "");
	struct stat note;

	return stat(path, &note) == 0 && time(NULL) - note.st_mtime < RETRY_SECONDS;
}

void kf_store_note_outcome(const char *folder, bool built)
{
	g_autofree char *path = kf_store_path(folder, FAILURE_NOTE, "");

	if (built)
		unlink(path);
	else
		g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

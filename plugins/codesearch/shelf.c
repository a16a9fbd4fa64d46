#include "shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "table.h"

#define SUFFIX ".v" TABLE_VERSION
#define MOST_TABLES 4
#define PAUSE_MICROSECONDS 50000

static char *path_of(kflow_call *call, const char *name)
{
	return g_build_filename(kflow_cache_folder(call), "definitions", name, NULL);
}

static int newest_first(const void *a, const void *b)
{
	return strcmp(*(char *const *)b, *(char *const *)a);
}

static GStrv list_files(kflow_call *call, const char *suffix)
{
	g_autofree char *path = path_of(call, "");
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	GPtrArray *paths = g_ptr_array_new();

	for (const char *name; folder && (name = g_dir_read_name(folder));)
		if (g_str_has_suffix(name, suffix))
			g_ptr_array_add(paths, path_of(call, name));
	g_ptr_array_sort(paths, newest_first);
	g_ptr_array_add(paths, NULL);
	return (GStrv)g_ptr_array_free(paths, FALSE);
}

GStrv shelf_list(kflow_call *call)
{
	return list_files(call, SUFFIX);
}

int shelf_lock(kflow_call *call)
{
	g_autofree char *path = path_of(call, "");
	int folder = g_mkdir_with_parents(path, 0700) ? -1 : open(path, O_RDONLY | O_CLOEXEC);

	while (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
		if (kflow_cancelled(call)) {
			close(folder);
			return -1;
		}
		g_usleep(PAUSE_MICROSECONDS);
	}
	if (folder < 0)
		kflow_fail(call, "cannot open %s: %s", path, g_strerror(errno));
	return folder;
}

char *shelf_new_name(kflow_call *call)
{
	g_autofree char *name = g_strdup_printf("%020" G_GINT64_FORMAT SUFFIX, g_get_real_time());

	return path_of(call, name);
}

void shelf_trim(kflow_call *call)
{
	g_auto(GStrv) paths = list_files(call, "");
	unsigned tables = 0;

	for (char **path = paths; *path; path++)
		if (!g_str_has_suffix(*path, SUFFIX) || ++tables > MOST_TABLES)
			unlink(*path);
}

#include "sandbox/vm/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/util.h"

#define PREFIX "kflow-vm."
#define TEMPLATE PREFIX "XXXXXX"

static int remove_one(const char *path, G_GNUC_UNUSED const struct stat *info,
		      G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
	remove(path);
	return 0;
}

void kf_scratch_remove(const char *path)
{
	nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* Returns the lock of a folder of the user's own that nobody else holds, or -1. */
static int lock_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat info;

	if (fd >= 0 &&
	    (flock(fd, LOCK_EX | LOCK_NB) < 0 || stat(path, &info) < 0 || info.st_uid != geteuid()))
		kf_close(&fd);
	return fd;
}

void kf_scratch_remove_if_abandoned(const char *path)
{
	kf_autoclose int lock = lock_folder(path);

	if (lock >= 0)
		kf_scratch_remove(path);
}

static void sweep(const char *parent)
{
	g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *path = g_build_filename(parent, name, NULL);

		if (g_str_has_prefix(name, PREFIX) && strlen(name) == strlen(TEMPLATE))
			kf_scratch_remove_if_abandoned(path);
	}
}

static char *make_folder(const char *parent, GError **error)
{
	g_autofree char *path = g_build_filename(parent, TEMPLATE, NULL);

	if (mkdtemp(path))
		return g_steal_pointer(&path);
	kf_fail_errno(error, "cannot create a folder in %s", parent);
	return NULL;
}

kf_scratch *kf_scratch_new(const char *parent, GError **error)
{
	sweep(parent);
	/* Another process may sweep it away before it is locked. */
	for (int tries = 0; tries < 10; tries++) {
		g_autofree char *path = make_folder(parent, error);

		if (!path)
			return NULL;

		int lock = lock_folder(path);
		if (lock >= 0)
			return g_memdup2(&(kf_scratch){ g_steal_pointer(&path), lock },
					 sizeof(kf_scratch));
		rmdir(path);
	}
	kf_fail(error, KF_ERROR_FAILED, "cannot lock a folder in %s", parent);
	return NULL;
}

void kf_scratch_free(kf_scratch *scratch)
{
	if (!scratch)
		return;
	kf_scratch_remove(scratch->path);
	close(scratch->lock);
	g_free(scratch->path);
	g_free(scratch);
}

char *kf_scratch_add_folder(const kf_scratch *scratch, GError **error)
{
	return make_folder(scratch->path, error);
}

#include "sandbox/layer/dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/xattr.h>

#include "base/task.h"
#include "base/util.h"

#define DEPTH_LIMIT 64
#define TURN_MICROSECONDS 5000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

bool kf_take_turns(GError **error)
{
	static gint64 turn_ends;

	if (g_get_monotonic_time() < turn_ends)
		return true;

	bool ok = kf_task_yield(error);
	turn_ends = g_get_monotonic_time() + TURN_MICROSECONDS;
	return ok;
}

bool kf_dir_make(const char *path, GError **error)
{
	return g_mkdir_with_parents(path, 0700) == 0 ||
	       kf_fail_errno(error, "cannot create %s", path);
}

bool kf_is_opaque(const char *path)
{
	char value;

	return lgetxattr(path, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

static DIR *open_folder(int parent, const char *name)
{
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return NULL;
	if ((status.st_mode & S_IRWXU) != S_IRWXU &&
	    fchmodat(parent, name, (status.st_mode & 0777) | S_IRWXU, AT_SYMLINK_NOFOLLOW) < 0 &&
	    errno == ENOENT)
		return NULL;

	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? NULL : fdopendir(fd);
}

static const char *next_name(DIR *folder)
{
	for (struct dirent *entry; (entry = readdir(folder));)
		if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
			return entry->d_name;
	return NULL;
}

struct removal {
	int top;
	unsigned hoisted;
};

static void remove_content(struct removal *removal, DIR *folder, unsigned depth)
{
	for (const char *name; (name = next_name(folder));) {
		kf_take_turns(NULL);
		if (unlinkat(dirfd(folder), name, 0) == 0 || errno != EISDIR)
			continue;

		g_autoptr(DIR) inner = open_folder(dirfd(folder), name);
		if (inner && depth < DEPTH_LIMIT) {
			remove_content(removal, inner, depth + 1);
			unlinkat(dirfd(folder), name, AT_REMOVEDIR);
		} else if (inner) {
			/* Too deep for the stack: a later pass finds it at the top. */
			g_autofree char *other = g_uuid_string_random();

			removal->hoisted += renameat(dirfd(folder), name, removal->top, other) == 0;
		}
	}
}

void kf_dir_remove(const char *path)
{
	g_autoptr(DIR) folder = open_folder(AT_FDCWD, path);

	for (bool again = folder != NULL; again;) {
		struct removal removal = { .top = dirfd(folder) };

		rewinddir(folder);
		remove_content(&removal, folder, 0);
		again = removal.hoisted > 0;
	}
	rmdir(path);
}

struct walk {
	kf_dir_visitor *visit;
	void *data;
};

static bool walk_content(const struct walk *walk, DIR *folder, const char *prefix, unsigned depth,
			 GError **error)
{
	if (depth > DEPTH_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "folders are nested more than %d deep",
			       DEPTH_LIMIT);

	for (const char *name; (name = next_name(folder));) {
		g_autofree char *path = g_build_filename(prefix, name, NULL);
		kf_dir_entry entry = { .folder = dirfd(folder), .name = name, .path = path };
		g_autoptr(DIR) inner = NULL;

		if (fstatat(entry.folder, name, &entry.status, AT_SYMLINK_NOFOLLOW) < 0 ||
		    (S_ISDIR(entry.status.st_mode) && !(inner = open_folder(entry.folder, name))))
			return kf_fail_errno(error, "cannot read %s", path);
		if (!kf_take_turns(error) || !walk->visit(&entry, walk->data, error) ||
		    (inner && !walk_content(walk, inner, path, depth + 1, error)))
			return false;
	}
	return true;
}

bool kf_dir_walk(const char *path, kf_dir_visitor *visit, void *data, GError **error)
{
	g_autoptr(DIR) folder = open_folder(AT_FDCWD, path);

	if (!folder)
		return kf_fail_errno(error, "cannot read %s", path);
	return walk_content(&(struct walk){ visit, data }, folder, "", 0, error);
}

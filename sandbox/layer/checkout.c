#include "sandbox/layer/checkout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/util.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/resolve.h"

/* Opens a folder below ROOT, making it if need be, through no link. */
static int open_folder(int root, const char *path)
{
	const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	int folder = openat(root, ".", flags);

	for (char **part = parts; folder >= 0 && *part; part++) {
		kf_autoclose int outer = folder;

		folder = openat(outer, *part, flags);
		if (folder < 0 && errno == ENOENT && mkdirat(outer, *part, 0755) == 0)
			folder = openat(outer, *part, flags);
	}
	return folder;
}

static bool write_file(int folder, const char *name, mode_t mode, GBytes *content)
{
	kf_autoclose int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	size_t size;
	const char *data = g_bytes_get_data(content, &size);

	for (ssize_t count; fd >= 0 && size > 0; data += count, size -= count)
		if ((count = TEMP_FAILURE_RETRY(write(fd, data, size))) < 0)
			return false;
	return fd >= 0;
}

static bool write_blob(const kf_checkout *checkout, int folder, const char *name, const char *state,
		       GError **error)
{
	const gint64 billion = 1000000000;
	const struct timespec time = { checkout->stamp / billion, checkout->stamp % billion };
	char *id;
	unsigned long mode = strtoul(state, &id, 8);
	g_autoptr(GBytes) content = kf_tree_read_id(checkout->tree, id + 1, error);

	if (!content)
		return false;

	bool written = mode == KFLOW_MODE_LINK
			       ? symlinkat(g_bytes_get_data(content, NULL), folder, name) == 0
			       : write_file(folder, name, mode & 0100 ? 0755 : 0644, content);
	return (written && utimensat(folder, name, (struct timespec[]){ time, time },
				     AT_SYMLINK_NOFOLLOW) == 0) ||
	       kf_fail_errno(error, "cannot write it");
}

/* The folder that was last written to, which the next path most often shares. */
struct place {
	int root, folder;
	char *path;
};

static bool write_path(const kf_checkout *checkout, struct place *place, const char *path,
		       GError **error)
{
	g_autofree char *state = kf_manifest_state(checkout->manifest, checkout->delta, path);
	g_autofree char *parent = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	bool is_absent = g_str_equal(state, KF_STATE_ABSENT);

	if (!kf_path_is_plain(path))
		return kf_fail(error, KF_ERROR_FAILED, "no checkout can have such a path");
	if (is_absent && strchr(path, '/')) {
		g_autofree char *outer =
			kf_manifest_state(checkout->manifest, checkout->delta, parent);

		if (!g_str_equal(outer, KF_STATE_FOLDER))
			return true; /* it goes with its folder */
	}
	if (g_strcmp0(parent, place->path) != 0) {
		kf_close(&place->folder);
		g_free(place->path);
		place->path = g_steal_pointer(&parent);
		if ((place->folder = open_folder(place->root, place->path)) < 0)
			return kf_fail_errno(error, "cannot create its folder");
	}
	if (is_absent)
		return mknodat(place->folder, name, S_IFCHR, 0) == 0 ||
		       kf_fail_errno(error, "cannot mark it as deleted");
	if (g_str_equal(state, KF_STATE_FOLDER))
		return mkdirat(place->folder, name, 0755) == 0 ||
		       kf_fail_errno(error, "cannot create it");
	return write_blob(checkout, place->folder, name, state, error);
}

bool kf_checkout_write(const kf_checkout *checkout, const GPtrArray *paths, const char *folder,
		       GError **error)
{
	kf_autoclose int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct place place = { .root = root, .folder = -1 };
	bool ok = true;

	for (size_t i = 0; ok && i < paths->len; i++) {
		const char *path = paths->pdata[i];

		if (checkout->progress)
			checkout->progress(checkout->data, i, paths->len);
		ok = kf_take_turns(error) && (write_path(checkout, &place, path, error) ||
					      kf_fail_in(error, "exporting %s", path));
	}
	kf_close(&place.folder);
	g_free(place.path);
	return ok;
}

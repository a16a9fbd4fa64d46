#include <errno.h>
#include <sys/stat.h>

#include "ingest/sources/sources.h"
#include "lib/crash/pattern.h"
#include "lib/history/history.h"

#define DEEPEST_FOLDER 16
/* A smaller file takes no longer to read than to remember. */
#define SMALL_FILE (64 << 10)

static const char known_name[] =
	"(?i)(?:[./](?:eml|mbox|mbx|jsonl|ndjson)(?:\\.(?:gz|xz|zst))?|/(?:cur|new)/[^/]+)$";

static bool fail_errno(GError **error, const char *path)
{
	g_set_error(error, SOURCE_ERROR, 0, "cannot read %s: %s", path, g_strerror(errno));
	return false;
}

/* Any write changes a file's ctime, and nobody can set that back. */
static gint64 fingerprint(const char *path, const struct stat *file)
{
	g_autofree char *stamp =
		g_strdup_printf("%jd %jd %jd.%ld", (intmax_t)file->st_ino, (intmax_t)file->st_size,
				(intmax_t)file->st_ctim.tv_sec, file->st_ctim.tv_nsec);

	return digest_of("file", path, stamp, NULL);
}

static bool read_file(intake *in, const char *path, const struct stat *file, GError **error)
{
	bool is_large = S_ISREG(file->st_mode) && file->st_size > SMALL_FILE;
	gint64 broken = in->count.broken;

	if (is_large && intake_has_seen(in, fingerprint(path, file)))
		return true;

	g_autoptr(kf_stream) stream = kf_stream_of_file(path);
	if (!read_content(in, stream, path, error))
		return false;
	if (is_large && in->count.broken == broken && intake_goes_on(in))
		intake_mark_seen(in, fingerprint(path, file));
	return true;
}

static bool read_folder(intake *in, const char *folder, int depth, unsigned *found, GError **error);

/* One bad file does not spoil a folder. */
static void read_entry(intake *in, const char *path, int depth, unsigned *found)
{
	g_autoptr(GError) error = NULL;
	struct stat file;

	if (stat(path, &file) != 0)
		return;
	if (S_ISDIR(file.st_mode) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
		read_folder(in, path, depth + 1, found, &error);
	} else if (S_ISREG(file.st_mode) && kf_pattern_match(known_name, path, NULL)) {
		++*found;
		read_file(in, path, &file, &error);
	}
	if (error)
		intake_broken(in, "%s", error->message);
}

static bool read_folder(intake *in, const char *folder, int depth, unsigned *found, GError **error)
{
	if (kf_history_is_repository(folder)) {
		++*found;
		return read_repository(in, folder, error);
	}
	if (depth > DEEPEST_FOLDER) {
		errno = ELOOP;
		return fail_errno(error, folder);
	}

	g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
	if (!entries)
		return false;
	/* An empty maildir is no mistake. */
	*found += g_str_has_suffix(folder, "/cur");
	for (const char *name; intake_goes_on(in) && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		/* macOS leaves these beside the files that it copies. */
		if (!g_str_has_prefix(name, "._"))
			read_entry(in, path, depth, found);
	}
	return true;
}

bool read_path(intake *in, const char *path, GError **error)
{
	struct stat file;
	unsigned found = 0;

	if (stat(path, &file) != 0)
		return fail_errno(error, path);
	if (!S_ISDIR(file.st_mode))
		return read_file(in, path, &file, error);
	if (!read_folder(in, path, 0, &found, error))
		return false;
	if (!found)
		g_set_error(
			error, SOURCE_ERROR, 0,
			"%s has no maildir, repository, *.mbox, *.eml or *.jsonl; name its files one by one",
			path);
	return found;
}

#include "sandbox/vm/machine/unpack.h"

#include <archive.h>
#include <fcntl.h>
#include <string.h>

#include "base/util.h"

#define CHUNK_SIZE 65536

typedef struct archive reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reader, archive_read_free)

typedef bool sink(void *data, const char *chunk, size_t size, GError **error);

static bool fail_to_read(reader *archive, const char *path, GError **error)
{
	const char *reason = archive_error_string(archive);

	return kf_fail(error, KF_ERROR_MISTAKE, "cannot read %s: %s", path,
		       reason ? reason : "it is empty or cut short");
}

static reader *open_reader(const char *path, GError **error)
{
	g_autoptr(reader) archive = archive_read_new();
	struct archive_entry *entry;

	archive_read_support_filter_xz(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	if (archive_read_open_filename(archive, path, CHUNK_SIZE) != ARCHIVE_OK ||
	    archive_read_next_header(archive, &entry) != ARCHIVE_OK) {
		fail_to_read(archive, path, error);
		return NULL;
	}
	return g_steal_pointer(&archive);
}

bool kf_is_packed(const char *path)
{
	g_autoptr(reader) archive = open_reader(path, NULL);

	return archive && archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE;
}

static bool unpack(const char *path, guint64 limit, sink *take, void *data, GError **error)
{
	g_autoptr(reader) archive = open_reader(path, error);
	char chunk[CHUNK_SIZE];
	guint64 total = 0;

	if (!archive)
		return false;
	for (la_ssize_t count; (count = archive_read_data(archive, chunk, sizeof(chunk)));) {
		if (count < 0)
			return fail_to_read(archive, path, error);
		total += count;
		if (total > limit)
			return kf_fail(error, KF_ERROR_MISTAKE, "%s holds more than %u MiB", path,
				       (unsigned)(limit >> 20));
		if (!take(data, chunk, count, error))
			return false;
	}
	return true;
}

static bool write_sparsely(void *data, const char *chunk, size_t size, GError **error)
{
	FILE *file = data;
	bool is_zero = !chunk[0] && !memcmp(chunk, chunk + 1, size - 1);

	if (is_zero ? fseeko(file, size, SEEK_CUR) < 0 : fwrite(chunk, size, 1, file) != 1)
		return kf_fail_errno(error, "cannot unpack into the cache");
	return true;
}

bool kf_unpack_file(const char *from, const char *to, guint64 limit, GError **error)
{
	FILE *file = fopen(to, "we");

	if (!file)
		return kf_fail_errno(error, "cannot create %s", to);

	bool done = unpack(from, limit, write_sparsely, file, error);
	if (done && (fflush(file) || ftruncate(fileno(file), ftello(file)) < 0))
		done = kf_fail_errno(error, "cannot write %s", to);
	fclose(file);
	return done;
}

static bool append(void *data, const char *chunk, size_t size, G_GNUC_UNUSED GError **error)
{
	g_byte_array_append(data, (const guint8 *)chunk, size);
	return true;
}

GBytes *kf_unpack_bytes(const char *from, guint64 limit, GError **error)
{
	g_autoptr(GByteArray) content = g_byte_array_new();

	if (!unpack(from, limit, append, content, error))
		return NULL;
	return g_byte_array_free_to_bytes(g_steal_pointer(&content));
}

#include "lib/search/sealed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BUFFER_SIZE ((size_t)2 << 20)
/* A cache must not be what fills a disk. It spares this much, or a tenth of a small one. */
#define SPARED_BYTES ((guint64)1 << 30)

struct kf_draft {
	char *path, *draft_path;
	int fd, error;
	guint64 seed;
	GArray *checksums;
	size_t buffered;
	guint8 buffer[BUFFER_SIZE];
};

guint64 kf_sealed_checksum(const void *block, guint64 seed, guint64 number)
{
	return XXH3_64bits(block, KF_BLOCK_SIZE) + seed + number;
}

void kf_sealed_init(kf_sealed *file, GBytes *bytes, guint64 seed)
{
	size_t blocks = g_bytes_get_size(bytes) / (KF_BLOCK_SIZE + sizeof(guint64));

	*file = (kf_sealed){
		.bytes = bytes,
		.data = g_bytes_get_data(bytes, NULL),
		.size = blocks * KF_BLOCK_SIZE,
		.seed = seed,
		.checked = g_malloc0(blocks),
	};
}

void kf_sealed_clear(kf_sealed *file)
{
	g_bytes_unref(file->bytes);
	g_free(file->checked);
	*file = (kf_sealed){ 0 };
}

static bool is_intact(const kf_sealed *file, guint64 block)
{
	const guint64 *checksums = (const void *)(file->data + file->size);

	if (__atomic_load_n(&file->checked[block], __ATOMIC_RELAXED))
		return true;
	if (kf_sealed_checksum(file->data + block * KF_BLOCK_SIZE, file->seed, block) !=
	    checksums[block])
		return false;
	__atomic_store_n(&file->checked[block], true, __ATOMIC_RELAXED);
	return true;
}

const void *kf_sealed_read(const kf_sealed *file, guint64 offset, guint64 size)
{
	if (!file->size || offset > file->size || size > file->size - offset)
		return NULL;
	for (guint64 block = offset / KF_BLOCK_SIZE; block * KF_BLOCK_SIZE < offset + size; block++)
		if (!is_intact(file, block))
			return NULL;
	return file->data + offset;
}

kf_draft *kf_draft_new(const char *path, guint64 seed)
{
	kf_draft *draft = g_malloc(sizeof(*draft));

	draft->path = g_strdup(path);
	draft->draft_path = g_strconcat(path, ".XXXXXX" KF_DRAFT_SUFFIX, NULL);
	draft->fd = g_mkstemp_full(draft->draft_path, O_WRONLY | O_CLOEXEC, 0600);
	draft->error = draft->fd < 0 ? errno : 0;
	draft->seed = seed;
	draft->checksums = g_array_new(FALSE, FALSE, sizeof(guint64));
	draft->buffered = 0;
	return draft;
}

static bool has_room(int fd, size_t size)
{
	struct statvfs disk;

	return fstatvfs(fd, &disk) < 0 ||
	       disk.f_bavail * disk.f_frsize >=
		       size + MIN(SPARED_BYTES, disk.f_blocks * disk.f_frsize / 10) ||
	       !disk.f_blocks;
}

static void write_out(kf_draft *draft, const void *data, size_t size)
{
	if (!draft->error && !has_room(draft->fd, size))
		draft->error = ENOSPC;
	for (size_t done = 0; !draft->error && done < size;) {
		ssize_t count = TEMP_FAILURE_RETRY(write(draft->fd, data + done, size - done));

		if (count < 0)
			draft->error = errno;
		done += count;
	}
}

static void flush(kf_draft *draft)
{
	size_t padding = -draft->buffered % KF_BLOCK_SIZE;

	memset(draft->buffer + draft->buffered, 0, padding);
	for (size_t at = 0; at < draft->buffered; at += KF_BLOCK_SIZE) {
		guint64 checksum =
			kf_sealed_checksum(draft->buffer + at, draft->seed, draft->checksums->len);

		g_array_append_val(draft->checksums, checksum);
	}
	write_out(draft, draft->buffer, draft->buffered + padding);
	draft->buffered = 0;
}

void kf_draft_write(kf_draft *draft, const void *data, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, BUFFER_SIZE - draft->buffered);
		memcpy(draft->buffer + draft->buffered, data + done, part);
		draft->buffered += part;
		if (draft->buffered == BUFFER_SIZE)
			flush(draft);
	}
}

bool kf_draft_has_failed(const kf_draft *draft)
{
	return draft->error;
}

/* Nothing is synced: what a power failure spoils is damage like any other. */
bool kf_draft_publish(kf_draft *draft, GError **error)
{
	flush(draft);
	write_out(draft, draft->checksums->data, draft->checksums->len * sizeof(guint64));
	if (!draft->error && rename(draft->draft_path, draft->path) < 0)
		draft->error = errno;
	if (draft->error)
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(draft->error),
			    "cannot write %s: %s", draft->path, g_strerror(draft->error));
	return !draft->error;
}

void kf_draft_free(kf_draft *draft)
{
	if (draft->fd >= 0) {
		unlink(draft->draft_path);
		close(draft->fd);
	}
	g_array_unref(draft->checksums);
	g_free(draft->draft_path);
	g_free(draft->path);
	g_free(draft);
}

#include "sandbox/vm/machine/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/task.h"
#include "base/util.h"

#define DEPTH_LIMIT 128
#define SIZE_LIMIT ((guint64)KF_SCRATCH_DISK_GIB << 30)
#define COST_OF_ENTRY 4096
#define SILENCE_LIMIT 120

/* Everything is created anew, by a single name, in a folder that was itself created here. */
struct kf_tree_writer {
	struct node {
		int fd;
		struct kf_entry entry;
	} folders[DEPTH_LIMIT], file;
	size_t depth;
	guint64 size;
	struct timespec now;
};

kf_tree_writer *kf_tree_writer_new(const char *folder, GError **error)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0) {
		kf_fail_errno(error, "cannot open %s", folder);
		return NULL;
	}

	kf_tree_writer *writer = g_new0(kf_tree_writer, 1);
	writer->folders[writer->depth++].fd = fd;
	writer->file.fd = -1;
	clock_gettime(CLOCK_REALTIME, &writer->now);
	return writer;
}

void kf_tree_writer_free(kf_tree_writer *writer)
{
	if (!writer)
		return;
	while (writer->depth)
		close(writer->folders[--writer->depth].fd);
	kf_close(&writer->file.fd);
	g_free(writer);
}

bool kf_tree_writer_is_done(const kf_tree_writer *writer)
{
	return !writer->depth;
}

static bool refuse(GError **error, const char *what)
{
	return kf_fail(error, KF_ERROR_FAILED, "the build's VM sent %s", what);
}

/* The owner keeps the right to read and remove it, and nothing becomes set-user-ID. */
static void finish(struct node *node)
{
	const struct kf_entry *entry = &node->entry;
	struct timespec times[] = { { 0, UTIME_OMIT }, { entry->seconds, entry->nanoseconds } };

	if (node->fd >= 0 && entry->mode) {
		fchmod(node->fd, (entry->mode & 0777) | (S_ISDIR(entry->mode) ? 0700 : 0400));
		futimens(node->fd, times);
	}
	kf_close(&node->fd);
}

static bool create_folder(struct node *folder, int parent, const char *name)
{
	if (mkdirat(parent, name, 0700) < 0)
		return false;
	folder->fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return folder->fd >= 0 &&
	       (!folder->entry.opaque || !fsetxattr(folder->fd, "user.overlay.opaque", "y", 1, 0));
}

static bool create(kf_tree_writer *writer, struct kf_entry entry, const char *name,
		   const char *target)
{
	int parent = writer->folders[writer->depth - 1].fd;

	switch (entry.mode & S_IFMT) {
	case S_IFDIR:
		writer->folders[writer->depth] = (struct node){ -1, entry };
		return create_folder(&writer->folders[writer->depth++], parent, name);
	case S_IFLNK:
		return symlinkat(target, parent, name) == 0;
	case S_IFCHR:
		return mknodat(parent, name, S_IFCHR, 0) == 0;
	default:
		writer->file.entry = entry;
		writer->file.fd =
			openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		return writer->file.fd >= 0;
	}
}

static bool take_entry(kf_tree_writer *writer, const kf_guest_message *message, GError **error)
{
	struct kf_entry entry;

	if (message->size <= sizeof(entry))
		return refuse(error, "a file with no name");
	memcpy(&entry, message->payload, sizeof(entry));
	/* A guest's clock may run fast, and make would then miss the next edit. */
	if (entry.seconds > writer->now.tv_sec ||
	    (entry.seconds == writer->now.tv_sec && entry.nanoseconds > writer->now.tv_nsec)) {
		entry.seconds = writer->now.tv_sec;
		entry.nanoseconds = writer->now.tv_nsec;
	}

	const char *name = message->payload + sizeof(entry);
	const char *target = name + strlen(name) + 1;
	if (strchr(name, '/') || target >= message->payload + message->size)
		return refuse(error, "a malformed file name");
	if (writer->depth == DEPTH_LIMIT)
		return refuse(error, "folders that nest too deeply");
	return create(writer, entry, name, target) ||
	       kf_fail_errno(error, "cannot keep the build's file %s", name);
}

static bool take_data(kf_tree_writer *writer, const kf_guest_message *message, GError **error)
{
	for (size_t done = 0; done < message->size;) {
		ssize_t count =
			write(writer->file.fd, message->payload + done, message->size - done);

		if (count < 0)
			return kf_fail_errno(error, "cannot keep a file of the build");
		done += count;
	}
	return true;
}

bool kf_tree_writer_take(kf_tree_writer *writer, const kf_guest_message *message, GError **error)
{
	writer->size += message->type == KF_DATA ? message->size + 1 : COST_OF_ENTRY;
	if (writer->size > SIZE_LIMIT || !writer->depth)
		return refuse(error, "more than its disk holds");
	if (message->type == KF_DATA)
		return take_data(writer, message, error);

	finish(&writer->file);
	if (message->type == KF_ENTRY)
		return take_entry(writer, message, error);
	if (message->type != KF_LEAVE)
		return refuse(error, message->type == KF_FAILED ? message->payload : "nonsense");
	finish(&writer->folders[--writer->depth]);
	return true;
}

bool kf_guest_fetch_tree(kf_guest *guest, const char *from, const char *to, GError **error)
{
	g_autoptr(kf_tree_writer) writer = kf_tree_writer_new(to, error);
	g_autoptr(kf_console) console = kf_console_new(NULL, NULL);
	gint64 deadline = kf_deadline_in(SILENCE_LIMIT);

	if (!writer)
		return false;
	kf_guest_send(guest, KF_SEND_TREE, from, strlen(from) + 1);
	while (!kf_tree_writer_is_done(writer)) {
		g_autofree kf_guest_message *message = kf_guest_wait(guest, console, deadline);

		if (message && !kf_tree_writer_take(writer, message, error))
			return false;
		if (message)
			deadline = kf_deadline_in(SILENCE_LIMIT);
		else if (kf_guest_is_gone(guest) || g_get_monotonic_time() >= deadline)
			return refuse(error, "only a part of its files");
	}
	return true;
}

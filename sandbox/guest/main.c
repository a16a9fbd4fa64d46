#include <fcntl.h>
#include <linux/random.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/time.h>
#include <unistd.h>

#include "guest.h"

/* Stays open, because an image hides the initramfs. */
static int store = -1;
/* Where KF_DATA goes. */
static int file = -1;

static const char *word(const struct message *message, int index)
{
	const char *at = message->payload;

	while (index--)
		at += strlen(at) + 1;
	return at;
}

static void synchronise(const struct message *message)
{
	struct kf_sync sync;

	memcpy(&sync, message->payload, sizeof(sync));
	settimeofday(&(struct timeval){ sync.microseconds / 1000000, sync.microseconds % 1000000 },
		     NULL);

	/* Credited, or getrandom() would wait for long in a guest that has no devices. */
	struct {
		int bits, size;
		uint8_t bytes[sizeof(sync.entropy)];
	} entropy = { 8 * sizeof(sync.entropy), sizeof(sync.entropy), { 0 } };
	int pool = open("/dev/urandom", O_WRONLY | O_CLOEXEC);

	if (pool < 0)
		return;
	memcpy(entropy.bytes, sync.entropy, sizeof(sync.entropy));
	ioctl(pool, RNDADDENTROPY, &entropy);
	ioctl(pool, RNDRESEEDCRNG);
	close(pool);
}

static void take_file(const char *name, const char *path)
{
	make_room(path);
	if (linkat(store, name, AT_FDCWD, path, 0) == 0)
		return;

	int from = openat(store, name, O_RDONLY | O_CLOEXEC), to = create_file(path);
	ssize_t count;

	while ((count = sendfile(to, from, NULL, KF_PAYLOAD_LIMIT)) > 0)
		;
	if (count < 0)
		fail("cannot write %s", path);
	close(from);
	close(to);
}

static void mount_as_told(const struct message *message)
{
	const char *source = word(message, 0), *target = word(message, 1), *type = word(message, 2);

	make_folders(target);
	if (mount(source, target, type, strcmp(type, "bind") ? 0 : MS_BIND, word(message, 3)) < 0)
		fail("cannot mount %s (%s)", target, type);
}

static void serve(struct message *message)
{
	/* A file that is open for writing cannot be run. */
	if (file >= 0 && message->frame.type != KF_DATA) {
		close(file);
		file = -1;
	}
	switch (message->frame.type) {
	case KF_SYNC:
		synchronise(message);
		break;
	case KF_MOUNT:
		mount_as_told(message);
		break;
	case KF_FOLDER:
		make_folders(word(message, 0));
		break;
	case KF_DEVICES:
		make_plain_devices(word(message, 0));
		break;
	case KF_SYMLINK:
		make_room(word(message, 1));
		if (symlink(word(message, 0), word(message, 1)) < 0)
			fail("cannot create %s", word(message, 1));
		break;
	case KF_NEW_FILE:
		file = create_file(word(message, 0));
		break;
	case KF_DATA:
		if (!write_all(file, message->payload, message->frame.size))
			fail("cannot write a file");
		break;
	case KF_TAKE_FILE:
		take_file(word(message, 0), word(message, 1));
		break;
	case KF_RUN:
		run_command(message);
		break;
	case KF_SEND_TREE:
		end_other_processes();
		send_tree(word(message, 0));
		break;
	default:
		break;
	}
}

int main(void)
{
	bool use_image = exists(KF_GUEST_USE_IMAGE), use_init = exists(KF_GUEST_USE_INIT);

	/* It mounts and kills without asking, which is no thing to do to a real machine. */
	if (getpid() != 1 || !exists(KF_GUEST_STORE))
		return 2;

	store = open(KF_GUEST_STORE, O_PATH | O_DIRECTORY | O_CLOEXEC);
	mount_basics();
	load_modules();
	link_open();
	if (use_image)
		enter_image();
	if (use_init)
		start_image_init();
	furnish_system();

	link_send(KF_READY, NULL, 0);
	for (;;)
		serve(link_receive());
}

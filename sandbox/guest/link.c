#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "guest.h"

static enum {
	VIRTIO,
	SERIAL,
	CONSOLE,
} kind;
static int fd = -1;

/* The driver learns of its port a moment after it has found the device. */
static int open_virtio_port(void)
{
	glob_t found;

	if (glob("/sys/bus/virtio/drivers/virtio_console/virtio*", 0, NULL, &found))
		return -1;

	char path[64];
	snprintf(path, sizeof(path), "/dev/vport%sp1",
		 strrchr(found.gl_pathv[0], '/') + strlen("/virtio"));
	globfree(&found);
	return await_path(path, 5) ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

static int open_serial_port(const char *path)
{
	int port = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios mode;

	if (port < 0)
		return -1;
	if (tcgetattr(port, &mode) < 0) {
		close(port);
		return -1;
	}
	cfmakeraw(&mode);
	cfsetspeed(&mode, B115200);
	mode.c_cflag |= CLOCAL;
	tcsetattr(port, TCSANOW, &mode);
	return port;
}

void link_open(void)
{
	kind = VIRTIO;
	if ((fd = open_virtio_port()) >= 0)
		return;
	kind = SERIAL;
	if ((fd = open_serial_port("/dev/ttyS1")) >= 0)
		return;
	kind = CONSOLE;
	fd = open_serial_port("/dev/console");
}

int link_fd(void)
{
	return fd;
}

bool link_is_console(void)
{
	return kind == CONSOLE;
}

static void receive(void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(fd, (char *)buffer + done, size - done);

		if (count > 0)
			done += count;
		else
			sleep_ms(10); /* no host is connected while the guest is being restored */
	}
}

struct message *link_receive(void)
{
	static struct message message;

	receive(&message.frame, sizeof(message.frame));
	if (message.frame.size > KF_PAYLOAD_LIMIT) {
		errno = EPROTO;
		fail("cannot understand the host");
	}
	receive(message.payload, message.frame.size);
	message.payload[message.frame.size] = '\0';
	return &message;
}

static void spell(const void *data, size_t size)
{
	const unsigned char *bytes = data;
	unsigned char spelt[3 * 512];
	size_t length = 0;

	for (size_t i = 0; i < size; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see the bytes of a struct */
		spelt[length++] = KF_SERIAL_LEAD | bytes[i] >> 6;
		spelt[length++] = KF_SERIAL_DIGIT | (bytes[i] >> 3 & 7);
		spelt[length++] = KF_SERIAL_DIGIT | (bytes[i] & 7);
		if (length == sizeof(spelt) || i == size - 1) {
			write_all(fd, spelt, length);
			length = 0;
		}
	}
}

void link_send(enum kf_frame_type type, const void *payload, size_t size)
{
	struct kf_frame frame = { type, size };

	if (kind == VIRTIO) {
		write_all(fd, &frame, sizeof(frame));
		write_all(fd, payload, size);
		return;
	}
	write_all(fd, &(unsigned char){ KF_SERIAL_START }, 1);
	spell(&frame, sizeof(frame));
	spell(payload, size);
	tcdrain(fd);
}

void fail(const char *format, ...)
{
	const char *reason = strerror(errno);
	char what[512], text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	link_send(KF_FAILED, text, snprintf(text, sizeof(text), "%s: %s", what, reason));
	/* The end of process 1 would be a panic, and look like the kernel's fault. */
	for (;;)
		pause();
}

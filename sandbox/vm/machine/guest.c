#include "sandbox/vm/machine/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/util.h"

#define PIPE_SIZE (1 << 20)
#define GATHER_MICROSECONDS 2000

/*
 * The virtio port is a socket, which tells who QEMU is and when it has gone. The serial ports are
 * pipes. QEMU writes to them byte by byte, a socket is full after some hundred writes, and a kernel
 * drops what its console does not take at once: a busy host would lose parts of reports.
 */
struct kf_guest {
	struct port {
		int from_guest, to_guest;
		kf_decoder decoder;
	} ports[KF_PORTS];
	int listener;
	bool has_ended, is_drained;

	kf_port port; /* KF_PORTS until it is known */
	GQueue inbox;
	GByteArray *outbox;
	size_t sent;
};

char *kf_port_path(const char *folder, kf_port port)
{
	return g_strdup_printf("%s/port-%d", folder, port);
}

static bool make_socket(int *fd, const char *path, GError **error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	g_strlcpy(address.sun_path, path, sizeof(address.sun_path));
	unlink(path);
	*fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (bind(*fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(*fd, 1) < 0)
		return kf_fail_errno(error, "cannot listen at %s", path);
	return true;
}

static bool make_pipe(int *fd, const char *stem, const char *ending, GError **error)
{
	g_autofree char *path = g_strconcat(stem, ending, NULL);

	unlink(path);
	if (mkfifo(path, 0600) == 0)
		*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd >= 0 || kf_fail_errno(error, "cannot create %s", path);
}

static bool make_port(kf_guest *guest, const char *folder, kf_port which, GError **error)
{
	g_autofree char *path = kf_port_path(folder, which);
	struct port *port = &guest->ports[which];

	if (which == KF_PORT_VIRTIO)
		return make_socket(&guest->listener, path, error);
	if (!make_pipe(&port->to_guest, path, ".in", error) ||
	    !make_pipe(&port->from_guest, path, ".out", error))
		return false;
	if (which == KF_PORT_CONSOLE)
		fcntl(port->from_guest, F_SETPIPE_SZ, PIPE_SIZE);
	return true;
}

kf_guest *kf_guest_listen(const char *folder, GError **error)
{
	g_autoptr(kf_guest) guest = g_new0(kf_guest, 1);

	guest->listener = -1;
	guest->port = KF_PORTS;
	guest->outbox = g_byte_array_new();
	for (kf_port i = 0; i < KF_PORTS; i++)
		guest->ports[i] = (struct port){ -1, -1, { .spelt = i != KF_PORT_VIRTIO } };
	for (kf_port i = 0; i < KF_PORTS; i++)
		if (!make_port(guest, folder, i, error))
			return NULL;
	return g_steal_pointer(&guest);
}

pid_t kf_guest_accept(kf_guest *guest)
{
	struct port *port = &guest->ports[KF_PORT_VIRTIO];
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);

	TEMP_FAILURE_RETRY(poll(&(struct pollfd){ guest->listener, POLLIN, 0 }, 1, -1));
	port->from_guest = accept4(guest->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (port->from_guest < 0)
		return -1;
	port->to_guest = fcntl(port->from_guest, F_DUPFD_CLOEXEC, 0);
	getsockopt(port->from_guest, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer.pid;
}

void kf_guest_stop_listening(kf_guest *guest)
{
	shutdown(guest->listener, SHUT_RDWR);
}

void kf_guest_free(kf_guest *guest)
{
	if (!guest)
		return;
	for (struct port *port = guest->ports; port < guest->ports + KF_PORTS; port++) {
		kf_close(&port->from_guest);
		kf_close(&port->to_guest);
		kf_decoder_reset(&port->decoder);
	}
	kf_close(&guest->listener);
	g_queue_clear_full(&guest->inbox, g_free);
	g_byte_array_unref(guest->outbox);
	g_free(guest);
}

kf_port kf_guest_port(const kf_guest *guest)
{
	return guest->port;
}

void kf_guest_set_port(kf_guest *guest, kf_port port)
{
	guest->port = port;
}

void kf_guest_send(kf_guest *guest, enum kf_frame_type type, const void *payload, size_t size)
{
	struct kf_frame header = { type, size };

	g_byte_array_append(guest->outbox, (const guint8 *)&header, sizeof(header));
	g_byte_array_append(guest->outbox, payload, size);
}

static void write_port(kf_guest *guest)
{
	ssize_t count = write(guest->ports[guest->port].to_guest, guest->outbox->data + guest->sent,
			      guest->outbox->len - guest->sent);

	if (count > 0)
		guest->sent += count;
}

/* Junk on the other ports must not pass for the guest program. */
static void sort_messages(kf_guest *guest, kf_port from, GQueue *messages)
{
	for (kf_guest_message *message; (message = g_queue_pop_head(messages));) {
		if (guest->port == KF_PORTS &&
		    (message->type == KF_READY || message->type == KF_FAILED))
			guest->port = from;
		if (guest->port == from)
			g_queue_push_tail(&guest->inbox, message);
		else
			g_free(message);
	}
}

static void read_port(kf_guest *guest, kf_port which, kf_console *console)
{
	struct port *port = &guest->ports[which];
	guint8 chunk[65536];

	/* Waking for each byte would take the processor from the guest. */
	if (port->decoder.spelt && !guest->has_ended)
		g_usleep(GATHER_MICROSECONDS);

	ssize_t count = read(port->from_guest, chunk, sizeof(chunk));

	if (count <= 0) {
		if (!count || (errno != EAGAIN && errno != EINTR)) {
			kf_close(&port->from_guest);
			guest->has_ended = true;
		}
		return;
	}

	g_autoptr(GString) text = g_string_new(NULL);
	GQueue messages = G_QUEUE_INIT;

	kf_decoder_feed(&port->decoder, chunk, count, &messages, text);
	sort_messages(guest, which, &messages);
	if (which == KF_PORT_CONSOLE)
		kf_console_add(console, text->str, text->len);
}

bool kf_guest_is_gone(const kf_guest *guest)
{
	return guest->is_drained && !guest->inbox.length;
}

kf_guest_message *kf_guest_wait(kf_guest *guest, kf_console *console, gint64 deadline)
{
	bool has_mail =
		guest->port < KF_PORTS && guest->sent < guest->outbox->len && !guest->has_ended;
	struct pollfd fds[KF_PORTS + 1];
	gint64 left = deadline - g_get_monotonic_time();

	if (guest->inbox.length || guest->is_drained)
		return g_queue_pop_head(&guest->inbox);

	for (kf_port i = 0; i < KF_PORTS; i++)
		fds[i] = (struct pollfd){ guest->ports[i].from_guest, POLLIN, 0 };
	fds[KF_PORTS] =
		(struct pollfd){ has_mail ? guest->ports[guest->port].to_guest : -1, POLLOUT, 0 };
	if (!poll(fds, G_N_ELEMENTS(fds),
		  guest->has_ended ? 0 : CLAMP(left / 1000 + 1, 0, G_MAXINT)))
		guest->is_drained = guest->has_ended;

	if (fds[KF_PORTS].revents)
		write_port(guest);
	for (kf_port i = 0; i < KF_PORTS; i++)
		if (fds[i].revents)
			read_port(guest, i, console);
	return g_queue_pop_head(&guest->inbox);
}

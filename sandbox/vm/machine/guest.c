#include "sandbox/vm/machine/guest.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/util.h"

struct kf_guest {
	struct port {
		int listener, fd;
		kf_decoder decoder;
	} ports[KF_PORTS];
	kf_port port; /* KF_PORTS until it is known */
	GQueue inbox;
	GByteArray *outbox;
	size_t sent;
};

char *kf_port_path(const char *folder, kf_port port)
{
	return g_strdup_printf("%s/port-%d", folder, port);
}

static bool listen_at(struct port *port, const char *path, GError **error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	g_strlcpy(address.sun_path, path, sizeof(address.sun_path));
	unlink(path);
	port->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (bind(port->listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(port->listener, 1) < 0)
		return kf_fail_errno(error, "cannot listen at %s", path);
	return true;
}

kf_guest *kf_guest_listen(const char *folder, GError **error)
{
	g_autoptr(kf_guest) guest = g_new0(kf_guest, 1);

	guest->port = KF_PORTS;
	guest->outbox = g_byte_array_new();
	for (kf_port i = 0; i < KF_PORTS; i++)
		guest->ports[i] = (struct port){ -1, -1, { .spelt = i != KF_PORT_VIRTIO } };
	for (kf_port i = 0; i < KF_PORTS; i++) {
		g_autofree char *path = kf_port_path(folder, i);

		if (!listen_at(&guest->ports[i], path, error))
			return NULL;
	}
	return g_steal_pointer(&guest);
}

pid_t kf_guest_await_qemu(kf_guest *guest)
{
	struct port *console = &guest->ports[KF_PORT_CONSOLE];
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);

	TEMP_FAILURE_RETRY(poll(&(struct pollfd){ console->listener, POLLIN, 0 }, 1, -1));
	console->fd = accept4(console->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	getsockopt(console->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer.pid;
}

void kf_guest_stop_waiting(kf_guest *guest)
{
	shutdown(guest->ports[KF_PORT_CONSOLE].listener, SHUT_RDWR);
}

bool kf_guest_accept(kf_guest *guest, GError **error)
{
	for (struct port *port = guest->ports; port < guest->ports + KF_PORTS; port++) {
		if (port->fd < 0)
			port->fd =
				accept4(port->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
		kf_close(&port->listener);
	}
	return guest->ports[KF_PORT_CONSOLE].fd >= 0 ||
	       kf_fail(error, KF_ERROR_FAILED,
		       "QEMU did not connect to the console; libvirt must run on this machine");
}

void kf_guest_free(kf_guest *guest)
{
	if (!guest)
		return;
	for (struct port *port = guest->ports; port < guest->ports + KF_PORTS; port++) {
		kf_close(&port->listener);
		kf_close(&port->fd);
		kf_decoder_reset(&port->decoder);
	}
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

static void write_port(kf_guest *guest, const struct port *port)
{
	ssize_t count = send(port->fd, guest->outbox->data + guest->sent,
			     guest->outbox->len - guest->sent, MSG_NOSIGNAL);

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
	ssize_t count = read(port->fd, chunk, sizeof(chunk));

	if (count <= 0) {
		if (!count || (errno != EAGAIN && errno != EINTR))
			kf_close(&port->fd);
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
	for (kf_port i = 0; i < KF_PORTS; i++)
		if (guest->ports[i].fd >= 0)
			return false;
	return !guest->inbox.length;
}

kf_guest_message *kf_guest_wait(kf_guest *guest, kf_console *console, gint64 deadline)
{
	struct pollfd fds[KF_PORTS];
	gint64 left = deadline - g_get_monotonic_time();

	if (guest->inbox.length || kf_guest_is_gone(guest))
		return g_queue_pop_head(&guest->inbox);

	for (kf_port i = 0; i < KF_PORTS; i++) {
		bool has_mail = i == guest->port && guest->sent < guest->outbox->len;

		fds[i] =
			(struct pollfd){ guest->ports[i].fd, POLLIN | (has_mail ? POLLOUT : 0), 0 };
	}
	poll(fds, KF_PORTS, CLAMP(left / 1000 + 1, 0, G_MAXINT));
	for (kf_port i = 0; i < KF_PORTS; i++) {
		if (fds[i].revents & POLLOUT)
			write_port(guest, &guest->ports[i]);
		if (fds[i].revents & ~POLLOUT)
			read_port(guest, i, console);
	}
	return g_queue_pop_head(&guest->inbox);
}

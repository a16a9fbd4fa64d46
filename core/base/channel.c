#include "base/channel.h"

#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>

struct header {
	guint32 json_size;
	guint32 bytes_size;
};

void kf_message_clear(kf_message *message)
{
	g_clear_pointer(&message->json, json_decref);
	g_clear_pointer(&message->bytes, g_bytes_unref);
}

bool kf_channel_open(int *own_end, int *helper_end, GError **error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return kf_fail_errno(error, "cannot make a socket pair");
	*own_end = ends[0];
	*helper_end = ends[1];
	return g_unix_set_fd_nonblocking(ends[0], TRUE, error);
}

static bool check_sizes(size_t json_size, size_t bytes_size, GError **error)
{
	if (json_size > KF_MESSAGE_JSON_LIMIT)
		return kf_fail(error, KF_ERROR_CRASHED, "a message has more than %d MiB of JSON",
			       KF_MESSAGE_JSON_LIMIT >> 20);
	if (bytes_size > KF_MESSAGE_BYTES_LIMIT)
		return kf_fail(error, KF_ERROR_CRASHED, "a message has more than %d MiB of data",
			       KF_MESSAGE_BYTES_LIMIT >> 20);
	return true;
}

/* Called when a read or write moved nothing. Returns true if it is worth another try. */
static bool await(int fd, ssize_t result, GIOCondition events, gint64 deadline, GError **error)
{
	if (result < 0 && errno == EINTR)
		return true;
	if (result < 0 && errno == EAGAIN)
		return kf_wait_fd(fd, events, deadline, error);
	return kf_fail(error, KF_ERROR_CRASHED, "the other process has gone");
}

static void skip_sent(struct msghdr *message, size_t sent)
{
	for (; message->msg_iovlen && sent >= message->msg_iov->iov_len; message->msg_iovlen--)
		sent -= message->msg_iov++->iov_len;
	if (sent) {
		message->msg_iov->iov_base = (char *)message->msg_iov->iov_base + sent;
		message->msg_iov->iov_len -= sent;
	}
}

bool kf_channel_send(int fd, const json_t *json, GBytes *bytes, gint64 deadline, GError **error)
{
	g_autofree char *text = kf_json_dump(json);
	size_t size = 0;
	const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	if (!text)
		return kf_fail(error, KF_ERROR_CRASHED, "a message is not valid JSON");
	if (!check_sizes(strlen(text), size, error))
		return false;

	struct header header = { strlen(text), size };
	struct iovec parts[] = {
		{ &header, sizeof(header) },
		{ text, header.json_size },
		{ (void *)data, size },
	};
	struct msghdr rest = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts) };

	while (rest.msg_iovlen) {
		ssize_t sent = sendmsg(fd, &rest, MSG_NOSIGNAL);

		if (sent > 0)
			skip_sent(&rest, sent);
		else if (!await(fd, sent, G_IO_OUT, deadline, error))
			return false;
	}
	return true;
}

static bool read_exactly(int fd, void *buffer, size_t size, gint64 deadline, GError **error)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(fd, (char *)buffer + done, size - done);

		if (count > 0)
			done += count;
		else if (!await(fd, count, G_IO_IN, deadline, error))
			return false;
	}
	return true;
}

static GBytes *read_bytes(int fd, size_t size, gint64 deadline, GError **error)
{
	g_autofree char *data = g_malloc(size + 1);

	if (!read_exactly(fd, data, size, deadline, error))
		return NULL;
	data[size] = '\0';
	return g_bytes_new_take(g_steal_pointer(&data), size);
}

/* Parsed, "{}," takes eighty times its size, so a bound on bytes is none on memory. */
static bool check_value_count(const char *json, size_t size, GError **error)
{
	size_t count = 0;
	bool in_string = false;

	for (size_t i = 0; size > KF_MESSAGE_VALUE_LIMIT && i < size; i++) {
		in_string ^= json[i] == '"';
		count += !in_string && (json[i] == ',' || json[i] == '[' || json[i] == '{');
		i += json[i] == '\\';
	}
	return count <= KF_MESSAGE_VALUE_LIMIT ||
	       kf_fail(error, KF_ERROR_CRASHED, "a message has more than %d values",
		       KF_MESSAGE_VALUE_LIMIT);
}

bool kf_channel_receive(int fd, kf_message *message, gint64 deadline, GError **error)
{
	struct header header;

	kf_message_clear(message);
	if (!read_exactly(fd, &header, sizeof(header), deadline, error) ||
	    !check_sizes(header.json_size, header.bytes_size, error))
		return false;

	g_autoptr(GBytes) text = read_bytes(fd, header.json_size, deadline, error);
	if (!text || !check_value_count(g_bytes_get_data(text, NULL), header.json_size, error))
		return false;
	message->json = kf_json_parse(g_bytes_get_data(text, NULL), header.json_size, error);
	if (!message->json)
		return kf_fail_as(error, KF_ERROR_CRASHED);

	message->bytes = read_bytes(fd, header.bytes_size, deadline, error);
	return message->bytes;
}

json_t *kf_message_from_error(const GError *error)
{
	return json_pack("{s:o, s:s}", "error", kf_json_text(error->message, -1), "code",
			 kf_error_code_name(kf_error_code_of(error)));
}

bool kf_message_check(const json_t *json, GError **error)
{
	const char *message = kf_json_string(json, "error");

	return !message ||
	       kf_fail(error, kf_error_code_named(kf_json_string(json, "code")), "%s", message);
}

#include "mcp/link.h"

#include <errno.h>
#include <glib-unix.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/util.h"

#define CHUNK_SIZE 65536
/* A peer that asks and never listens is not heard any further. */
#define BACKLOG_LIMIT KF_MCP_LINE_LIMIT

struct kf_mcp_link {
	kf_mcp_listener listener;
	int in, out;
	guint in_watch, out_watch;

	GString *line;
	bool is_skipping; /* the rest of a line that is too long */

	GString *outbox;
	size_t sent;
};

static void end_line(kf_mcp_link *link)
{
	GString *line = link->line;

	if (strspn(line->str, " \t\r") < line->len)
		link->listener.heard(link->listener.data, line);
	g_string_truncate(line, 0);
	link->is_skipping = false;
}

static void extend_line(kf_mcp_link *link, const char *text, size_t size)
{
	if (link->is_skipping)
		return;
	if (link->line->len + size <= KF_MCP_LINE_LIMIT) {
		g_string_append_len(link->line, text, size);
		return;
	}
	link->is_skipping = true;
	g_string_truncate(link->line, 0);
	link->listener.heard(link->listener.data, NULL);
}

static void split_lines(kf_mcp_link *link, const char *text, const char *end)
{
	for (const char *newline; (newline = memchr(text, '\n', end - text)); text = newline + 1) {
		extend_line(link, text, newline - text);
		end_line(link);
	}
	extend_line(link, text, end - text);
}

static gboolean on_input(int fd, G_GNUC_UNUSED GIOCondition events, void *data)
{
	kf_mcp_link *link = data;
	char chunk[CHUNK_SIZE];
	ssize_t count = read(fd, chunk, sizeof(chunk));

	if (count > 0) {
		split_lines(link, chunk, chunk + count);
	} else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
		end_line(link);
		kf_close(&link->in);
		link->listener.changed(link->listener.data);
	}
	if (link->in >= 0 && link->outbox->len - link->sent <= BACKLOG_LIMIT)
		return G_SOURCE_CONTINUE;
	link->in_watch = 0;
	return G_SOURCE_REMOVE;
}

static void listen_again(kf_mcp_link *link)
{
	if (link->in >= 0 && !link->in_watch)
		link->in_watch =
			g_unix_fd_add(link->in, G_IO_IN | G_IO_HUP | G_IO_ERR, on_input, link);
}

/* O_NONBLOCK would also hit whoever shares the file. A pipe that is ready takes PIPE_BUF. */
static ssize_t write_without_waiting(int fd, const char *text, size_t size)
{
	ssize_t count = send(fd, text, size, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (count >= 0 || errno != ENOTSOCK)
		return count;
	if (poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 0) > 0)
		return write(fd, text, MIN(size, PIPE_BUF));
	errno = EAGAIN;
	return -1;
}

/* Returns whether nothing is left to write. */
static bool flush(kf_mcp_link *link)
{
	GString *outbox = link->outbox;

	while (link->out >= 0 && link->sent < outbox->len) {
		ssize_t count = write_without_waiting(link->out, outbox->str + link->sent,
						      outbox->len - link->sent);

		if (count >= 0)
			link->sent += count;
		else if (errno == EAGAIN || errno == EINTR)
			return false;
		else
			kf_close(&link->out);
	}
	g_string_truncate(outbox, 0);
	link->sent = 0;
	listen_again(link);
	link->listener.changed(link->listener.data);
	return true;
}

static gboolean on_room(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition events, void *data)
{
	kf_mcp_link *link = data;

	if (!flush(link))
		return G_SOURCE_CONTINUE;
	link->out_watch = 0;
	return G_SOURCE_REMOVE;
}

void kf_mcp_link_send(kf_mcp_link *link, json_t *message)
{
	g_autofree char *text = kf_json_dump(message);

	json_decref(message);
	g_string_append_c(g_string_append(link->outbox, text), '\n');
	if (!link->out_watch && !flush(link))
		link->out_watch =
			g_unix_fd_add(link->out, G_IO_OUT | G_IO_HUP | G_IO_ERR, on_room, link);
}

kf_mcp_link *kf_mcp_link_new(int in, int out, const kf_mcp_listener *listener)
{
	kf_mcp_link *link = g_new0(kf_mcp_link, 1);

	link->listener = *listener;
	link->in = in;
	link->out = out;
	link->line = g_string_new(NULL);
	link->outbox = g_string_new(NULL);
	listen_again(link);
	return link;
}

void kf_mcp_link_free(kf_mcp_link *link)
{
	g_clear_handle_id(&link->in_watch, g_source_remove);
	g_clear_handle_id(&link->out_watch, g_source_remove);
	kf_close(&link->in);
	kf_close(&link->out);
	g_string_free(link->line, TRUE);
	g_string_free(link->outbox, TRUE);
	g_free(link);
}

bool kf_mcp_link_can_hear(const kf_mcp_link *link)
{
	return link->in >= 0;
}

bool kf_mcp_link_can_send(const kf_mcp_link *link)
{
	return link->out >= 0;
}

bool kf_mcp_link_is_sending(const kf_mcp_link *link)
{
	return link->out_watch != 0;
}

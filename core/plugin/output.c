#include "plugin/output.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>

#include "base/text.h"
#include "base/util.h"

#define TAIL_SIZE 2000
#define PIPE_CAPACITY 65536

struct kf_output {
	int fd;
	guint watch;
	bool echo;
	size_t total;
	GString *tail;
};

static char *printable(const char *bytes, size_t size)
{
	g_autofree char *text = g_utf8_make_valid(bytes, size);

	return kf_text_printable(text);
}

static void take(kf_output *output, const char *bytes, size_t size)
{
	GString *tail = g_string_append_len(output->tail, bytes, size);

	output->total += size;
	if (tail->len > TAIL_SIZE)
		g_string_erase(tail, 0, tail->len - TAIL_SIZE);
	if (output->echo) {
		g_autofree char *text = printable(bytes, size);

		fputs(text, stderr);
	}
}

static void drain(kf_output *output)
{
	static char chunk[PIPE_CAPACITY];
	ssize_t count = output->watch ? read(output->fd, chunk, sizeof(chunk)) : -1;

	if (count > 0)
		take(output, chunk, count);
	if (count == 0 || kf_output_overflowed(output))
		g_clear_handle_id(&output->watch, g_source_remove);
}

static gboolean on_readable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition events, void *output)
{
	drain(output);
	return G_SOURCE_CONTINUE;
}

kf_output *kf_output_new(bool echo, int *writer, GError **error)
{
	int ends[2];

	if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
		return NULL;
	g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);
	*writer = ends[1];

	kf_output *output = g_new0(kf_output, 1);
	output->fd = ends[0];
	output->watch = g_unix_fd_add(output->fd, G_IO_IN | G_IO_HUP, on_readable, output);
	output->echo = echo;
	output->tail = g_string_new(NULL);
	return output;
}

void kf_output_free(kf_output *output)
{
	if (!output)
		return;
	if (output->echo)
		drain(output);
	g_clear_handle_id(&output->watch, g_source_remove);
	kf_close(&output->fd);
	g_string_free(output->tail, TRUE);
	g_free(output);
}

void kf_output_reset(kf_output *output)
{
	output->total = 0;
	g_string_truncate(output->tail, 0);
}

bool kf_output_overflowed(const kf_output *output)
{
	return output->total > KF_OUTPUT_LIMIT;
}

char *kf_output_tail(kf_output *output)
{
	drain(output);
	return g_strchomp(printable(output->tail->str, output->tail->len));
}

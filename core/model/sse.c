#include "model/sse.h"

#include <string.h>

#include "base/text.h"

void kf_sse_init(kf_sse *sse, void (*on_event)(void *listener, const GString *data), void *listener)
{
	*sse = (kf_sse){
		.on_event = on_event,
		.listener = listener,
		.other = g_string_new(NULL),
		.line = g_string_new(NULL),
		.data = g_string_new(NULL),
	};
}

void kf_sse_clear(kf_sse *sse)
{
	g_string_free(sse->other, true);
	g_string_free(sse->line, true);
	g_string_free(sse->data, true);
}

/* Takes the field's name off the front of LINE, if that is its name. */
static bool take_field(GString *line, const char *name)
{
	size_t length = strlen(name);

	if (strncmp(line->str, name, length) != 0 || line->str[length] != ':')
		return false;
	g_string_erase(line, 0, length + 1 + (line->str[length + 1] == ' '));
	return true;
}

static void append_line(GString *text, const GString *line)
{
	if (text->len > 0)
		g_string_append_c(text, '\n');
	g_string_append_len(text, line->str, line->len);
}

static void end_line(kf_sse *sse)
{
	GString *line = sse->line;

	g_string_erase(line, 0, kf_text_bom_length(line->str, line->len));
	if (line->len == 0) {
		if (sse->data->len > 0)
			sse->on_event(sse->listener, sse->data);
		g_string_truncate(sse->data, 0);
	} else if (take_field(line, "data")) {
		append_line(sse->data, line);
	} else if (!take_field(line, "") && !take_field(line, "event") && !take_field(line, "id") &&
		   !take_field(line, "retry")) {
		/* Older llama.cpp reports a failure in a field of its own. */
		take_field(line, "error");
		append_line(sse->other, line);
	}
	g_string_truncate(line, 0);
}

void kf_sse_feed(kf_sse *sse, const char *bytes, size_t size)
{
	for (const char *at = bytes; at < bytes + size; at++) {
		if (*at != '\r' && *at != '\n')
			g_string_append_c(sse->line, *at);
		else if (*at == '\r' || !sse->after_cr)
			end_line(sse);
		sse->after_cr = *at == '\r';
	}
}

void kf_sse_end(kf_sse *sse)
{
	end_line(sse);
	end_line(sse);
}

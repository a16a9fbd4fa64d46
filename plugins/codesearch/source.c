#include "source.h"

#include <string.h>

/* Three times Linux's largest. Tokens take several times the room of their text. */
#define FILE_SIZE_LIMIT (64 << 20)
#define LONGEST_LINE 1000

static bool is_assembly(const char *path)
{
	return g_str_has_suffix(path, ".S");
}

bool is_source_file(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && dot[1] && !dot[2] && strchr("chS", dot[1]);
}

bool is_source_entry(const kflow_entry *entry)
{
	return (entry->mode == KFLOW_MODE_FILE || entry->mode == KFLOW_MODE_EXECUTABLE) &&
	       is_source_file(entry->path);
}

source *source_parse(const char *path, const kflow_bytes *content)
{
	source *self = g_new(source, 1);

	self->path = path;
	self->content = content;
	self->tokens =
		kf_tokens_new(content->data, content->size > FILE_SIZE_LIMIT ? 0 : content->size);
	self->definitions = is_assembly(path) ? kf_assembly_definitions(self->tokens)
					      : kf_c_definitions(self->tokens);
	return self;
}

source *source_read(kflow_call *call, const char *path)
{
	const kflow_bytes *content = kflow_read(call, KFLOW_CURRENT, path);

	if (content && content->size > FILE_SIZE_LIMIT) {
		kflow_mistake(call, "%s is larger than %d MiB", path, FILE_SIZE_LIMIT >> 20);
		return NULL;
	}
	return content ? source_parse(path, content) : NULL;
}

void source_free(source *self)
{
	if (!self)
		return;
	g_ptr_array_unref(self->definitions);
	kf_tokens_free(self->tokens);
	g_free(self);
}

void source_print(const source *self, GString *out, unsigned first, unsigned last)
{
	const char *line = self->content->data, *end = line + self->content->size;

	if (end - line >= 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
		line += 3;
	for (unsigned number = 1; line < end && number <= last; number++) {
		const char *newline = memchr(line, '\n', end - line);
		size_t length = (newline ? newline : end) - line;

		if (number >= first) {
			size_t shown = length - (length && line[length - 1] == '\r');

			g_string_append_printf(out, "%4u:\t", number);
			g_string_append_len(out, line, MIN(shown, LONGEST_LINE));
			g_string_append(out, shown > LONGEST_LINE ? "...\n" : "\n");
		}
		line += length + 1;
	}
}

#include <glib.h>
#include <kflow/plugin.h>
#include <string.h>

#define MOST_LINES 100
/* Longer than any line that people write, and short enough to spare a model's context. */
#define LONGEST_LINE 4000
/* Like git, take a NUL this near the start as the sign of a binary file. */
#define SNIFFED_BYTES 8000

static void append_line(GString *out, json_int_t number, const char *line, size_t length)
{
	size_t shown = MIN(length, LONGEST_LINE);

	/* Cut between characters, none of which has more than four bytes. */
	while (shown < length && shown > LONGEST_LINE - 3 && (line[shown] & 0xc0) == 0x80)
		shown--;
	g_string_append_printf(out, "%4" JSON_INTEGER_FORMAT ":\t", number);
	g_string_append_len(out, line, shown);
	if (shown < length)
		g_string_append_printf(out, "... (%zu more bytes)", length - shown);
	g_string_append_c(out, '\n');
}

/* Returns the number of the last line that it looked at. */
static json_int_t append_lines(GString *out, const kflow_bytes *file, json_int_t first,
			       json_int_t count)
{
	const char *end = file->data + file->size;
	json_int_t number = 0;

	for (const char *line = file->data; line < end && count > 0;) {
		const char *newline = memchr(line, '\n', end - line);
		size_t length = (newline ? newline : end) - line;

		if (++number >= first) {
			append_line(out, number, line, length);
			count--;
		}
		line += length + 1;
	}
	return number;
}

static json_t *read_file(kflow_call *call, const json_t *args)
{
	const char *path = kflow_string(args, "File", "");
	json_int_t first = MAX(kflow_int(args, "FirstLine", 1), 1);
	json_int_t count = kflow_int(args, "LineCount", MOST_LINES);

	if (count < 1)
		return kflow_mistake(call, "LineCount must be at least 1");

	const kflow_bytes *file = kflow_read(call, KFLOW_CURRENT, path);
	if (!file)
		return NULL;
	if (memchr(file->data, '\0', MIN(file->size, SNIFFED_BYTES)))
		return kflow_mistake(call, "%s is a binary file of %zu bytes", path, file->size);

	g_autoptr(GString) out = g_string_new(NULL);
	json_int_t last = append_lines(out, file, first, MIN(count, MOST_LINES));
	if (first > MAX(last, 1))
		return kflow_mistake(call, "%s ends at line %" JSON_INTEGER_FORMAT, path, last);
	return json_pack("{s:o}", "Contents", kflow_text(out->str, out->len));
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "read-file",
	.description = "Read up to 100 numbered lines of a file in the source tree.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("File", KFLOW_STRING, "The path from the top of the tree"),
		KFLOW_FIELD("FirstLine", KFLOW_INT | KFLOW_OPTIONAL,
			    "Where to start; the first line is 1, which is the default"),
		KFLOW_FIELD("LineCount", KFLOW_INT | KFLOW_OPTIONAL,
			    "How many lines to read; 100 is the most, and the default")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Contents", KFLOW_STRING,
					    "The lines, each after its number and a tab")),
	.run = read_file,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &tool);

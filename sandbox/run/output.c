#include "sandbox/run/output.h"

#include <string.h>

static void drop_middle(kf_output *output, size_t limit)
{
	if (output->text->len <= limit)
		return;
	output->dropped += output->text->len - limit;
	g_string_erase(output->text, limit / 2, output->text->len - limit);
}

static void report_last_line(kf_output *output)
{
	const char *text = output->text->str;
	const char *end = memrchr(text, '\n', output->text->len);
	const char *start = end ? memrchr(text, '\n', end - text) : NULL;

	if (!end)
		return;
	start = start ? start + 1 : text;
	start += MIN(strspn(start, " \t"), (size_t)(end - start));
	kf_progress_say(output->progress, "line %" G_GUINT64_FORMAT ": %.*s", output->lines,
			(int)MIN(end - start, 200), start);
}

void kf_output_add(void *data, const char *bytes, size_t size)
{
	kf_output *output = data;

	for (size_t i = 0; i < size; i++)
		output->lines += bytes[i] == '\n';
	g_string_append_len(output->text, bytes, size);
	if (output->text->len > 2 * KF_OUTPUT_LIMIT)
		drop_middle(output, KF_OUTPUT_LIMIT);
	if (kf_progress_is_due(output->progress))
		report_last_line(output);
}

static GBytes *finish(kf_output *output, size_t limit)
{
	drop_middle(output, limit);
	if (output->dropped) {
		g_autofree char *notice = g_strdup_printf(
			"\n[%" G_GUINT64_FORMAT " bytes are left out]\n", output->dropped);

		g_string_insert(output->text, limit / 2, notice);
	}
	return g_string_free_to_bytes(g_steal_pointer(&output->text));
}

GBytes *kf_output_finish(kf_output *output)
{
	return finish(output, KF_OUTPUT_LIMIT);
}

GBytes *kf_output_cut(GBytes *text, size_t limit)
{
	kf_output output = { .text = g_string_new_len(g_bytes_get_data(text, NULL),
						      g_bytes_get_size(text)) };

	return finish(&output, limit < KF_OUTPUT_LIMIT ? limit : G_MAXSIZE);
}

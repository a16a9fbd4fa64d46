#include "workspace/patch/patch.h"

#define NOTE_LIMIT 20

kf_patch *kf_patch_new(GBytes *text, GError **error)
{
	kf_diff *diff = kf_diff_parse(kf_span_of(text), error);

	if (!diff)
		return NULL;

	kf_patch *patch = g_new(kf_patch, 1);
	*patch = (kf_patch){
		.info = { g_strdup(""), g_strdup(""), g_strdup(""), g_strdup(""), g_strdup("") },
		.file_name = g_strdup(""),
		.text = g_bytes_ref(text),
		.diff = diff,
		.level = KF_STRIP_UNKNOWN,
	};
	return patch;
}

void kf_patch_free(kf_patch *patch)
{
	if (!patch)
		return;
	g_free(patch->info.author);
	g_free(patch->info.date);
	g_free(patch->info.subject);
	g_free(patch->info.message);
	g_free(patch->info.headers);
	g_free(patch->file_name);
	kf_diff_free(patch->diff);
	g_bytes_unref(patch->text);
	g_free(patch);
}

GPtrArray *kf_patch_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)kf_patch_free);
}

void kf_patch_set(char **field, kf_span text)
{
	g_autoptr(GString) lines = g_string_sized_new(text.size);

	while (text.size) {
		kf_span line = kf_span_take(&text);

		if (lines->len)
			g_string_append_c(lines, '\n');
		kf_span_append(lines, line);
	}
	g_free(*field);
	*field = g_strchomp(g_utf8_make_valid(lines->str, lines->len));
}

void kf_patch_set_string(char **field, const char *text)
{
	if (text && *text)
		kf_patch_set(field, (kf_span){ text, strlen(text) });
}

kf_series *kf_series_new(const char *name)
{
	kf_series *series = g_new0(kf_series, 1);

	series->name = g_strdup(name);
	series->patches = kf_patch_array_new();
	series->notes = g_ptr_array_new_with_free_func(g_free);
	series->other_mails = g_string_new(NULL);
	return series;
}

void kf_series_free(kf_series *series)
{
	if (!series)
		return;
	g_free(series->name);
	g_ptr_array_unref(series->patches);
	g_ptr_array_unref(series->notes);
	g_string_free(series->other_mails, TRUE);
	g_free(series->base_commit);
	g_free(series->wanted);
	g_free(series);
}

void kf_series_note(kf_series *series, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *note = g_strdup_vprintf(format, args);
	va_end(args);

	if (series->notes->len < NOTE_LIMIT)
		g_ptr_array_add(series->notes, g_utf8_make_valid(note, -1));
	else if (series->notes->len == NOTE_LIMIT)
		g_ptr_array_add(series->notes, g_strdup("further notes are left out"));
}

size_t kf_series_length(const kf_series *series)
{
	return series->patches->len;
}

const kf_patch_info *kf_series_info(const kf_series *series, size_t index)
{
	return &((const kf_patch *)series->patches->pdata[index])->info;
}

const GPtrArray *kf_series_notes(const kf_series *series)
{
	return series->notes;
}

const char *kf_series_base_commit(const kf_series *series)
{
	return series->base_commit;
}

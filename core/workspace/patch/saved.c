/* A series as it is stored: a line of JSON, the text of each patch, and the other mails. */
#include "base/json.h"
#include "base/util.h"
#include "workspace/patch/patch.h"

#define VERSION 1

static json_t *describe_patch(const kf_patch *patch)
{
	const kf_patch_info *info = &patch->info;

	return json_pack("{ss ss ss ss ss ss si sb sI}", "author", info->author, "date", info->date,
			 "subject", info->subject, "message", info->message, "headers",
			 info->headers, "file", patch->file_name, "level", patch->level, "reversed",
			 patch->from == KF_NEW, "size", (json_int_t)g_bytes_get_size(patch->text));
}

GBytes *kf_series_save(const kf_series *series)
{
	json_t *patches = json_array(), *notes = json_array();

	kf_each(const kf_patch, patch, series->patches)
		json_array_append_new(patches, describe_patch(patch));
	kf_each(const char, note, series->notes)
		json_array_append_new(notes, json_string(note));

	g_autoptr(json_t) head = json_pack("{si so ss? so so}", "version", VERSION, "name",
					   kf_json_text(series->name, -1), "base",
					   series->base_commit, "notes", notes, "patches", patches);
	g_autofree char *line = kf_json_dump(head);
	GString *saved = g_string_append_c(g_string_new(line), '\n');

	kf_each(const kf_patch, patch, series->patches)
		kf_span_append(saved, kf_span_of(patch->text));
	g_string_append_len(saved, series->other_mails->str, series->other_mails->len);
	return g_string_free_to_bytes(saved);
}

static bool load_patch(kf_series *series, const json_t *entry, kf_span *texts, GError **error)
{
	size_t size = MIN((size_t)kf_json_int(entry, "size"), texts->size);
	g_autoptr(GBytes) text = g_bytes_new(texts->at, size);
	kf_patch *patch = kf_patch_new(text, error);

	if (!patch)
		return false;
	kf_patch_set_string(&patch->info.author, kf_json_string(entry, "author"));
	kf_patch_set_string(&patch->info.date, kf_json_string(entry, "date"));
	kf_patch_set_string(&patch->info.subject, kf_json_string(entry, "subject"));
	kf_patch_set_string(&patch->info.message, kf_json_string(entry, "message"));
	kf_patch_set_string(&patch->info.headers, kf_json_string(entry, "headers"));
	kf_patch_set_string(&patch->file_name, kf_json_string(entry, "file"));
	patch->level = kf_json_int(entry, "level");
	patch->from = kf_json_bool(entry, "reversed") ? KF_NEW : KF_OLD;
	g_ptr_array_add(series->patches, patch);
	*texts = kf_span_from(*texts, size);
	return true;
}

kf_series *kf_series_load(GBytes *saved, GError **error)
{
	kf_span texts = kf_span_of(saved), line = kf_span_take(&texts);
	g_autoptr(json_t) head = kf_json_parse(line.at, line.size, NULL);
	const json_t *patches = json_object_get(head, "patches");

	if (kf_json_int(head, "version") != VERSION || !kf_json_string(head, "name") ||
	    !json_array_size(patches)) {
		kf_fail(error, KF_ERROR_INPUT,
			"the stored patch is damaged, or was stored by a newer kflow");
		return NULL;
	}

	g_autoptr(kf_series) series = kf_series_new(kf_json_string(head, "name"));
	series->base_commit = g_strdup(kf_json_string(head, "base"));
	kf_json_each(note, json_object_get(head, "notes"))
		if (json_is_string(note))
			kf_series_note(series, "%s", json_string_value(note));
	kf_json_each(entry, patches)
		if (!load_patch(series, entry, &texts, error))
			return NULL;
	kf_span_append(series->other_mails, texts);
	return g_steal_pointer(&series);
}

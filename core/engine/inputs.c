#include "engine/inputs.h"

#include "base/files.h"
#include "base/text.h"

json_t *kf_input_read_text(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = kf_file_read(path, KF_INPUT_SIZE_LIMIT, error);
	if (!bytes)
		return NULL;

	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	size_t start = kf_text_bom_length(data, size);
	return kf_json_text(data + start, size - start);
}

char *kf_input_folder(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(absolute) : NULL;
}

char *kf_input_locate(const char *path, const char *folder)
{
	g_autofree char *beside = g_canonicalize_filename(path, folder);

	if (g_file_test(beside, G_FILE_TEST_EXISTS) || !g_file_test(path, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&beside);
	return g_canonicalize_filename(path, NULL);
}

static json_t *expand(json_t *value, const char *folder, GError **error)
{
	const char *text = json_string_value(value);

	if (text && g_str_has_prefix(text, "@@"))
		return json_string(text + 1);
	if (text && *text == '@') {
		g_autofree char *path = kf_input_locate(text + 1, folder);

		return kf_input_read_text(path, error);
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		if (json_array_set_new(value, i, expand(json_array_get(value, i), folder, error)) <
		    0)
			return NULL;
	return json_incref(value);
}

bool kf_inputs_expand(const json_t *given, const char *folder, json_t *values, GError **error)
{
	kf_json_each_member(value, given) {
		const char *name = kf_json_key(value);

		if (!json_object_get(values, name) &&
		    json_object_set_new(values, name, expand(value, folder, error)) < 0)
			return kf_fail_in(error, "%s", name);
	}
	return true;
}

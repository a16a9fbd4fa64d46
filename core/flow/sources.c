#include "flow/sources.h"

#include <string.h>

#include "base/files.h"
#include "base/schema.h"
#include "base/text.h"
#include "base/util.h"
#include "flow/flow.h"

#define SOURCE_SIZE_LIMIT (4 << 20)

json_t *kf_sources_new(void)
{
	g_autofree char *own = kf_home_path(KF_HOME_CONFIG, "");
	g_autofree char *shipped = kf_prefix_path("share/kflow");

	return json_pack("{s:[oo], s:{}}", "folders", kf_json_text(own, -1),
			 kf_json_text(shipped, -1), "files");
}

json_t *kf_sources_freeze(const json_t *sources)
{
	json_t *frozen = json_copy((json_t *)sources);

	json_object_set_new(frozen, "frozen", json_true());
	return frozen;
}

static bool exists(const json_t *sources, const char *path)
{
	if (kf_json_bool(sources, "frozen"))
		return json_object_get(json_object_get(sources, "files"), path);
	return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Never the current folder, which may be the tree under study. */
static GPtrArray *search_folders(const json_t *sources, kf_source_kind kind, const char *from)
{
	GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *beside = from ? g_path_get_dirname(from) : NULL;

	if (beside && kind == KF_SOURCE_PROMPT) {
		g_ptr_array_add(folders, g_canonicalize_filename("prompts", beside));
		g_ptr_array_add(folders, g_canonicalize_filename("../prompts", beside));
	}
	if (beside)
		g_ptr_array_add(folders, g_strdup(beside));
	kf_json_each(folder, json_object_get(sources, "folders"))
		g_ptr_array_add(folders,
				g_build_filename(json_string_value(folder),
						 kind == KF_SOURCE_FLOW ? "flows" : "prompts",
						 NULL));
	return folders;
}

static const char *yaml_suffix(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && (!g_ascii_strcasecmp(dot, ".yaml") || !g_ascii_strcasecmp(dot, ".yml"))
		       ? dot
		       : NULL;
}

/* Maps each name in the folders to its first path. */
static json_t *list_folders(const GPtrArray *folders, kf_source_kind kind)
{
	json_t *paths = json_object();

	kf_each(const char, folder, folders) {
		g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

		for (const char *file; dir && (file = g_dir_read_name(dir));) {
			const char *end =
				kind == KF_SOURCE_FLOW ? yaml_suffix(file) : strchr(file, '\0');
			g_autofree char *name = end ? g_strndup(file, end - file) : NULL;
			g_autofree char *path = g_build_filename(folder, file, NULL);

			if (name && !json_object_get(paths, name))
				json_object_set_new(paths, name, kf_json_text(path, -1));
		}
	}
	return paths;
}

static char *search(const json_t *sources, const GPtrArray *folders, kf_source_kind kind,
		    const char *name)
{
	static const char *const suffixes[][3] = {
		[KF_SOURCE_FLOW] = { ".yaml", ".yml" },
		[KF_SOURCE_PROMPT] = { "", ".md" },
	};

	kf_each(const char, folder, folders) {
		for (const char *const *suffix = suffixes[kind]; *suffix; suffix++) {
			g_autofree char *file = g_strconcat(name, *suffix, NULL);
			g_autofree char *path = g_canonicalize_filename(file, folder);

			if (exists(sources, path))
				return g_steal_pointer(&path);
		}
	}
	return NULL;
}

char *kf_sources_find(const json_t *sources, kf_source_kind kind, const char *name,
		      const char *from, GError **error)
{
	if (kind == KF_SOURCE_FLOW && (strchr(name, '/') || yaml_suffix(name))) {
		g_autofree char *folder = from ? g_path_get_dirname(from) : NULL;

		return g_canonicalize_filename(name, folder);
	}

	g_autoptr(GPtrArray) folders = search_folders(sources, kind, from);
	char *path = search(sources, folders, kind, name);
	if (path)
		return path;

	g_autoptr(json_t) known = list_folders(folders, kind);
	g_autofree char *hint = kf_suggest_key(name, known);
	if (kind == KF_SOURCE_FLOW)
		kf_fail(error, KF_ERROR_INPUT, "unknown flow '%s'%s", name,
			*hint ? hint
			      : "; 'kflow flows' lists them, and a file is given as NAME.yaml");
	else
		kf_fail(error, KF_ERROR_INPUT, "the prompt file '%s' is missing from %s%s", name,
			(const char *)folders->pdata[0], hint);
	return NULL;
}

static unsigned line_of(const char *text, const char *at)
{
	unsigned line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

static json_t *read_text(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = kf_file_read(path, SOURCE_SIZE_LIMIT, error);
	if (!bytes)
		return NULL;

	size_t size;
	const char *data = g_bytes_get_data(bytes, &size), *end;
	if (!g_utf8_validate_len(data, size, &end)) {
		kf_fail(error, KF_ERROR_INPUT,
			"%s:%u: this is not UTF-8; save the file as UTF-8 text", path,
			line_of(data, end));
		return NULL;
	}

	g_auto(GStrv) lines = g_strsplit(data + kf_text_bom_length(data, size), "\r\n", 0);
	g_autofree char *text = g_strjoinv("\n", lines);
	return json_string(g_strdelimit(text, "\r", '\n'));
}

const char *kf_sources_read(json_t *sources, const char *path, GError **error)
{
	json_t *files = json_object_get(sources, "files");

	if (json_object_get(files, path))
		return kf_json_string(files, path);
	if (kf_json_bool(sources, "frozen") || !g_utf8_validate(path, -1, NULL)) {
		kf_fail(error, KF_ERROR_INPUT,
			"cannot read %s: it is not part of the run, or its name is not UTF-8",
			path);
		return NULL;
	}
	json_object_set_new(files, path, read_text(path, error));
	return kf_json_string(files, path);
}

json_t *kf_flow_list(void)
{
	g_autoptr(json_t) sources = kf_sources_new();
	g_autoptr(GPtrArray) folders = search_folders(sources, KF_SOURCE_FLOW, NULL);
	g_autoptr(json_t) paths = list_folders(folders, KF_SOURCE_FLOW);
	g_autofree char *sorted = json_dumps(paths, JSON_SORT_KEYS);

	return kf_json_parse(sorted, -1, NULL);
}

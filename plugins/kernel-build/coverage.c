#include "coverage.h"

#include <string.h>

static bool is_prose(const char *path)
{
	return g_regex_match_simple("^(Documentation|LICENSES)/|\\.(rst|txt|md)$|"
				    "(^|/)(MAINTAINERS|CREDITS|COPYING|README|TODO|\\.[^/]*)$",
				    path, 0, 0);
}

static const char *reason_for(const char *path, bool linked)
{
	if (is_prose(path))
		return "it is not code";
	if (strstr(path, "Kconfig") || strstr(path, "Makefile") || strstr(path, "Kbuild"))
		return "the build does not read it with this config and architecture";
	if (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".S"))
		return "this config does not compile it";
	if (!linked)
		return "no file that this config compiles includes it directly; a full build may use it";
	return "nothing that this config builds uses it";
}

static GHashTable *read_used(const char *used)
{
	GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) lines = g_strsplit(used, "\n", -1);

	for (char **line = lines; *line; line++)
		g_hash_table_add(paths, g_canonicalize_filename(*line, "/src"));
	return paths;
}

coverage coverage_of(const json_t *checked, const char *used, bool linked)
{
	g_autoptr(GHashTable) paths = read_used(used);
	json_t *not_compiled = json_array();
	bool misses_code = false;

	for (size_t i = 0; i < json_array_size(checked); i++) {
		const char *path = json_string_value(json_array_get(checked, i));
		g_autofree char *inside = g_strconcat("/src/", path, NULL);

		if (g_hash_table_contains(paths, inside))
			continue;
		misses_code |= !is_prose(path);
		json_array_append_new(not_compiled, json_pack("{s:s, s:s}", "File", path, "Reason",
							      reason_for(path, linked)));
	}

	size_t missed = json_array_size(not_compiled);
	return (coverage){ not_compiled,
			   !misses_code && (!missed || missed < json_array_size(checked)) };
}

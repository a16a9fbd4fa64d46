#include "lib/tree/path.h"

#include <fnmatch.h>
#include <string.h>

bool kf_path_is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !length ||
	       (strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/'));
}

const char *kf_path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *kf_path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	return g_strndup(path, slash ? slash - path : 0);
}

int kf_path_shared_folders(const char *a, const char *b)
{
	int count = 0;

	for (; *a && *a == *b; a++, b++)
		count += *a == '/';
	return count;
}

void kf_path_add_folders(GHashTable *set, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		g_hash_table_add(set, g_strndup(path, slash - path));
}

char *kf_path_resolve(const char *folder, const char *path)
{
	g_autoptr(GString) resolved = g_string_new(folder);

	if (*path == '/')
		return NULL;
	for (size_t length; *path; path += length + strspn(path + length, "/")) {
		length = strcspn(path, "/");
		if (length == 2 && g_str_has_prefix(path, "..")) {
			const char *slash = strrchr(resolved->str, '/');

			if (!resolved->len)
				return NULL;
			g_string_truncate(resolved, slash ? slash - resolved->str : 0);
		} else if (length != 1 || *path != '.') {
			g_string_append(resolved, resolved->len ? "/" : "");
			g_string_append_len(resolved, path, length);
		}
	}
	return g_string_free(g_steal_pointer(&resolved), FALSE);
}

/* Going back to the latest "**" alone is enough, and keeps the time polynomial. */
static bool names_match(char **glob, char **names, int flags)
{
	char **retry_glob = NULL, **retry_names = NULL;

	while (*names) {
		if (*glob && strcmp(*glob, "**") == 0) {
			if (!*++glob)
				return true;
			retry_glob = glob;
			retry_names = names;
		} else if (*glob && fnmatch(*glob, *names, flags) == 0) {
			glob++;
			names++;
		} else if (retry_glob) {
			glob = retry_glob;
			names = ++retry_names;
		} else {
			return false;
		}
	}
	return !*glob;
}

bool kf_path_matches(const char *glob, const char *path, bool any_case)
{
	int flags = any_case ? FNM_CASEFOLD : 0;

	if (!strstr(glob, "**"))
		return fnmatch(glob, path, flags | FNM_PATHNAME) == 0;

	g_auto(GStrv) glob_names = g_strsplit(glob, "/", -1);
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	return names_match(glob_names, names, flags);
}

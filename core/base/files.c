#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/util.h"

char *kf_home_path(kf_home home, const char *name)
{
	static const struct {
		const char *name, *variable;
		const char *(*xdg_folder)(void);
	} homes[] = {
		[KF_HOME_CONFIG] = { "config", "KFLOW_CONFIG", g_get_user_config_dir },
		[KF_HOME_DATA] = { "data", "KFLOW_DATA", g_get_user_data_dir },
		[KF_HOME_CACHE] = { "cache", "KFLOW_CACHE", g_get_user_cache_dir },
	};
	const char *own = g_getenv(homes[home].variable);
	const char *single = g_getenv("KFLOW_HOME");

	if (own && *own) {
		g_autofree char *folder = g_canonicalize_filename(own, NULL);

		return g_build_filename(folder, name, NULL);
	}
	if (!single || !*single)
		return g_build_filename(homes[home].xdg_folder(), "kflow", name, NULL);

	g_autofree char *root = g_canonicalize_filename(single, NULL);
	return g_build_filename(root, homes[home].name, name, NULL);
}

char *kf_home_folder(kf_home home, const char *name, GError **error)
{
	g_autofree char *path = kf_home_path(home, name);

	if (g_mkdir_with_parents(path, 0700) < 0) {
		kf_fail_errno(error, "cannot create %s (KFLOW_HOME moves it)", path);
		return NULL;
	}
	return g_steal_pointer(&path);
}

/* Programs live in PREFIX/bin or PREFIX/libexec/SOMETHING. */
static char *find_prefix(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self ? self : ".");

	return g_canonicalize_filename(g_str_has_suffix(folder, "/bin") ? ".." : "../..", folder);
}

char *kf_prefix_path(const char *name)
{
	static char *prefix;

	if (!prefix)
		prefix = find_prefix();
	return g_build_filename(prefix, name, NULL);
}

char *kf_helper_path(const char *name)
{
	g_autofree char *folder = kf_prefix_path("libexec/kflow");

	return g_build_filename(folder, name, NULL);
}

static bool read_to_end(int fd, GString *content, size_t limit)
{
	char chunk[16384];

	while (content->len <= limit) {
		ssize_t count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

		if (count <= 0)
			return count == 0;
		g_string_append_len(content, chunk, count);
	}
	return true;
}

/* A second reader would find it empty, and take that for what the user gave. */
static bool claim_stdin(GError **error)
{
	static unsigned readers;

	return readers++ == 0 ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "'-' is given twice, and standard input can serve only one; name a file");
}

GBytes *kf_file_read(const char *path, size_t limit, GError **error)
{
	bool is_stdin = g_str_equal(path, "-");

	if (is_stdin && !claim_stdin(error))
		return NULL;

	const char *name = is_stdin ? "standard input" : path;
	kf_autoclose int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	g_autoptr(GString) content = g_string_new(NULL);

	if (fd < 0 || !read_to_end(fd, content, limit)) {
		kf_fail(error, KF_ERROR_INPUT, "cannot read %s: %s", name, g_strerror(errno));
		return NULL;
	}
	if (content->len > limit) {
		g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

		kf_fail(error, KF_ERROR_INPUT, "%s is larger than the limit of %s", name, size);
		return NULL;
	}
	return g_string_free_to_bytes(g_steal_pointer(&content));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *kf_folder_list(const char *folder, const char *suffix)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (g_str_has_suffix(name, suffix))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, by_name);
	return paths;
}

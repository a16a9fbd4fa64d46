#include "sandbox/run/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

#define SEARCH_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

/* clang-format off */
static const char *const system_paths[] = {
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d",
	NULL,
};
static const char *const reserved_paths[] = { "/src", "/out", "/in", "/proc", "/dev", "/sys", NULL };
/* clang-format on */

static bool is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_within_any(const char *path, const char *const *folders)
{
	for (; *folders; folders++)
		if (is_within(path, *folders))
			return true;
	return false;
}

static char *check_folder(const char *name, GError **error)
{
	g_autofree char *expanded = g_str_has_prefix(name, "~/")
					    ? g_build_filename(g_get_home_dir(), name + 1, NULL)
					    : g_strdup(name);
	g_autofree char *path = g_canonicalize_filename(expanded, "/");
	const char *fault = NULL;

	if (!g_path_is_absolute(expanded))
		fault = "it must begin with / or ~/";
	else if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		fault = "there is no such folder";
	else if (g_str_equal(path, "/") || g_str_equal(path, "/tmp") ||
		 is_within_any(path, reserved_paths))
		fault = "the sandbox has its own";
	if (!fault)
		return g_steal_pointer(&path);
	kf_fail(error, KF_ERROR_INPUT, "cannot share '%s' with a sandbox: %s", name, fault);
	return NULL;
}

/* Hides SECRET wherever one of FOLDERS would show it, under whatever name. */
static void hide(GStrvBuilder *hidden, const char *secret, const char *const *folders)
{
	g_autofree char *real_secret = realpath(secret, NULL);

	for (; real_secret && *folders; folders++) {
		g_autofree char *real = realpath(*folders, NULL);
		if (!real || !is_within(real_secret, real) || g_str_equal(real_secret, real))
			continue;

		g_autofree char *inside = g_strconcat(*folders, real_secret + strlen(real), NULL);
		g_strv_builder_add(hidden, inside);
	}
}

static GStrv find_hidden(const char *const *shared)
{
	g_autoptr(GStrvBuilder) hidden = g_strv_builder_new();

	hide(hidden, g_get_home_dir(), system_paths);
	for (kf_home home = KF_HOME_CONFIG; home <= KF_HOME_CACHE; home++) {
		g_autofree char *folder = kf_home_path(home, "");

		hide(hidden, folder, shared);
	}
	return g_strv_builder_end(hidden);
}

kf_system *kf_system_new(const json_t *folders, GError **error)
{
	g_autoptr(GStrvBuilder) shared = g_strv_builder_new();
	g_autoptr(GString) search_path = g_string_new(SEARCH_PATH);

	for (const char *const *path = system_paths; *path; path++)
		if (g_file_test(*path, G_FILE_TEST_EXISTS))
			g_strv_builder_add(shared, *path);
	kf_json_each(name, folders) {
		g_autofree char *path = check_folder(json_string_value(name), error);

		if (!path)
			return NULL;
		if (!is_within_any(path, system_paths))
			g_strv_builder_add(shared, path);
		g_string_append_printf(search_path, ":%s/bin:%s", path, path);
	}

	kf_system *system = g_new0(kf_system, 1);
	system->shared = g_strv_builder_end(shared);
	system->hidden = find_hidden((const char *const *)system->shared);
	system->search_path = g_strdup(search_path->str);
	return system;
}

void kf_system_free(kf_system *system)
{
	if (!system)
		return;
	g_strfreev(system->shared);
	g_strfreev(system->hidden);
	g_free(system->search_path);
	g_free(system);
}

bool kf_system_shows(const kf_system *system, const char *path)
{
	g_autofree char *plain = g_canonicalize_filename(path, "/");

	return is_within_any(plain, (const char *const *)system->shared) &&
	       !is_within_any(plain, (const char *const *)system->hidden);
}

static json_t *identify_file(const kf_system *system, const char *path)
{
	struct stat status;

	if (!kf_system_shows(system, path) || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    !(status.st_mode & 0111))
		return NULL;
	return json_pack("[o, I, I]", kf_json_text(path, -1), (json_int_t)status.st_size,
			 (json_int_t)status.st_mtime);
}

json_t *kf_system_identify(const kf_system *system, const char *name, GError **error)
{
	g_auto(GStrv) folders = g_strsplit(*name == '/' ? "/" : system->search_path, ":", -1);

	for (char **folder = folders; *folder; folder++) {
		g_autofree char *path = g_build_filename(*folder, name, NULL);
		json_t *identity = identify_file(system, path);

		if (identity)
			return identity;
	}
	kf_fail(error, KF_ERROR_MISTAKE,
		"the sandbox has no program '%.200s'; install it, or list its folder under "
		"sandbox.folders in config.yaml",
		name);
	return NULL;
}

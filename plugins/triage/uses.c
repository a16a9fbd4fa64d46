#include "uses.h"

#include <string.h>

#include "lib/tree/path.h"
#include "mentions.h"
#include "places.h"
#include "source.h"

/* A count and not a time, so that the same tree always gets the same verdict. */
#define SMALL_TREE 3000

struct uses {
	kflow_call *call;
	const kf_arch *target;
	GHashTable *users;   /* used file or folder -> the file that names it */
	GHashTable *modules; /* folder -> its Makefile if that builds kernel objects, else NULL */
	GHashTable *above_used, *searched; /* sets of folders and of files */
	unsigned counted;
};

static effect folder_effect(const uses *u, const char *path)
{
	g_autofree char *folder = g_strconcat(path, "/", NULL);

	return place_effect(u->target, folder);
}

static bool may_mention(const kflow_entry *entry)
{
	return entry->mode == KFLOW_MODE_LINK || source_language(entry->path) != LANGUAGE_OTHER;
}

/* dtc's links lead to the device trees of all architectures, whatever the target. */
static bool in_kernel(const kflow_entry *entry, void *data)
{
	uses *u = data;

	if (u->counted > SMALL_TREE)
		return false;
	if (entry->mode == KFLOW_MODE_FOLDER)
		return folder_effect(u, entry->path) == EFFECT_KERNEL &&
		       strcmp(entry->path, "scripts/dtc/include-prefixes") != 0;
	u->counted++;
	return may_mention(entry) && place_effect(u->target, entry->path) == EFFECT_KERNEL;
}

static bool in_core_makefiles(const kflow_entry *entry, void *data)
{
	const uses *u = data;
	const char *path = entry->path;

	if (entry->mode != KFLOW_MODE_FOLDER)
		return entry->mode == KFLOW_MODE_LINK || source_language(path) == LANGUAGE_MAKE;
	if (g_str_has_prefix(path, "arch/"))
		return folder_effect(u, path) == EFFECT_KERNEL && !g_str_has_suffix(path, "/dts");
	if (!strchr(path, '/'))
		return folder_effect(u, path) == EFFECT_KERNEL && strcmp(path, "samples") != 0;
	return kf_path_is_within(path, "kernel");
}

/* Who names PATH, the object made from it, or a folder above it. */
static const char *named_by(const uses *u, const char *path)
{
	g_autofree char *key = g_strdup(path);
	const char *user = g_hash_table_lookup(u->users, key);
	char *cut = strrchr(key, '.');

	if (!user && cut && (strcmp(cut, ".c") == 0 || strcmp(cut, ".S") == 0)) {
		cut[1] = 'o';
		user = g_hash_table_lookup(u->users, key);
	}
	while (!user && (cut = strrchr(key, '/'))) {
		*cut = '\0';
		user = g_hash_table_lookup(u->users, key);
	}
	return user;
}

static bool newly_used(const kflow_entry *entry, void *data)
{
	const uses *u = data;

	if (entry->mode == KFLOW_MODE_FOLDER)
		return g_hash_table_contains(u->above_used, entry->path) ||
		       named_by(u, entry->path);
	return may_mention(entry) && named_by(u, entry->path) &&
	       place_effect(u->target, entry->path) != EFFECT_KERNEL &&
	       !g_hash_table_contains(u->searched, entry->path);
}

static bool is_top_makefile(const char *path)
{
	return strcmp(path, "Makefile") == 0 || strcmp(path, "Kbuild") == 0 ||
	       g_str_has_prefix(path, "scripts/Makefile");
}

/* PATH may be a file or a folder. All of tools/ is never meant: that is a path cut short. */
static bool is_notable(const uses *u, const char *user, const char *path)
{
	bool may_be_folder = strchr(path, '/') && source_language(path) == LANGUAGE_OTHER;
	g_autofree char *folder = may_be_folder ? g_strconcat(path, "/", NULL) : g_strdup(path);

	if (place_effect(u->target, folder) == EFFECT_KERNEL &&
	    place_effect(u->target, path) != EFFECT_DOCUMENTATION)
		return false;
	return !is_top_makefile(user) || !place_is_side_target(folder);
}

static void *find_mentions(const kf_file *file, const kflow_bytes *content, void *data)
{
	return mentions_find(((const uses *)data)->target, file, content);
}

static bool note_mentions(const kf_file *file, void *finding, void *data)
{
	const GPtrArray *paths = finding;
	uses *u = data;

	g_hash_table_add(u->searched, g_strdup(file->path));
	for (unsigned i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];

		if (g_hash_table_contains(u->users, path) || !is_notable(u, file->path, path))
			continue;
		g_hash_table_insert(u->users, g_strdup(path), g_strdup(file->path));
		kf_path_add_folders(u->above_used, path);
	}
	return true;
}

/* What a used file names is used as well. */
static bool search(uses *u)
{
	static const kf_scanner scanner = { find_mentions, note_mentions,
					    (GDestroyNotify)g_ptr_array_unref };
	g_autoptr(GPtrArray) files = kf_files_list(u->call, KFLOW_START, in_kernel, u);

	if (files && u->counted > SMALL_TREE) {
		g_ptr_array_unref(files);
		files = kf_files_list(u->call, KFLOW_START, in_core_makefiles, u);
	}
	while (files && files->len) {
		if (!kf_files_scan(u->call, files, &scanner, u))
			return false;
		g_ptr_array_unref(files);
		files = kf_files_list(u->call, KFLOW_START, newly_used, u);
	}
	return files;
}

uses *uses_find(kflow_call *call, const kf_arch *target)
{
	g_autoptr(uses) u = g_new(uses, 1);

	*u = (uses){
		.call = call,
		.target = target,
		.users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.above_used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.searched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	return search(u) ? g_steal_pointer(&u) : NULL;
}

void uses_free(uses *found)
{
	g_hash_table_unref(found->users);
	g_hash_table_unref(found->modules);
	g_hash_table_unref(found->above_used);
	g_hash_table_unref(found->searched);
	g_free(found);
}

static char *find_module_makefile(kflow_call *call, const char *folder)
{
	static const char *const names[] = { "Kbuild", "Makefile" };
	static const kflow_side sides[] = { KFLOW_START, KFLOW_BASE };

	for (size_t i = 0; i < G_N_ELEMENTS(names) * G_N_ELEMENTS(sides); i++) {
		g_autofree char *path = g_strjoin("/", folder, names[i % 2], NULL);
		const kflow_bytes *text = kflow_read(call, sides[i / 2], path);

		if (text && (g_str_has_prefix(text->data, "obj-") || strstr(text->data, "\nobj-")))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* Some folders of samples/ and tools/ hold modules, which are kernel code wherever they live. */
static const char *module_makefile(uses *u, const char *path)
{
	g_autofree char *folder = g_strdup(path);
	const char *makefile = NULL;

	for (char *cut; !makefile && (cut = strrchr(folder, '/')) != strchr(folder, '/');) {
		*cut = '\0';
		if (!g_hash_table_contains(u->modules, folder))
			g_hash_table_insert(u->modules, g_strdup(folder),
					    find_module_makefile(u->call, folder));
		makefile = g_hash_table_lookup(u->modules, folder);
	}
	return makefile;
}

const char *uses_user_of(uses *found, const char *path)
{
	const char *user = named_by(found, path);

	if (user || place_effect(found->target, path) != EFFECT_USER_SPACE)
		return user;
	return module_makefile(found, path);
}

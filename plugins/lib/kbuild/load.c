/* The workspace's Kconfig files, parsed or from the cache. */
#include <string.h>

#include "lib/kbuild/derived.h"
#include "lib/kbuild/state.h"
#include "lib/kconfig/kconfig.h"
#include "lib/tree/path.h"

typedef struct {
	kflow_call *call;
	kflow_side side;
	const kf_arch *target;
	char *configs, *defconfig;
	GHashTable *statements; /* for each listed path; NULL if it has not been read */
	bool *keep;
} loader;

/* A file that this leaves out is still read if it is sourced, but then nothing is cached. */
static bool is_wanted(const kflow_entry *entry, void *data)
{
	const loader *l = data;
	const char *path = entry->path, *name = kf_path_name(path);

	if (entry->mode != KFLOW_MODE_FOLDER)
		return kf_kconfig_is_file(name) || strcmp(path, l->defconfig) == 0;
	/* Every architecture sources these two of the others'. */
	if (kf_is_other_arch(l->target, path))
		return strcmp(name, "crypto") == 0 || strcmp(name, "ras") == 0;
	if (g_str_has_prefix(path, "arch/") && (!strcmp(name, "boot") || !strcmp(name, "configs")))
		return strcmp(path, l->configs) == 0;
	return strcmp(name, "include") != 0 && strcmp(path, "tools") != 0 &&
	       !g_str_has_prefix(path, "Documentation/");
}

static void *split(G_GNUC_UNUSED const kf_file *file, const kflow_bytes *content,
		   G_GNUC_UNUSED void *data)
{
	return kf_kconfig_statements(content->data, content->size);
}

static bool keep_statements(const kf_file *file, void *finding, void *data)
{
	g_hash_table_insert(((loader *)data)->statements, (char *)file->path,
			    g_ptr_array_ref(finding));
	return true;
}

static GPtrArray *read_statements(const char *path, void *data)
{
	const loader *l = data;
	GPtrArray *known = g_hash_table_lookup(l->statements, path);

	if (known)
		return g_ptr_array_ref(known);

	const kflow_bytes *content = kflow_read(l->call, l->side, path);
	*l->keep &= g_hash_table_contains(l->statements, path);
	return content ? split(NULL, content, NULL) : NULL;
}

static void unref_if_any(void *array)
{
	if (array)
		g_ptr_array_unref(array);
}

/* Most files are sourced, so all but other architectures' are read at once, on several threads. */
static GBytes *parse(const GPtrArray *files, bool *keep, void *data)
{
	static const kf_scanner scanner = { split, keep_statements, unref_if_any };
	g_autoptr(GHashTable) statements =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref_if_any);
	g_autoptr(GPtrArray) likely = g_ptr_array_new();
	g_autoptr(GPtrArray) pieces = g_ptr_array_new();
	loader *l = data;

	l->statements = statements;
	l->keep = keep;
	for (unsigned i = 0; i < files->len; i++) {
		kf_file *file = files->pdata[i];

		if (file->mode == KFLOW_MODE_LINK)
			continue;
		g_hash_table_insert(statements, file->path, NULL);
		if (kf_is_other_arch(l->target, file->path) || !kf_kconfig_is_file(file->path))
			continue;
		g_ptr_array_add(likely, file);
		g_ptr_array_add(pieces, file->path);
	}
	g_ptr_array_add(pieces, NULL);
	if (!kf_files_scan(l->call, likely, &scanner, l))
		return NULL;

	const kflow_bytes *defconfig = kflow_read(l->call, l->side, l->defconfig);
	kf_kconfig_tree tree = { read_statements, l, defconfig ? defconfig->data : NULL,
				 (const char **)pieces->pdata };
	return kf_options_parse(&tree, l->target);
}

kf_options *kf_load_options(kflow_call *call, kflow_side side, const kf_arch *target)
{
	g_autofree char *name = g_strconcat("options-" KF_OPTIONS_FORMAT "-", target->name, NULL);
	g_autofree char *configs = g_strconcat("arch/", target->folder, "/configs", NULL);
	g_autofree char *defconfig = g_strconcat(configs, "/", target->defconfig, NULL);
	loader l = { call, side, target, configs, defconfig, NULL, NULL };
	g_autoptr(GBytes) image =
		kf_derived_get(call, side, &(kf_recipe){ name, is_wanted, parse }, &l);

	return image ? kf_options_new(image, target) : NULL;
}

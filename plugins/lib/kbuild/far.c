/*
 * What Makefiles name outside their own folders, as "../misc/a.o" does. Finding that takes every
 * Makefile, so it is kept: as pairs of a name and a folder, each ended by a NUL. A symbolic link is
 * a pair too, of its target with LINK_MARK before it and of its own path.
 */
#include <string.h>

#include "lib/kbuild/derived.h"
#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

#define FAR_FORMAT "1"
#define LINK_MARK "/"

typedef struct {
	const kf_kbuild *k;
	GHashTable *texts; /* of all listed Makefiles */
	GString *pairs;
	bool *keep;
} survey;

static bool is_wanted(const kflow_entry *entry, void *data)
{
	const survey *s = data;

	if (entry->mode != KFLOW_MODE_FOLDER)
		return entry->mode == KFLOW_MODE_LINK || kf_is_makefile(entry->path);

	g_autofree char *inside = g_strconcat(entry->path, "/", NULL);
	return strcmp(entry->path, "scripts") == 0 ||
	       (kf_is_in_kernel(s->k->target, inside) && !kf_is_public_header(inside));
}

static void *copy_text(G_GNUC_UNUSED const kf_file *file, const kflow_bytes *content,
		       G_GNUC_UNUSED void *data)
{
	return g_ref_string_new(content->data);
}

static void add_pair(GString *pairs, const char *name, const char *path)
{
	g_string_append_len(pairs, name, strlen(name) + 1);
	g_string_append_len(pairs, path, strlen(path) + 1);
}

static bool keep_text(const kf_file *file, void *finding, void *data)
{
	const survey *s = data;

	if (file->mode != KFLOW_MODE_LINK) {
		g_hash_table_insert(s->texts, (char *)file->path, g_ref_string_acquire(finding));
		return true;
	}

	g_autofree char *folder = kf_path_folder(file->path);
	g_autofree char *target = kf_path_resolve(folder, finding);
	if (target)
		add_pair(g_string_append(s->pairs, LINK_MARK), target, file->path);
	return true;
}

static const char *read_text(const char *path, G_GNUC_UNUSED kf_pool *pool, void *data)
{
	const survey *s = data;
	const char *text = g_hash_table_lookup(s->texts, path);

	if (text || strcmp(kf_path_name(path), "Kbuild") == 0 ||
	    !kf_is_in_kernel(s->k->target, path))
		return text;

	const kflow_bytes *other = kflow_read(s->k->call, s->k->side, path);
	*s->keep &= !other;
	return other ? other->data : NULL;
}

static void add_far_names(GString *pairs, kf_kbuild *k, const char *makefile)
{
	g_autofree char *path = kf_path_folder(makefile);
	const build_folder *folder = kf_folder_get(k, path);
	GHashTableIter names;
	void *name;

	if (g_strcmp0(folder->makefile, makefile) != 0)
		return;
	for (g_hash_table_iter_init(&names, folder->names);
	     g_hash_table_iter_next(&names, &name, NULL);) {
		if (!kf_path_is_within(name, path) || strlen(name) == strlen(path))
			add_pair(pairs, name, path);
	}
}

static GBytes *find_far_names(const GPtrArray *files, bool *keep, void *data)
{
	static const kf_scanner scanner = { copy_text, keep_text,
					    (GDestroyNotify)g_ref_string_release };
	g_autoptr(GHashTable) texts =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, scanner.free_finding);
	g_autoptr(kf_pool) pool = kf_pool_new();
	g_autoptr(GString) pairs = g_string_new(NULL);
	survey *s = data;

	s->pairs = pairs;
	s->texts = texts;
	s->keep = keep;
	if (!kf_files_scan(s->k->call, files, &scanner, s))
		return NULL;

	kf_kbuild all = { .target = s->k->target,
			  .pool = pool,
			  .setting = { pool, s->k->options, read_text, s } };
	kf_folders_start(&all);
	for (unsigned i = 0; i < files->len; i++) {
		const char *path = ((const kf_file *)files->pdata[i])->path;

		if (kf_is_in_kernel(all.target, path))
			add_far_names(pairs, &all, path);
	}
	kf_folders_end(&all);
	return g_string_free_to_bytes(g_steal_pointer(&pairs));
}

void kf_load_far_names(kf_kbuild *k)
{
	if (k->far_names)
		return;

	g_autofree char *name = g_strconcat("far-" FAR_FORMAT "-", k->target->name, NULL);
	g_autoptr(GBytes) pairs =
		kf_derived_get(k->call, k->side, &(kf_recipe){ name, is_wanted, find_far_names },
			       &(survey){ .k = k });
	size_t size = pairs ? g_bytes_get_size(pairs) : 0;
	const char *at = size ? kf_pool_text(k->pool, g_bytes_get_data(pairs, NULL), size) : "";

	k->has_failed |= !pairs;
	k->far_names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					     (GDestroyNotify)g_ptr_array_unref);
	g_hash_table_remove_all(k->entered);
	for (const char *end = at + size, *folder; at < end; at = strchr(folder, '\0') + 1) {
		folder = strchr(at, '\0') + 1;
		if (!g_hash_table_contains(k->far_names, at))
			g_hash_table_insert(k->far_names, (char *)at, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(k->far_names, at), (char *)folder);
	}
}

const char *kf_link_to(kf_kbuild *k, const char *path)
{
	g_autofree char *name = g_strconcat(LINK_MARK, path, NULL);

	kf_load_far_names(k);
	for (; *name; *strrchr(name, '/') = '\0') {
		const GPtrArray *links = g_hash_table_lookup(k->far_names, name);

		if (links)
			return links->pdata[0];
	}
	return NULL;
}

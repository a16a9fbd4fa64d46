#include "lib/kbuild/derived.h"

#include <string.h>
#include <xxhash.h>

#include "lib/tree/path.h"

/* A result's place among so many follows from its key, which bounds the cache. */
#define SLOTS 16
#define MOST_REMEMBERED 20000
/* Having entered more folders than this, a walk stores what it learnt. */
#define FEW_FOLDERS 100

typedef struct {
	guint8 bytes[16];
} digest;

/* The digest of the wanted files in one git tree, so that a walk need not enter it again. */
typedef struct {
	digest tree, content;
} memory;

typedef struct {
	char *path;
	digest tree;
	bool is_in_git;
	GChecksum *sum; /* NULL while nothing in it is wanted */
} open_folder;

typedef struct {
	const kf_recipe *recipe;
	void *data;
	const memory *known; /* sorted */
	size_t known_count;
	GArray *learnt, *open;
	bool has_skipped;
} walk;

static digest finish_sum(GChecksum *sum)
{
	guint8 whole[20] = { 0 };
	gsize size = sizeof(whole);
	digest result;

	if (sum) {
		g_checksum_get_digest(sum, whole, &size);
		g_checksum_free(sum);
	}
	return *(digest *)memcpy(&result, whole, sizeof(result));
}

static digest tree_key(const kflow_entry *entry)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(entry->id, strlen(entry->id),
						   XXH3_64bits(entry->path, strlen(entry->path)));
	digest key;

	return *(digest *)memcpy(&key, &hash, sizeof(key));
}

static int by_tree(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(digest));
}

static open_folder *innermost(const walk *w)
{
	return &g_array_index(w->open, open_folder, w->open->len - 1);
}

static void count_in(walk *w, const char *path, const void *content, size_t size)
{
	open_folder *folder = innermost(w);

	if (memcmp(content, &(digest){ 0 }, sizeof(digest)) == 0)
		return;
	folder->sum = folder->sum ? folder->sum : g_checksum_new(G_CHECKSUM_SHA1);
	g_checksum_update(folder->sum, (const void *)path, strlen(path) + 1);
	g_checksum_update(folder->sum, content, size);
}

static void leave_folders(walk *w, const char *next_path)
{
	while (!kf_path_is_within(next_path, innermost(w)->path)) {
		open_folder left = *innermost(w);
		memory learnt = { left.tree, finish_sum(left.sum) };

		g_array_set_size(w->open, w->open->len - 1);
		count_in(w, left.path, &learnt.content, sizeof(digest));
		if (left.is_in_git)
			g_array_append_val(w->learnt, learnt);
		g_free(left.path);
	}
}

static bool visit(const kflow_entry *entry, void *data)
{
	walk *w = data;

	if (!w->recipe->wanted(entry, w->data))
		return false;
	leave_folders(w, entry->path);
	if (entry->mode != KFLOW_MODE_FOLDER) {
		count_in(w, entry->path, entry->id, strlen(entry->id));
		return true;
	}

	open_folder folder = { .tree = tree_key(entry), .is_in_git = *entry->id };
	const memory *known =
		folder.is_in_git && w->known_count
			? bsearch(&folder.tree, w->known, w->known_count, sizeof(memory), by_tree)
			: NULL;
	if (known) {
		count_in(w, entry->path, &known->content, sizeof(digest));
		w->has_skipped = true;
		return false;
	}
	folder.path = g_strdup(entry->path);
	g_array_append_val(w->open, folder);
	return true;
}

/* A stored file is its content, then a checksum of that and of the key. */
static guint64 checksum(const void *content, size_t size, const digest *key)
{
	return XXH3_64bits(content, size) ^ XXH3_64bits(key, sizeof(*key));
}

static GBytes *load(const char *path, const digest *key)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	guint64 stored;

	if (!file || g_mapped_file_get_length(file) < sizeof(stored))
		return NULL;

	g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
	const char *content = g_bytes_get_data(bytes, NULL);
	size_t size = g_bytes_get_size(bytes) - sizeof(stored);
	memcpy(&stored, content + size, sizeof(stored));
	return stored == checksum(content, size, key) ? g_bytes_new_from_bytes(bytes, 0, size)
						      : NULL;
}

static void store(const char *path, const digest *key, const void *content, size_t size)
{
	g_autoptr(GString) file = g_string_sized_new(size + sizeof(guint64));
	g_autofree char *folder = g_path_get_dirname(path);
	guint64 sum = checksum(content, size, key);

	g_string_append_len(g_string_append_len(file, content, size), (char *)&sum, sizeof(sum));
	g_mkdir_with_parents(folder, 0700);
	/* GLib syncs only when it replaces a file, and the checksum makes that needless. */
	remove(path);
	g_file_set_contents_full(path, file->str, file->len,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0600, NULL);
}

static void remember(walk *w, const char *path)
{
	if (w->learnt->len <= FEW_FOLDERS)
		return;
	if (w->known_count < MOST_REMEMBERED)
		g_array_append_vals(w->learnt, w->known, w->known_count);
	g_array_sort(w->learnt, by_tree);
	store(path, &(digest){ 0 }, w->learnt->data, w->learnt->len * sizeof(memory));
}

/* Finds the key. Unless the walk has skipped folders, it also returns all wanted files. */
static GPtrArray *find_key(kflow_call *call, kflow_side side, walk *w, const char *stem,
			   digest *key)
{
	g_autofree char *path = g_strconcat(stem, "trees", NULL);
	g_autoptr(GBytes) known = load(path, &(digest){ 0 });
	g_autoptr(GArray) learnt = g_array_new(FALSE, FALSE, sizeof(memory));
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(open_folder));

	w->known = known ? g_bytes_get_data(known, NULL) : NULL;
	w->known_count = known ? g_bytes_get_size(known) / sizeof(memory) : 0;
	w->learnt = learnt;
	w->open = g_array_append_vals(open, &(open_folder){ .path = "" }, 1);

	GPtrArray *files = kf_files_list(call, side, visit, w);
	leave_folders(w, "");
	*key = finish_sum(innermost(w)->sum);
	if (files)
		remember(w, path);
	return files;
}

GBytes *kf_derived_get(kflow_call *call, kflow_side side, const kf_recipe *recipe, void *data)
{
	const char *cache = kflow_cache_folder(call);
	g_autofree char *stem =
		cache ? g_strdup_printf("%s/kbuild/%s.", cache, recipe->name) : NULL;
	walk w = { .recipe = recipe, .data = data };
	digest key;
	g_autoptr(GPtrArray) files = stem ? find_key(call, side, &w, stem, &key) : NULL;

	if (!files)
		return NULL;

	g_autofree char *path = g_strdup_printf("%s%d", stem, key.bytes[0] % SLOTS);
	GBytes *result = load(path, &key);
	if (result)
		return result;
	if (w.has_skipped) {
		g_ptr_array_unref(files);
		files = kf_files_list(call, side, recipe->wanted, data);
	}

	bool keep = true;
	result = files ? recipe->derive(files, &keep, data) : NULL;
	if (result && keep)
		store(path, &key, g_bytes_get_data(result, NULL), g_bytes_get_size(result));
	return result;
}

/* Searches the text of files for clues. What a sighting means is decided elsewhere. */
#include <string.h>

#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

typedef struct {
	kf_kbuild *k;
	const char *const *clues;
	GArray *const *results; /* for each clue */
	const char *folder;
} hunt;

typedef struct {
	unsigned clue;
	char text[];
} hit;

static bool is_path_character(char c)
{
	return g_ascii_isalnum(c) || (c && strchr("_-+./", c));
}

static bool ends_in(const char *start, const char *end, const char *suffix)
{
	return (size_t)(end - start) >= strlen(suffix) &&
	       memcmp(end - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static bool is_redefinition(const char *text, const char *at, const char *after)
{
	if (g_ascii_isalnum(*after) || (*after == '_' && !g_str_has_prefix(after, "_MODULE")))
		return false;
	while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return ends_in(text, at, "define") || ends_in(text, at, "undef") ||
	       ends_in(text, at, "-D") || ends_in(text, at, "-U");
}

/* Where the name starts that ends in the clue from AT to AFTER; NULL if it is no sighting. */
static const char *sighting_start(const kf_file *file, const char *text, const char *at,
				  const char *after)
{
	if (g_str_has_prefix(at, "CONFIG_"))
		return is_redefinition(text, at, after) ? at : NULL;
	if (is_path_character(*after) || (at > text && at[-1] != '/' && is_path_character(at[-1])))
		return NULL;
	if (*after != '"' && *after != '>' && *after != '\\' && !kf_is_makefile(file->path))
		return NULL;
	while (at > text && is_path_character(at[-1]))
		at--;
	return at;
}

static void *find_hits(const kf_file *file, const kflow_bytes *content, void *data)
{
	const hunt *h = data;
	GPtrArray *hits = g_ptr_array_new_with_free_func(g_free);

	for (unsigned i = 0; h->clues[i]; i++) {
		size_t length = strlen(h->clues[i]);

		for (const char *at = content->data; (at = strstr(at, h->clues[i])); at += length) {
			const char *start = sighting_start(file, content->data, at, at + length);
			if (!start)
				continue;

			hit *found = g_malloc0(sizeof(*found) + (at + length - start) + 1);
			found->clue = i;
			memcpy(found->text, start, at + length - start);
			g_ptr_array_add(hits, found);
		}
	}
	return hits;
}

static bool keep_hits(const kf_file *file, void *finding, void *data)
{
	const GPtrArray *hits = finding;
	const hunt *h = data;

	for (unsigned i = 0; i < hits->len; i++) {
		const hit *found = hits->pdata[i];
		sighting seen = { kf_kbuild_keep(h->k, file->path),
				  kf_kbuild_keep(h->k, found->text) };

		g_array_append_val(h->results[found->clue], seen);
	}
	return true;
}

static const kf_scanner scanner = { find_hits, keep_hits, (GDestroyNotify)g_ptr_array_unref };

/* Another architecture's files count, as the target may borrow them. Device trees have no code. */
static bool may_include(const char *path, void *data)
{
	const kf_arch *target = ((const hunt *)data)->k->target;

	return (kf_is_in_kernel(target, path) || g_str_has_prefix(path, "arch/")) &&
	       !strstr(path, "/boot/dts/") && !g_str_has_suffix(path, ".rst");
}

void kf_expect_clue(kf_kbuild *k, const char *clue)
{
	if (*clue && !strchr(clue, '\n') && !g_hash_table_contains(k->sightings, clue) &&
	    !g_ptr_array_find_with_equal_func(k->expected, clue, g_str_equal, NULL))
		g_ptr_array_add(k->expected, (char *)kf_kbuild_keep(k, clue));
}

static void search_tree(kf_kbuild *k)
{
	g_autoptr(GPtrArray) results = g_ptr_array_new();

	for (unsigned i = 0; i < k->expected->len; i++) {
		g_ptr_array_add(results, g_array_new(FALSE, FALSE, sizeof(sighting)));
		g_hash_table_insert(k->sightings, k->expected->pdata[i], results->pdata[i]);
	}
	g_ptr_array_add(k->expected, NULL);

	hunt h = { k, (const char **)k->expected->pdata, (GArray **)results->pdata, NULL };
	kf_search search = { .side = k->side, .words = h.clues, .wanted = may_include };
	if (!k->index && !k->has_failed)
		k->index = kf_index_open(k->call, k->side);
	k->has_failed =
		k->has_failed || !k->index || !kf_index_scan(k->index, &search, &scanner, &h);
	g_ptr_array_set_size(k->expected, 0);
}

const GArray *kf_sightings(kf_kbuild *k, const char *clue)
{
	static const GArray none;

	kf_expect_clue(k, clue);
	if (!g_hash_table_contains(k->sightings, clue) && k->expected->len)
		search_tree(k);

	const GArray *found = g_hash_table_lookup(k->sightings, clue);
	return found ? found : &none;
}

static bool is_in_folder(const kflow_entry *entry, void *data)
{
	const hunt *h = data;

	if (entry->mode == KFLOW_MODE_FOLDER)
		return kf_path_is_within(h->folder, entry->path);
	return entry->mode != KFLOW_MODE_LINK && kf_path_is_within(entry->path, h->folder);
}

GArray *kf_sightings_in_folder(kf_kbuild *k, const char *clue, const char *folder)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(sighting));
	hunt h = { k, (const char *[]){ clue, NULL }, &found, folder };
	g_autoptr(GPtrArray) files = kf_files_list(k->call, k->side, is_in_folder, &h);

	k->has_failed |= !files || !kf_files_scan(k->call, files, &scanner, &h);
	return found;
}

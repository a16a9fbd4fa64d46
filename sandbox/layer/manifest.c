#include "sandbox/layer/manifest.h"

#include <string.h>

#include "base/util.h"

#define HEAD_FORMAT "%06o %-40s"
#define HEAD_LENGTH 47
#define PATH_OFFSET (HEAD_LENGTH + 1)

/* An entry is known by its path, which lies PATH_OFFSET into its record. */
struct kf_manifest {
	GBytes *records;
	GPtrArray *paths;
	GHashTable *index;
};

static kflow_walk_step add_record(const kflow_entry *entry, void *records)
{
	g_string_append_printf(records, HEAD_FORMAT " %s", entry->mode, entry->id, entry->path);
	g_string_append_c((GString *)records, '\0');
	return KFLOW_WALK_ON;
}

GBytes *kf_manifest_of(const kf_tree *tree, GError **error)
{
	g_autoptr(GString) records = g_string_new(NULL);

	if (!kf_tree_walk(tree, "", add_record, records, error))
		return NULL;
	return g_string_free_to_bytes(g_steal_pointer(&records));
}

kf_manifest *kf_manifest_parse(GBytes *records)
{
	kf_manifest *manifest = g_new0(kf_manifest, 1);
	size_t size;
	const char *at = g_bytes_get_data(records, &size);

	manifest->records = g_bytes_ref(records);
	manifest->paths = g_ptr_array_new();
	manifest->index = g_hash_table_new(g_str_hash, g_str_equal);
	for (const char *end; size && (end = memchr(at, '\0', size)); at = end + 1) {
		size -= end + 1 - at;
		if (end - at > PATH_OFFSET) {
			g_ptr_array_add(manifest->paths, (char *)at + PATH_OFFSET);
			g_hash_table_add(manifest->index, (char *)at + PATH_OFFSET);
		}
	}
	return manifest;
}

void kf_manifest_free(kf_manifest *manifest)
{
	if (!manifest)
		return;
	g_hash_table_unref(manifest->index);
	g_ptr_array_unref(manifest->paths);
	g_bytes_unref(manifest->records);
	g_free(manifest);
}

size_t kf_manifest_size(const kf_manifest *manifest)
{
	return manifest->paths->len;
}

GPtrArray *kf_manifest_paths(const kf_manifest *manifest)
{
	return g_ptr_array_ref(manifest->paths);
}

/* A submodule is an empty folder, as in a checkout. */
static char *state_of(const char *head)
{
	if (g_str_has_prefix(head, "040000") || g_str_has_prefix(head, "160000"))
		return g_strdup(KF_STATE_FOLDER);
	return g_strndup(head, HEAD_LENGTH);
}

char *kf_manifest_state(const kf_manifest *manifest, const json_t *delta, const char *path)
{
	g_autofree char *key = delta ? g_strescape(path, NULL) : NULL;
	const char *changed = delta ? kf_json_string(delta, key) : NULL;
	const char *known = g_hash_table_lookup(manifest->index, path);

	if (changed)
		return g_strdup(changed);
	return known ? state_of(known - PATH_OFFSET) : g_strdup(KF_STATE_ABSENT);
}

static void set_state(json_t *delta, const char *path, const char *state)
{
	g_autofree char *key = g_strescape(path, NULL);

	json_object_set_new(delta, key, json_string(state));
}

enum {
	UNSEEN,
	DIFFERENT,
	IDENTICAL
};

struct comparison {
	const kf_manifest *manifest;
	GHashTable *seen;
	json_t *delta;
};

static kflow_walk_step compare_entry(const kflow_entry *entry, void *data)
{
	struct comparison *comparison = data;
	char *known = g_hash_table_lookup(comparison->manifest->index, entry->path);
	g_autofree char *head = g_strdup_printf(HEAD_FORMAT, entry->mode, entry->id);
	bool identical = known && *entry->id && memcmp(known - PATH_OFFSET, head, HEAD_LENGTH) == 0;

	if (known)
		g_hash_table_insert(comparison->seen, known,
				    GINT_TO_POINTER(identical ? IDENTICAL : DIFFERENT));
	if (identical)
		return KFLOW_WALK_SKIP;

	g_autofree char *before = kf_manifest_state(comparison->manifest, NULL, entry->path);
	g_autofree char *after = state_of(head);
	if (!g_str_equal(before, after))
		set_state(comparison->delta, entry->path, after);
	return KFLOW_WALK_ON;
}

json_t *kf_manifest_delta(const kf_manifest *manifest, const kf_tree *tree, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(json_t) delta = json_object();
	const char *skipped = "";
	size_t length = 0;

	if (!kf_tree_walk(tree, "", compare_entry, &(struct comparison){ manifest, seen, delta },
			  error))
		return NULL;

	kf_each(const char, path, manifest->paths) {
		if (length && strncmp(path, skipped, length) == 0 && path[length] == '/')
			continue;

		int mark = GPOINTER_TO_INT(g_hash_table_lookup(seen, path));
		if (mark == IDENTICAL)
			length = strlen(skipped = path);
		else if (mark == UNSEEN)
			set_state(delta, path, KF_STATE_ABSENT);
	}
	return g_steal_pointer(&delta);
}

GPtrArray *kf_delta_compare(const json_t *from, const json_t *to)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	kf_json_each_member(state, to)
		if (!json_equal(state, json_object_get(from, kf_json_key(state))))
			g_ptr_array_add(paths, g_strcompress(kf_json_key(state)));
	kf_json_each_member(state, from)
		if (!json_object_get(to, kf_json_key(state)))
			g_ptr_array_add(paths, g_strcompress(kf_json_key(state)));
	return paths;
}

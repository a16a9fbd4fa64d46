#include "sandbox/layer/source.h"

#include <string.h>

#include "base/files.h"
#include "base/util.h"
#include "sandbox/layer/checkout.h"
#include "sandbox/layer/dir.h"

#define MANIFEST_SIZE_LIMIT (1 << 30)
/* How many of the most recently used layers are compared with a tree. */
#define CANDIDATE_LIMIT 32
/* A command with no layer under it has this many files written for it, at most. */
#define EXPORT_DISTANCE_LIMIT 5000
/* Each layer keeps all below it in the cache, and slows lookups. */
#define NEAREST_DEPTH_LIMIT 8

/* A tree, as it differs from one export. */
typedef struct {
	kf_manifest *manifest;
	json_t *delta;
} view;

static void view_free(view *self)
{
	kf_manifest_free(self->manifest);
	json_decref(self->delta);
	g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(view, view_free)

static const kf_layer *export_under(const kf_layer *layer)
{
	return layer->parent ? export_under(layer->parent) : layer;
}

static view *view_new(const kf_layer *export, const kf_tree *tree, GError **error)
{
	g_autofree char *path = kf_layer_path(export, "manifest");
	g_autoptr(GBytes) records = kf_file_read(path, MANIFEST_SIZE_LIMIT, error);
	g_autoptr(view) self = g_new0(view, 1);

	if (!records)
		return NULL;
	self->manifest = kf_manifest_parse(records);
	self->delta = kf_manifest_delta(self->manifest, tree, error);
	return self->delta ? g_steal_pointer(&self) : NULL;
}

/* The paths at which the viewed tree differs from the one that LAYER saw. */
static GPtrArray *changes_since(const kf_layer *layer, const view *tree, GError **error)
{
	g_autofree char *path = kf_layer_path(layer, "delta.json");
	g_autoptr(json_t) delta = layer->parent ? json_load_file(path, 0, NULL) : json_object();

	if (!delta) {
		kf_fail(error, KF_ERROR_FAILED, "%s is damaged; run `kflow gc --all`", path);
		return NULL;
	}
	return kf_delta_compare(delta, tree->delta);
}

/* G_MAXSIZE if the two have too little in common. VIEWS holds one for each export seen. */
static size_t distance_to(const kf_layer *layer, const kf_tree *tree, GHashTable *views)
{
	const size_t few = 16;
	const kf_layer *export = export_under(layer);
	view *known = g_hash_table_lookup(views, export->id);

	if (!known && (known = view_new(export, tree, NULL)))
		g_hash_table_insert(views, g_strdup(export->id), known);

	g_autoptr(GPtrArray) changes = known ? changes_since(layer, known, NULL) : NULL;
	if (!changes || changes->len > kf_manifest_size(known->manifest) / 2 + few)
		return G_MAXSIZE;
	return changes->len;
}

static kf_layer *find_nearest(const kf_tree *tree, const char *family, size_t limit)
{
	g_autoptr(GHashTable) views =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)view_free);
	g_autoptr(json_t) layers = kf_layers_list();
	kf_layer *nearest = NULL;
	size_t tried = 0;

	kf_json_each(facts, layers) {
		if (g_strcmp0(kf_json_string(facts, "family"), family) != 0)
			continue;
		if (tried++ == CANDIDATE_LIMIT || !kf_take_turns(NULL))
			break;

		g_autoptr(kf_layer) layer = kf_layer_peek(kf_json_string(facts, "id"));
		if (!layer || layer->depth >= NEAREST_DEPTH_LIMIT)
			continue;

		/* Of two that are as near, the later one has got further. */
		size_t distance = distance_to(layer, tree, views);
		if (distance < limit ||
		    (nearest && distance == limit &&
		     kf_json_int(facts, "newest") > kf_json_int(nearest->facts, "newest"))) {
			kf_layer_free(nearest);
			nearest = g_steal_pointer(&layer);
			limit = distance;
		}
	}
	if (nearest)
		kf_layer_mark_used(nearest);
	return nearest;
}

kf_layer *kf_source_nearest(const kf_tree *tree, const char *family)
{
	return find_nearest(tree, family, G_MAXSIZE);
}

static void report_export(void *progress, size_t done, size_t count)
{
	if (kf_progress_is_due(progress))
		kf_progress_say(progress, "exporting the source, %zu of %zu files", done, count);
}

static bool fill_export(kf_layer *draft, const kf_tree *tree, kf_progress *progress, GError **error)
{
	g_autoptr(GBytes) records = kf_manifest_of(tree, error);
	if (!records)
		return false;

	g_autoptr(kf_manifest) manifest = kf_manifest_parse(records);
	g_autoptr(GPtrArray) paths = kf_manifest_paths(manifest);
	g_autofree char *folder = kf_layer_path(draft, "src");
	/* A day ago, so that no sandbox's clock finds a file to be from the future. */
	kf_checkout checkout = { .tree = tree,
				 .manifest = manifest,
				 .stamp = (g_get_real_time() - G_TIME_SPAN_DAY) * 1000,
				 .progress = report_export,
				 .data = progress };

	json_object_set_new(draft->facts, "family", json_string("export"));
	return kf_checkout_write(&checkout, paths, folder, error) &&
	       kf_layer_write(draft, "manifest", g_bytes_get_data(records, NULL),
			      g_bytes_get_size(records), error) &&
	       kf_layer_publish(draft, error);
}

kf_layer *kf_source_export(const kf_tree *tree, kf_progress *progress, GError **error)
{
	char hash[KF_ID_SIZE];

	kf_tree_hash(tree, hash);

	g_autofree char *id = kf_layer_id(json_pack("[s, s]", "export", hash));
	g_autoptr(kf_layer) export = kf_layer_open(id, NULL);
	if (export)
		return g_steal_pointer(&export);

	/* One export at a time: a tree that is close to the one being exported needs none. */
	g_autofree char *turn_id = kf_layer_id(json_string("exporting"));
	g_autoptr(kf_layer) turn = NULL;

	if ((export = find_nearest(tree, "export", EXPORT_DISTANCE_LIMIT)))
		return g_steal_pointer(&export);
	if (!(turn = kf_layer_draft(turn_id, kf_progress_waiting, progress, error)))
		return NULL;
	if ((export = find_nearest(tree, "export", EXPORT_DISTANCE_LIMIT)))
		return g_steal_pointer(&export);

	export = kf_layer_draft(id, NULL, NULL, error);
	if (!export || (export->is_draft && !fill_export(export, tree, progress, error)))
		return NULL;
	return g_steal_pointer(&export);
}

static int compare_paths(const void *first, const void *second)
{
	return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_in_state(const view *tree, const char *path, const char *wanted)
{
	g_autofree char *state = kf_manifest_state(tree->manifest, tree->delta, path);

	return g_str_equal(state, wanted);
}

/* Returns CHANGES and the files among TOUCHED, sorted and each once. They are borrowed. */
static GPtrArray *paths_to_write(const view *tree, const GPtrArray *changes, const json_t *touched)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *paths = g_ptr_array_new();

	kf_each(char, path, changes) {
		g_hash_table_add(seen, path);
		g_ptr_array_add(paths, path);
	}
	kf_json_each(item, touched) {
		char *path = (char *)json_string_value(item);

		if (!is_in_state(tree, path, KF_STATE_ABSENT) &&
		    !is_in_state(tree, path, KF_STATE_FOLDER) && g_hash_table_add(seen, path))
			g_ptr_array_add(paths, path);
	}
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

GPtrArray *kf_source_update(kf_layer *draft, const kf_tree *tree, const json_t *touched,
			    GError **error)
{
	const gint64 millisecond = 1000000;
	g_autoptr(view) now = view_new(export_under(draft), tree, error);
	g_autoptr(GPtrArray) changes = now ? changes_since(draft->parent, now, error) : NULL;

	if (!changes)
		return NULL;

	g_autoptr(GPtrArray) paths = paths_to_write(now, changes, touched);
	g_autofree char *folder = kf_layer_path(draft, "src");
	g_autofree char *delta = kf_json_dump(now->delta);
	/* The clock alone will not do: it may have been ahead when the layers below were made. */
	kf_checkout checkout = {
		.tree = tree,
		.manifest = now->manifest,
		.delta = now->delta,
		.stamp = MAX(g_get_real_time() * 1000,
			     kf_json_int(draft->parent->facts, "newest") + millisecond),
	};

	if (!kf_checkout_write(&checkout, paths, folder, error) ||
	    !kf_layer_write(draft, "delta.json", delta, strlen(delta), error))
		return NULL;

	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
	kf_each(char, path, paths)
		if (!is_in_state(now, path, KF_STATE_FOLDER))
			g_ptr_array_add(files, g_strdup(path));
	return files;
}

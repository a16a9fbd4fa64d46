#include <sys/stat.h>

#include "base/files.h"
#include "base/util.h"
#include "sandbox/layer/store.h"

/* The paths of all that is in one of the cache's folders. */
static GPtrArray *list_folder(const char *name)
{
	g_autofree char *path = kf_home_path(KF_HOME_CACHE, name);

	return kf_folder_list(path, "");
}

static json_t *describe(const char *folder)
{
	g_autofree char *id = g_path_get_basename(folder);
	json_t *facts = kf_layer_read_facts(folder);
	struct stat status = { 0 };

	if (!facts)
		facts = json_object();
	stat(folder, &status);
	json_object_set_new(facts, "id", kf_json_text(id, -1));
	json_object_set_new(facts, "used",
			    json_integer(status.st_mtim.tv_sec * G_USEC_PER_SEC +
					 status.st_mtim.tv_nsec / 1000));
	return facts;
}

static int compare_use(const void *first, const void *second)
{
	json_int_t a = kf_json_int(*(json_t *const *)first, "used");
	json_int_t b = kf_json_int(*(json_t *const *)second, "used");

	return (a < b) - (a > b);
}

json_t *kf_layers_list(void)
{
	g_autoptr(GPtrArray) folders = list_folder(KF_LAYERS_FOLDER);
	g_autoptr(GPtrArray) layers = g_ptr_array_new();
	json_t *list = json_array();

	kf_each(char, folder, folders)
		g_ptr_array_add(layers, describe(folder));
	g_ptr_array_sort(layers, compare_use);
	kf_each(json_t, facts, layers)
		json_array_append_new(list, facts);
	return list;
}

static void count_child(json_t *children, const json_t *facts, int change)
{
	const char *parent = kf_json_string(facts, "parent");

	if (parent)
		json_object_set_new(children, parent,
				    json_integer(kf_json_int(children, parent) + change));
}

/* The least recently used layer that nothing lies on, taken off the list; or NULL. */
static json_t *take_victim(json_t *layers, const json_t *children, bool only_damaged)
{
	for (size_t i = json_array_size(layers); i-- > 0;) {
		json_t *facts = json_array_get(layers, i);

		if (only_damaged ? json_object_get(facts, "format") != NULL
				 : kf_json_int(children, kf_json_string(facts, "id")) > 0)
			continue;
		json_incref(facts);
		json_array_remove(layers, i);
		return facts;
	}
	return NULL;
}

kf_layers_usage kf_layers_trim(guint64 limit)
{
	g_autofree char *root = kf_home_path(KF_HOME_CACHE, KF_LAYERS_FOLDER);
	g_autoptr(GPtrArray) drafts = list_folder(KF_DRAFTS_FOLDER);
	g_autoptr(json_t) children = json_object();

	kf_each(char, draft, drafts)
		kf_layer_evict(draft);

	g_autoptr(json_t) layers = kf_layers_list();
	kf_layers_usage usage = { .kept = json_array_size(layers) };

	kf_json_each(facts, layers) {
		usage.size += kf_json_int(facts, "size");
		count_child(children, facts, 1);
	}
	for (;;) {
		g_autoptr(json_t) victim =
			take_victim(layers, children, limit && usage.size <= limit);
		if (!victim)
			return usage;

		g_autofree char *folder =
			g_build_filename(root, kf_json_string(victim, "id"), NULL);
		if (!kf_layer_evict(folder))
			continue;
		count_child(children, victim, -1);
		usage.removed++;
		usage.kept--;
		usage.freed += kf_json_int(victim, "size");
		usage.size -= kf_json_int(victim, "size");
	}
}

guint64 kf_layers_limit(const json_t *settings)
{
	return CLAMP(kf_json_number(settings, "cache_gb"), 0, 1e9) * 1e9;
}

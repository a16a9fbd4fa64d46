#include "batch/node.h"

#include <sys/stat.h>
#include <unistd.h>

#include "batch/depot.h"

static kf_config *load_config(const json_t *settings, GError **error)
{
	g_autoptr(kf_config) config = kf_config_load(error);

	if (!config)
		return NULL;
	kf_json_each_member(section, settings)
		kf_json_each_member(value, section)
			if (!kf_config_set(config, kf_json_key(section), kf_json_key(value),
					   json_incref(value), error))
				return NULL;
	return g_steal_pointer(&config);
}

/* Anybody can make a folder of any name in /var/tmp. */
static char *own_folder(const kf_config *config, GError **error)
{
	const char *parent = kf_json_string(kf_config_section(config, "batch"), "node_folder");
	g_autofree char *path = g_strdup_printf("%s/kflow-%u", parent ?: "/var/tmp", geteuid());
	struct stat status;

	if (g_mkdir_with_parents(path, 0700) < 0 || lstat(path, &status) < 0)
		kf_fail_errno(error, "cannot create %s (batch.node_folder moves it)", path);
	else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077)
		kf_fail(error, KF_ERROR_FAILED,
			"%s is not yours alone; remove it, or set batch.node_folder", path);
	else
		return g_steal_pointer(&path);
	return NULL;
}

/* The user's home is most likely shared, and neither SQLite nor overlayfs works over a network. */
static bool move_home(kf_node_engine *node, const char *depot, GError **error)
{
	g_autofree char *folder = own_folder(node->engine.config, error);

	node->data = folder ? kf_scratch_new(folder, error) : NULL;
	if (!node->data)
		return false;

	g_autofree char *cache = g_build_filename(folder, "cache", NULL);
	g_autofree char *data = g_build_filename(depot, "data", NULL);

	g_setenv("KFLOW_CACHE", cache, TRUE);
	g_setenv("KFLOW_DATA", node->data->path, TRUE);
	return kf_depot_copy_data(data, node->data->path, error);
}

bool kf_node_engine_open(kf_node_engine *node, const char *depot, const json_t *settings,
			 GError **error)
{
	kf_engine *engine = &node->engine;

	return (engine->config = load_config(settings, error)) && move_home(node, depot, error) &&
	       (engine->tools = kf_registry_load(error)) && (engine->store = kf_store_open(error));
}

void kf_node_engine_clear(kf_node_engine *node)
{
	kf_store_close(node->engine.store);
	g_clear_pointer(&node->engine.tools, kf_registry_free);
	kf_config_free(node->engine.config);
	kf_scratch_free(node->data);
}

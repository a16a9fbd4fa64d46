#include "sandbox/vm/machine/modules.h"

#include <string.h>

#include "sandbox/vm/machine/unpack.h"

#define TOTAL_LIMIT ((guint64)2 << 30)

struct order {
	GHashTable *pending; /* name to path */
	GPtrArray *contents;
	guint64 size;
};

/* "kernel/fs/9p/9p-x.ko.xz" is 9p_x. */
static char *name_of(const char *path)
{
	char *name = g_path_get_basename(path);

	name[strcspn(name, ".")] = '\0';
	return g_strdelimit(name, "-", '_');
}

/* The section .modinfo is a row of "key=value" strings. */
static char **dependencies_of(GBytes *module)
{
	static const char key[] = "\0depends=";
	size_t size;
	const char *content = g_bytes_get_data(module, &size);
	const char *found = size ? memmem(content, size, key, sizeof(key) - 1) : NULL;

	if (!found)
		return g_new0(char *, 1);
	found += sizeof(key) - 1;

	g_autofree char *list = g_strndup(found, strnlen(found, content + size - found));
	return g_strsplit(list, ",", -1);
}

static bool add(struct order *order, const char *wanted, GError **error)
{
	g_autofree char *name = name_of(wanted);
	const char *path = g_hash_table_lookup(order->pending, name);

	if (!g_hash_table_remove(order->pending, name))
		return true;

	g_autoptr(GBytes) content = kf_unpack_bytes(path, TOTAL_LIMIT, error);
	if (!content)
		return false;
	order->size += g_bytes_get_size(content);
	if (order->size > TOTAL_LIMIT)
		return kf_fail(
			error, KF_ERROR_MISTAKE,
			"the modules take more than 2 GiB; name those that are needed in Load");

	g_auto(GStrv) dependencies = dependencies_of(content);
	for (char **dependency = dependencies; *dependency; dependency++)
		if (!add(order, *dependency, error))
			return false;
	g_ptr_array_add(order->contents, g_steal_pointer(&content));
	return true;
}

GPtrArray *kf_modules_in_order(const json_t *paths, const json_t *names, GError **error)
{
	g_autoptr(GHashTable) pending =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) contents =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	struct order order = { pending, contents, 0 };

	kf_json_each(path, paths)
		g_hash_table_insert(pending, name_of(json_string_value(path)),
				    (char *)json_string_value(path));
	kf_json_each(wanted, json_array_size(names) ? names : paths)
		if (!add(&order, json_string_value(wanted), error))
			return NULL;
	return g_steal_pointer(&contents);
}

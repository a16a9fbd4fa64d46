#include <string.h>

#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

const char *kf_kbuild_keep(kf_kbuild *k, const char *text)
{
	return kf_pool_text(k->pool, text, strlen(text));
}

const kf_condition *kf_kbuild_unknown(kf_kbuild *k, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return kf_condition_unknown(k->pool, text);
}

bool kf_is_other_arch(const kf_arch *target, const char *path)
{
	const char *below = g_str_has_prefix(path, "arch/") ? path + strlen("arch/") : "";

	return strchr(below, '/') && !kf_path_is_within(below, target->folder);
}

bool kf_is_in_kernel(const kf_arch *target, const char *path)
{
	return !kf_is_other_arch(target, path) && !g_str_has_prefix(path, "tools/") &&
	       !g_str_has_prefix(path, "scripts/") && !g_str_has_prefix(path, "Documentation/");
}

bool kf_is_public_header(const char *path)
{
	const char *below =
		g_str_has_prefix(path, "arch/") ? strchr(path + strlen("arch/"), '/') : NULL;

	return g_str_has_prefix(below ? below + 1 : path, "include/");
}

bool kf_is_makefile(const char *path)
{
	const char *name = kf_path_name(path);

	return g_str_has_prefix(name, "Makefile") || g_str_has_prefix(name, "Kbuild") ||
	       g_str_has_suffix(name, ".mk") || strcmp(name, "Platform") == 0;
}

static const char *read_text(const char *path, G_GNUC_UNUSED kf_pool *pool, void *data)
{
	const kf_kbuild *k = data;
	const kflow_bytes *content = kflow_read(k->call, k->side, path);

	return content ? content->data : NULL;
}

kf_kbuild *kf_kbuild_open(kflow_call *call, kflow_side side, const kf_arch *target)
{
	kf_options *options = kf_load_options(call, side, target);
	if (!options)
		return NULL;

	kf_kbuild *k = g_new(kf_kbuild, 1);
	kf_pool *pool = kf_pool_new();
	*k = (kf_kbuild){
		.call = call,
		.side = side,
		.target = target,
		.options = options,
		.pool = pool,
		.setting = { pool, options, read_text, k },
		.entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.sightings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						   (GDestroyNotify)g_array_unref),
		.expected = g_ptr_array_new(),
		.inclusions = g_hash_table_new(g_str_hash, g_str_equal),
	};
	kf_folders_start(k);
	return k;
}

void kf_kbuild_close(kf_kbuild *kbuild)
{
	kf_folders_end(kbuild);
	g_clear_pointer(&kbuild->index, kf_index_close);
	g_clear_pointer(&kbuild->far_names, g_hash_table_unref);
	g_hash_table_unref(kbuild->entered);
	g_hash_table_unref(kbuild->sightings);
	g_ptr_array_unref(kbuild->expected);
	g_hash_table_unref(kbuild->inclusions);
	kf_options_free(kbuild->options);
	kf_pool_free(kbuild->pool);
	g_free(kbuild);
}

kf_options *kf_kbuild_options(const kf_kbuild *kbuild)
{
	return kbuild->options;
}

kf_pool *kf_kbuild_pool(const kf_kbuild *kbuild)
{
	return kbuild->pool;
}

bool kf_kbuild_has_failed(const kf_kbuild *kbuild)
{
	return kbuild->has_failed;
}

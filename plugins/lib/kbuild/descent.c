/* The ways from the root through the Makefiles to a folder or an object. */
#include <string.h>

#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

/* A Makefile that no way leads to is one that another includes, with variables that it lacks here.
 */
static bool is_fragment(kf_kbuild *k, const char *path)
{
	const kf_condition *entered = kf_folder_entered(k, path);

	return entered->count == 1 && entered->terms[0]->count == 1 &&
	       !kf_term_is_known(entered->terms[0]);
}

static void add_way(kf_kbuild *k, const char *path, const char *name, kf_inclusion *found)
{
	const build_folder *folder = kf_folder_get(k, path);
	const kf_condition *when = g_hash_table_lookup(folder->names, name);

	if (when && (!found->source || kf_options_rule_out(k->options, found->when)))
		found->source = folder->makefile ? folder->makefile : "Makefile";
	/* The root is left out, or one odd line there would put the whole tree in doubt. */
	if (folder->is_partial && *path && !is_fragment(k, path) &&
	    (!when || kf_options_rule_out(k->options, when)))
		when = kf_kbuild_unknown(k, "%s is not fully understood", folder->makefile);
	if (when)
		found->when = kf_or(k->pool, found->when,
				    kf_and(k->pool, kf_folder_entered(k, path), when));
}

static kf_inclusion find_ways(kf_kbuild *k, const char *name)
{
	const GPtrArray *far = k->far_names ? g_hash_table_lookup(k->far_names, name) : NULL;
	kf_inclusion found = { &kf_never, NULL };

	add_way(k, "", name, &found);
	for (const char *slash = name; (slash = strchr(slash, '/')) && slash[1]; slash++)
		add_way(k, kf_pool_text(k->pool, name, slash - name), name, &found);
	for (unsigned i = 0; far && i < far->len; i++)
		add_way(k, far->pdata[i], name, &found);
	return found;
}

/* The top Makefile itself enters lib/, and before Linux 6.1 all folders of the root. */
static bool is_entered_from_the_top(const kf_kbuild *k, const char *name)
{
	const char *below = g_str_has_prefix(name, "arch/") ? name + strlen("arch/") : name;

	return kf_is_in_kernel(k->target, name) && strchr(below, '/') == strrchr(name, '/') &&
	       strcmp(name, "samples/") != 0;
}

const kf_condition *kf_folder_entered(kf_kbuild *k, const char *path)
{
	if (!*path)
		return &kf_always;

	g_autofree char *name = g_strconcat(path, "/", NULL);
	const kf_condition *known = g_hash_table_lookup(k->entered, name);
	if (known)
		return known;

	/* Folders that name each other find this. */
	const kf_condition *unknown = kf_kbuild_unknown(k, "no Makefile leads to %s", name);
	g_hash_table_insert(k->entered, g_strdup(name), (void *)unknown);

	kf_inclusion found = find_ways(k, name);
	if (!found.source && !kf_is_other_arch(k->target, name))
		found.when = is_entered_from_the_top(k, name) ? &kf_always : unknown;
	g_hash_table_insert(k->entered, g_steal_pointer(&name), (void *)found.when);
	return found.when;
}

kf_inclusion kf_named_by_makefiles(kf_kbuild *k, const char *path)
{
	const char *dot = strrchr(kf_path_name(path), '.');

	if (!dot || (strcmp(dot, ".c") != 0 && strcmp(dot, ".S") != 0 && strcmp(dot, ".rs") != 0))
		return (kf_inclusion){ &kf_never, NULL };
	return find_ways(k, kf_pool_text(k->pool, path, dot - path));
}

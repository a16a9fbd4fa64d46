/* What Kbuild makes of the variables and rules in one folder's Makefile. */
#include <string.h>

#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

typedef struct {
	kf_kbuild *k;
	const char *path;
	build_folder *folder;
} collector;

static bool is_unknown(const char *word)
{
	return strstr(word, KF_MAKE_UNKNOWN);
}

static bool is_source(const char *word)
{
	return g_str_has_suffix(word, ".c") || g_str_has_suffix(word, ".S") ||
	       g_str_has_suffix(word, ".rs");
}

static void add_name(collector *c, const char *name, const kf_condition *when)
{
	const kf_condition *before = g_hash_table_lookup(c->folder->names, name);

	g_hash_table_insert(c->folder->names, (char *)kf_kbuild_keep(c->k, name),
			    (void *)(before ? kf_or(c->k->pool, before, when) : when));
}

/* WORD is an object or a source, as seen from BASE. */
static char *stem_of(const char *base, const char *word)
{
	char *path = kf_path_resolve(base, word);
	char *dot = path ? strrchr(kf_path_name(path), '.') : NULL;

	if (dot)
		*dot = '\0';
	return path;
}

static void add_stem(collector *c, const char *base, const char *word, const kf_condition *when)
{
	g_autofree char *stem = stem_of(base, word);

	if (stem)
		add_name(c, stem, when);
}

static void add_folder(collector *c, const char *word, const kf_condition *when)
{
	g_autofree char *path = kf_path_resolve(c->path, word);
	g_autofree char *name = path ? g_strconcat(path, "/", NULL) : NULL;

	if (name)
		add_name(c, name, when);
}

static void add_list(collector *c, kf_make *make, const char *name, const char *suffix,
		     const kf_condition *when, bool may_be_composite);

/* An object of several parts counts as a source too. At worst that is a "yes" too many. */
static void add_object(collector *c, kf_make *make, const char *word, const kf_condition *when,
		       bool may_be_composite)
{
	static const char *const part_lists[] = { "-objs", "-y", "-m" };
	const char *name = kf_pool_text(c->k->pool, word, strlen(word) - strlen(".o"));

	add_stem(c, c->path, word, when);
	for (size_t i = 0; may_be_composite && i < G_N_ELEMENTS(part_lists); i++)
		add_list(c, make, name, part_lists[i], when, false);
}

static void add_list(collector *c, kf_make *make, const char *name, const char *suffix,
		     const kf_condition *when, bool may_be_composite)
{
	kf_value words = kf_make_words(make, name, suffix);

	for (const kf_part *word = words.parts; words.count--; word++) {
		const kf_condition *both = kf_and(c->k->pool, when, word->when);

		if (is_unknown(word->text))
			c->folder->is_partial |=
				strcmp(name, "always") != 0; /* which is not linked */
		else if (g_str_has_suffix(word->text, "/") || strcmp(name, "subdir") == 0)
			add_folder(c, word->text, both);
		else if (g_str_has_suffix(word->text, ".o"))
			add_object(c, make, word->text, both, may_be_composite);
	}
}

static void add_lists(collector *c, kf_make *make, const char *const *names)
{
	for (; *names; names++) {
		add_list(c, make, *names, "-y", &kf_always, true);
		add_list(c, make, *names, "-m", &kf_always, true);
	}
}

/* A program that runs during the build may write part of the kernel. */
static void add_programs(collector *c, const char *list)
{
	const kf_condition *matters = kf_kbuild_unknown(c->k, "a program for the build");
	kf_value words = kf_make_words(c->folder->make, "hostprogs", list);

	for (const kf_part *word = words.parts; words.count--; word++) {
		g_autofree char *object = g_strconcat(word->text, ".o", NULL);

		add_object(c, c->folder->make, object, kf_and(c->k->pool, word->when, matters),
			   true);
	}
}

/* Such as "$(obj)/lib-%.o: $(srctree)/lib/%.c", which builds the objects named so far. */
static void follow_source_rule(collector *c, const char *target, const kf_part *source)
{
	g_autofree char *from = stem_of("", target);
	g_autofree char *to = stem_of("", source->text);
	g_autoptr(GList) names = from && to ? g_hash_table_get_keys(c->folder->names) : NULL;
	bool is_named = false;

	for (GList *name = names; name; name = name->next) {
		const char *stem = kf_make_substitute(c->k->pool, from, to, name->data);
		const kf_condition *when = g_hash_table_lookup(c->folder->names, name->data);

		if (stem && strcmp(stem, name->data) != 0)
			add_name(c, stem, kf_and(c->k->pool, when, source->when));
		is_named |= stem != NULL;
	}
	if (to && !is_named && !strchr(to, '%'))
		add_name(c, to,
			 kf_and(c->k->pool, source->when,
				kf_kbuild_unknown(c->k, "a rule in %s", c->folder->makefile)));
}

/* Boot code, the vDSO and their like are linked by rules of their own. */
static void follow_object_rules(collector *c, const GArray *rules)
{
	const kf_condition *runs = kf_kbuild_unknown(c->k, "a rule in %s", c->folder->makefile);

	for (unsigned i = 0; i < rules->len; i++) {
		kf_value needed = g_array_index(rules, kf_make_rule, i).prerequisites;

		for (const kf_part *word = needed.parts; needed.count--; word++)
			if (g_str_has_suffix(word->text, ".o") && !strchr(word->text, '%'))
				add_stem(c, "", word->text, kf_and(c->k->pool, word->when, runs));
	}
}

static void follow_source_rules(collector *c, const GArray *rules)
{
	for (unsigned i = 0; i < rules->len; i++) {
		const kf_make_rule *rule = &g_array_index(rules, kf_make_rule, i);
		kf_value needed = rule->prerequisites;

		for (const kf_part *word = needed.parts; needed.count--; word++)
			for (unsigned j = 0; is_source(word->text) && j < rule->targets.count; j++)
				follow_source_rule(c, rule->targets.parts[j].text, word);
	}
}

static kf_make *new_make(kf_kbuild *k, const char *path)
{
	/* The last three stand for the architecture's lists, which are read apart. */
	const char *const known[][2] = {
		{ "src", *path ? path : "." },
		{ "obj", *path ? path : "." },
		{ "srctree", "." },
		{ "srcroot", "." },
		{ "objtree", "." },
		{ "SRCARCH", k->target->folder },
		{ "KBUILD_EXTMOD", "" },
		{ "ARCH_CORE", "" },
		{ "ARCH_LIB", "" },
		{ "ARCH_DRIVERS", "" },
	};
	kf_make *make = kf_make_new(&k->setting);

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		kf_make_set(make, known[i][0], known[i][1]);
	/* x86 goes by two names, and either may be given. */
	if (strcmp(k->target->make_name, k->target->folder) == 0)
		kf_make_set(make, "ARCH", k->target->folder);
	return make;
}

static void read_makefile(collector *c)
{
	static const char *const names[] = { "Kbuild", "Makefile" };
	static const char *const lists[] = { "obj", "lib", "subdir", "extra", "always", NULL };
	build_folder *folder = c->folder;

	for (size_t i = 0; !folder->makefile && i < G_N_ELEMENTS(names); i++) {
		g_autofree char *path = kf_path_resolve(c->path, names[i]);

		if (kf_make_include(folder->make, path))
			folder->makefile = kf_kbuild_keep(c->k, path);
	}
	if (!folder->makefile)
		return;
	add_lists(c, folder->make, lists);
	add_programs(c, "");
	add_programs(c, "-y");
	add_programs(c, "-always-y");
	follow_object_rules(c, kf_make_rules(folder->make));
	follow_source_rules(c, kf_make_rules(folder->make));
	folder->is_partial |= kf_make_is_partial(folder->make);
}

const build_folder *kf_folder_get(kf_kbuild *k, const char *path)
{
	static const char *const arch_lists[] = { "head", "core", "libs", "drivers", NULL };
	build_folder *folder = g_hash_table_lookup(k->folders, path);

	if (folder)
		return folder;

	g_autofree char *above = kf_path_folder(path);
	folder = g_new0(build_folder, 1);
	folder->names = g_hash_table_new(g_str_hash, g_str_equal);
	folder->make = new_make(k, path);
	kf_make_inherit(folder->make, *path ? kf_folder_get(k, above)->make : k->arch_make);
	g_hash_table_insert(k->folders, g_strdup(path), folder);

	collector c = { k, path, folder };
	read_makefile(&c);
	if (!*path)
		add_lists(&c, k->arch_make, arch_lists);
	return folder;
}

static void folder_free(void *data)
{
	build_folder *folder = data;

	kf_make_free(folder->make);
	g_hash_table_unref(folder->names);
	g_free(folder);
}

void kf_folders_start(kf_kbuild *k)
{
	g_autofree char *path = g_strconcat("arch/", k->target->folder, "/Makefile", NULL);

	k->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, folder_free);
	k->arch_make = new_make(k, "");
	kf_make_include(k->arch_make, path);
}

void kf_folders_end(kf_kbuild *k)
{
	g_hash_table_unref(k->folders);
	kf_make_free(k->arch_make);
}

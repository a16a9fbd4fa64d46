/* How a file gets into the kernel: a Makefile names it, or a file that does get in includes it. */
#include <string.h>

#include "lib/kbuild/state.h"
#include "lib/tree/path.h"

#define MOST_FILES_FOLLOWED 200
/* Files count as one subsystem's if so many folders of their paths are the same. */
#define SUBSYSTEM_DEPTH 3

typedef enum {
	UNRELATED,
	PERHAPS,
	SURELY
} match;

static kf_inclusion find_inclusion(kf_kbuild *k, const char *path);

/* Whether there is a way that a config alone can open. */
static bool is_sure(kf_kbuild *k, const kf_condition *when)
{
	return kf_options_can_meet(k->options, when);
}

static bool is_in_subsystem_of(const char *path, const char *other)
{
	size_t length = 0;

	for (int i = 0; i < SUBSYSTEM_DEPTH && strchr(other + length, '/'); i++)
		length += strcspn(other + length, "/") + 1;
	return strncmp(path, other, length) == 0;
}

/* The -I flags are not followed, so any path that ends like the name may be meant. */
static match match_name(kf_kbuild *k, const sighting *seen, const char *path)
{
	g_autofree char *folder = kf_path_folder(seen->path);
	const char *tail = seen->text + strspn(seen->text, "./");
	g_autofree char *beside = kf_path_resolve(folder, seen->text + (*seen->text == '/'));
	g_autofree char *ending = g_strconcat("/", tail, NULL);

	if (strcmp(seen->path, path) == 0)
		return UNRELATED;
	if (g_strcmp0(beside, path) == 0 || strcmp(tail, path) == 0)
		return SURELY;
	if (!g_str_has_suffix(path, ending))
		return UNRELATED;

	g_autofree kf_file *nearer = beside ? kf_file_find(k->call, k->side, beside) : NULL;
	if (nearer)
		return UNRELATED;
	return is_in_subsystem_of(seen->path, path) ? SURELY : PERHAPS;
}

/* When any string of a source file that holds the name is compiled. */
static const kf_condition *guard_of_sighting(kf_kbuild *k, const sighting *seen)
{
	const kflow_bytes *content = kflow_read(k->call, k->side, seen->path);
	const kf_condition *any = &kf_never;

	k->has_failed |= !content;
	if (!content)
		return any;

	g_autoptr(kf_tokens) tokens = kf_tokens_new(content->data, content->size);
	g_autoptr(kf_guards) guards = kf_guards_new(tokens, k->options, k->pool);
	const kf_condition *used = kf_kbuild_unknown(k, "%s names the file", seen->path);
	kflow_release(k->call, content);
	for (size_t i = 1; i < tokens->count; i++) {
		const kf_token *token = &tokens->at[i];
		bool is_include = token->in_directive && kf_token_is(token - 1, "include");

		if (token->kind == KF_TOKEN_QUOTED &&
		    memmem(token->text, token->length, seen->text, strlen(seen->text)))
			any = kf_or(k->pool, any,
				    kf_and(k->pool, kf_guard_of_token(guards, token),
					   is_include ? &kf_always : used));
	}
	return any;
}

static bool may_see_definition(kf_kbuild *k, const char *path, const char *definer)
{
	if (!kf_is_in_kernel(k->target, definer) && !kf_is_other_arch(k->target, path))
		return false;
	if (!g_str_has_suffix(path, ".c") && !g_str_has_suffix(path, ".S"))
		return true;
	if (kf_is_public_header(definer) ||
	    (!g_str_has_suffix(definer, ".c") && is_in_subsystem_of(path, definer)))
		return true;

	/* A source that is included or built elsewhere may follow any definition. */
	const GArray *includers = kf_sightings(k, kf_path_name(path));
	for (unsigned i = 0; i < includers->len; i++)
		if (match_name(k, &g_array_index(includers, sighting, i), path))
			return true;
	return kf_link_to(k, path) ||
	       g_hash_table_contains(k->far_names,
				     kf_pool_text(k->pool, path, strlen(path) - strlen(".c")));
}

/* The 32-bit vDSO, for one, defines CONFIG_X86_32 for itself. Returns such a file, or NULL. */
static const char *find_definer(kf_kbuild *k, const char *path, const char *macro)
{
	const GArray *definers = kf_sightings(k, macro);

	for (unsigned i = 0; i < definers->len; i++)
		if (may_see_definition(k, path, g_array_index(definers, sighting, i).path))
			return g_array_index(definers, sighting, i).path;
	return NULL;
}

/* Before an #if rules code out, it must be sure that its macros come from Kconfig alone. */
static const kf_condition *check_guard(kf_kbuild *k, const char *path, const kf_condition *guard)
{
	g_autoptr(GPtrArray) macros = g_ptr_array_new_with_free_func(g_free);

	for (unsigned i = 0; i < guard->count; i++)
		for (unsigned j = 0; j < guard->terms[i]->count; j++)
			if (!guard->terms[i]->demands[j].is_unknown)
				g_ptr_array_add(macros,
						g_strconcat("CONFIG_",
							    guard->terms[i]->demands[j].name,
							    NULL));
	for (unsigned i = 0; i < macros->len; i++)
		kf_expect_clue(k, macros->pdata[i]);
	kf_expect_clue(k, kf_path_name(path));
	for (unsigned i = 0; i < macros->len; i++) {
		const char *definer = find_definer(k, path, macros->pdata[i]);

		if (definer)
			return kf_kbuild_unknown(k, "%s sets %s itself", definer,
						 (char *)macros->pdata[i]);
	}
	return guard;
}

static const kf_condition *guarded(kf_kbuild *k, const char *path, const kf_condition *guard)
{
	const kf_condition *file = find_inclusion(k, path).when;
	const kf_condition *both = kf_and(k->pool, file, guard);

	if (!kf_options_rule_out(k->options, both) || kf_options_rule_out(k->options, file))
		return both;

	/* The guard may only contradict the one way to the file that was found. */
	if (!kf_options_rule_out(k->options, guard))
		return kf_and(k->pool, guard,
			      kf_kbuild_unknown(k, "another way to compile %s", path));
	return kf_and(k->pool, file, check_guard(k, path, guard));
}

/* NULL if the name stands only in comments, or under "#if 0". */
static const kf_condition *condition_of_sighting(kf_kbuild *k, const sighting *seen, match how)
{
	if (kf_is_makefile(seen->path)) {
		g_autofree char *folder = kf_path_folder(seen->path);

		return kf_and(k->pool, kf_folder_entered(k, folder),
			      kf_kbuild_unknown(k, "%s names the file", seen->path));
	}

	const kf_condition *guard = guard_of_sighting(k, seen);
	if (!guard->count)
		return NULL;

	const kf_condition *when = guarded(k, seen->path, guard);
	if (how == SURELY)
		return when;
	return kf_and(k->pool, when,
		      kf_kbuild_unknown(k, "%s includes a file of its name", seen->path));
}

/* One sure way is enough, so the files that a Makefile surely builds come first. */
static void add_includers(kf_kbuild *k, const char *path, const GArray *sightings,
			  kf_inclusion *found)
{
	g_autofree match *matches = g_new(match, sightings->len);

	for (unsigned i = 0; i < sightings->len; i++) {
		matches[i] = match_name(k, &g_array_index(sightings, sighting, i), path);
		if (matches[i])
			kf_kbuild_expect(k, g_array_index(sightings, sighting, i).path);
	}
	for (unsigned n = 0; n < 2 * sightings->len && !is_sure(k, found->when); n++) {
		unsigned i = n % sightings->len;
		const sighting *seen = &g_array_index(sightings, sighting, i);

		if (!matches[i] || (n == i && !is_sure(k, kf_kbuild_guess(k, seen->path))))
			continue;

		const kf_condition *when = condition_of_sighting(k, seen, matches[i]);
		matches[i] = UNRELATED;
		if (!when)
			continue;
		if (!found->source || is_sure(k, when))
			found->source = seen->path;
		found->when = kf_or(k->pool, found->when, when);
	}
}

/* Searches the whole tree. */
static kf_inclusion search_widely(kf_kbuild *k, const char *path)
{
	kf_load_far_names(k);

	kf_inclusion found = kf_named_by_makefiles(k, path);
	if (!is_sure(k, found.when))
		add_includers(k, path, kf_sightings(k, kf_path_name(path)), &found);
	if (kf_link_to(k, path))
		found.when =
			kf_or(k->pool, found.when,
			      kf_kbuild_unknown(k, "%s links to the file", kf_link_to(k, path)));
	else if (!found.source && !kf_is_other_arch(k->target, path))
		found.when = kf_kbuild_unknown(k, "no Makefile or #include names %s", path);
	return found;
}

/* Each step costs more than the one before. */
static kf_inclusion search(kf_kbuild *k, const char *path)
{
	g_autofree char *folder = kf_path_folder(path);
	kf_inclusion found = kf_named_by_makefiles(k, path);

	if (is_sure(k, found.when) ||
	    (found.source && !kf_options_rule_out(k->options, found.when)))
		return found;
	if (!found.source) {
		g_autoptr(GArray) beside = kf_sightings_in_folder(k, kf_path_name(path), folder);

		for (unsigned i = beside->len; i-- > 0;)
			if (!is_sure(k,
				     kf_kbuild_guess(k, g_array_index(beside, sighting, i).path)))
				g_array_remove_index(beside, i);
		add_includers(k, path, beside, &found);
	}
	return is_sure(k, found.when) ? found : search_widely(k, path);
}

static kf_inclusion find_inclusion(kf_kbuild *k, const char *path)
{
	kf_inclusion *known = g_hash_table_lookup(k->inclusions, path);

	if (known)
		return *known;

	/* Files that include each other find this. */
	kf_inclusion unknown = { kf_kbuild_unknown(k, "a compiled file includes %s", path), NULL };
	if (!k->files_left || kf_is_public_header(path))
		return unknown;
	k->files_left--;
	known = kf_pool_alloc(k->pool, sizeof(*known));
	*known = unknown;
	g_hash_table_insert(k->inclusions, (char *)kf_kbuild_keep(k, path), known);
	return *known = search(k, path);
}

void kf_kbuild_expect(kf_kbuild *kbuild, const char *path)
{
	if (!kf_is_public_header(path) && !kf_is_makefile(path) &&
	    !is_sure(kbuild, kf_kbuild_guess(kbuild, path)))
		kf_expect_clue(kbuild, kf_path_name(path));
}

const kf_condition *kf_kbuild_guess(kf_kbuild *kbuild, const char *path)
{
	return kf_named_by_makefiles(kbuild, path).when;
}

kf_inclusion kf_kbuild_file(kf_kbuild *kbuild, const char *path)
{
	kbuild->files_left = MOST_FILES_FOLLOWED;
	return find_inclusion(kbuild, path);
}

const kf_condition *kf_kbuild_code(kf_kbuild *kbuild, const char *path, const kf_condition *guard)
{
	kbuild->files_left = MOST_FILES_FOLLOWED;
	return guarded(kbuild, path, guard);
}

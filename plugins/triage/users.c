#include "users.h"

#include <string.h>

#include "lib/c/uses.h"
#include "lib/text.h"
#include "lib/tree/path.h"
#include "symbols.h"

#define MOST_USERS 8
#define MOST_FILES_READ 24 /* for one name */
#define MOST_LEADS 100     /* in one round */
#define MOST_ROUNDS 3
/* What so many files use is on every program's path. */
#define EVERYWHERE 300

/* A name whose users also use a changed definition. */
typedef struct {
	changed_definition *goal;
	const char *name, *home; /* the file that defines it */
	kf_use_space space;
	GPtrArray *paths; /* of other files that hold the word */
	bool has_user;
} lead;

typedef struct {
	change *change;
	GPtrArray *leads, *next; /* of this round and of the next */
	GHashTable *followed;
	const GPtrArray *sought; /* the leads of the search under way */
} finder;

static const char *keep(const finder *f, const char *text)
{
	return kf_pool_text(kf_kbuild_pool(f->change->kbuild), text, strlen(text));
}

static void lead_free(void *data)
{
	g_ptr_array_unref(((lead *)data)->paths);
	g_free(data);
}

static void add_lead(finder *f, changed_definition *goal, const char *path,
		     const kf_definition *definition)
{
	bool is_tag = definition->kind == KF_C_STRUCT || definition->kind == KF_C_UNION ||
		      definition->kind == KF_C_ENUM;
	char *key = g_strdup_printf("%p %s", (void *)goal, definition->name);

	if (!g_hash_table_add(f->followed, key) || f->next->len == MOST_LEADS || !*definition->name)
		return;

	lead added = { goal,
		       keep(f, definition->name),
		       keep(f, path),
		       is_tag ? KF_USE_TAG : KF_USE_NAME,
		       g_ptr_array_new(),
		       false };
	g_ptr_array_add(f->next, g_memdup2(&added, sizeof(added)));
}

static bool is_full(const lead *l)
{
	return l->goal->symbols->len == MOST_USERS;
}

static void add_user(finder *f, lead *l, const char *path, const kf_definition *user,
		     const kf_condition *guard)
{
	change *c = f->change;
	kf_options *options = kf_kbuild_options(c->kbuild);
	const kf_condition *file = kf_kbuild_guess(c->kbuild, path);
	/* No Makefile names a header. */
	const kf_condition *when =
		kf_and(kf_kbuild_pool(c->kbuild), file->count ? file : &kf_always, guard);

	if (kf_options_rule_out(options, when) || symbol_is_hot(user->name))
		return;
	if (!source_is_symbol(path, user)) {
		add_lead(f, l->goal, path, user);
		return;
	}

	g_autofree char *symbol = symbol_for_target(c->target, options, user->name);
	if (!kf_options_doubt(options) && !kf_plan_add(c->plan, when))
		return;
	l->has_user = true;
	if (!g_ptr_array_find_with_equal_func(l->goal->symbols, symbol, g_str_equal, NULL))
		g_ptr_array_add(l->goal->symbols, g_steal_pointer(&symbol));
}

static bool has_namesake(const source *parsed, const lead *l)
{
	for (unsigned i = 0; l->space == KF_USE_NAME && i < parsed->definitions->len; i++) {
		const kf_definition *other = parsed->definitions->pdata[i];

		if (!other->is_declaration && other->kind != KF_C_FIELD &&
		    other->kind != KF_C_STRUCT && strcmp(other->name, l->name) == 0)
			return true;
	}
	return false;
}

static bool read_users(finder *f, lead *l, const char *path)
{
	kf_kbuild *kbuild = f->change->kbuild;
	const kflow_bytes *content = kflow_read(f->change->call, KFLOW_START, path);

	if (!content)
		return false;

	g_autoptr(source) parsed = source_new(path, content->data, content->size);
	kflow_release(f->change->call, content);
	if (strcmp(path, l->home) != 0 && has_namesake(parsed, l))
		return true;

	g_autoptr(GArray) uses = kf_c_uses(parsed->tokens, parsed->definitions, l->name);
	g_autoptr(kf_guards) guards =
		kf_guards_new(parsed->tokens, kf_kbuild_options(kbuild), kf_kbuild_pool(kbuild));
	for (unsigned i = 0; i < uses->len && !is_full(l); i++) {
		const kf_use *use = &g_array_index(uses, kf_use, i);

		if (use->within && use->space == l->space)
			add_user(f, l, path, use->within, kf_guard_of_token(guards, use->token));
	}
	return true;
}

static void *find_leads(const kf_file *file, const kflow_bytes *content, void *data)
{
	const GPtrArray *sought = ((const finder *)data)->sought;
	GPtrArray *found = g_ptr_array_new();

	for (unsigned i = 0; i < sought->len; i++) {
		lead *l = sought->pdata[i];

		if (strcmp(file->path, l->home) != 0 &&
		    kf_has_name(content->data, content->size, l->name))
			g_ptr_array_add(found, l);
	}
	return found;
}

static bool note_path(const kf_file *file, void *finding, void *data)
{
	const GPtrArray *found = finding;

	for (unsigned i = 0; i < found->len; i++)
		g_ptr_array_add(((lead *)found->pdata[i])->paths, (char *)keep(data, file->path));
	return true;
}

static const kf_scanner scanner = { find_leads, note_path, (GDestroyNotify)g_ptr_array_unref };

static bool is_kernel_c(const char *path, void *data)
{
	return source_language(path) == LANGUAGE_C &&
	       kf_is_in_kernel(((const finder *)data)->change->target, path);
}

static bool is_beside_home(const kflow_entry *entry, void *data)
{
	const finder *f = data;

	for (unsigned i = 0; i < f->sought->len; i++) {
		g_autofree char *folder = kf_path_folder(((const lead *)f->sought->pdata[i])->home);
		g_autofree char *own = kf_path_folder(entry->path);

		if (entry->mode == KFLOW_MODE_FOLDER
			    ? kf_path_is_within(folder, entry->path)
			    : strcmp(folder, own) == 0 && is_kernel_c(entry->path, data))
			return entry->mode != KFLOW_MODE_LINK;
	}
	return false;
}

static bool search_beside(finder *f)
{
	g_autoptr(GPtrArray) files = kf_files_list(f->change->call, KFLOW_START, is_beside_home, f);

	return files && kf_files_scan(f->change->call, files, &scanner, f);
}

static bool search_everywhere(finder *f)
{
	g_autofree const char **words = g_new0(const char *, f->sought->len + 1);

	for (unsigned i = 0; i < f->sought->len; i++)
		words[i] = ((const lead *)f->sought->pdata[i])->name;
	return kf_search_scan(
		f->change->call,
		&(kf_search){ .side = KFLOW_START, .words = words, .wanted = is_kernel_c },
		&scanner, f);
}

/* A fuzzer reaches the core more often than a driver, unless the definition is a driver's. */
static int nearness(const char *path, const char *home)
{
	int folders = 0;

	for (size_t i = 0; path[i] && path[i] == home[i]; i++)
		folders += path[i] == '/';
	if (g_str_has_suffix(path, ".h"))
		return -1;
	return 2 * folders + !(g_str_has_prefix(path, "drivers/") ||
			       g_str_has_prefix(path, "sound/") ||
			       g_str_has_prefix(path, "samples/"));
}

static int nearest_first(const void *a, const void *b, void *home)
{
	return nearness(*(char *const *)b, home) - nearness(*(char *const *)a, home);
}

static bool read_found(finder *f, lead *l)
{
	if (l->paths->len > EVERYWHERE) {
		l->goal->aim = AIM_EVERYWHERE;
		return true;
	}
	g_ptr_array_sort_with_data(l->paths, nearest_first, (char *)l->home);
	for (unsigned i = 0; i < MIN(l->paths->len, MOST_FILES_READ) && !is_full(l); i++)
		if (!read_users(f, l, l->paths->pdata[i]))
			return false;
	g_ptr_array_set_size(l->paths, 0);
	return true;
}

/* What a compiled file defines is its own. A private header is searched for near it first. */
static bool needs_search(const finder *f, const lead *l, bool everywhere)
{
	if (is_full(l) || kf_kbuild_guess(f->change->kbuild, l->home)->count ||
	    !kf_is_in_kernel(f->change->target, l->home))
		return false;
	return kf_is_public_header(l->home) ? everywhere : !everywhere || !l->has_user;
}

static bool search(finder *f, bool everywhere)
{
	g_autoptr(GPtrArray) sought = g_ptr_array_new();

	for (unsigned i = 0; i < f->leads->len; i++)
		if (needs_search(f, f->leads->pdata[i], everywhere))
			g_ptr_array_add(sought, f->leads->pdata[i]);
	f->sought = sought;

	bool ok = !sought->len || (everywhere ? search_everywhere(f) : search_beside(f));
	for (unsigned i = 0; ok && i < sought->len; i++)
		ok = read_found(f, sought->pdata[i]);
	f->sought = NULL;
	return ok;
}

static bool run_round(finder *f)
{
	g_autoptr(GPtrArray) leads = f->next;
	bool ok = true;

	f->leads = leads;
	f->next = g_ptr_array_new_with_free_func(lead_free);
	for (unsigned i = leads->len; i-- > 0;) {
		const changed_definition *goal = ((lead *)leads->pdata[i])->goal;

		if (goal->symbols->len == MOST_USERS || goal->aim == AIM_EVERYWHERE)
			g_ptr_array_remove_index(leads, i);
	}
	for (unsigned i = 0; ok && i < leads->len; i++)
		ok = read_users(f, leads->pdata[i], ((lead *)leads->pdata[i])->home);
	return ok && search(f, false) && search(f, true);
}

bool users_find(change *c, const GPtrArray *wanted)
{
	g_autoptr(GHashTable) followed =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	finder f = { .change = c,
		     .next = g_ptr_array_new_with_free_func(lead_free),
		     .followed = followed };
	bool ok = true;

	for (unsigned i = 0; i < wanted->len; i++) {
		changed_definition *goal = wanted->pdata[i];

		add_lead(&f, goal, goal->file->path, goal->definition);
	}
	for (int round = 0; ok && round < MOST_ROUNDS && f.next->len; round++)
		ok = run_round(&f);
	g_ptr_array_unref(f.next);
	return ok;
}

/* When the changed parts of each file are compiled, and the options that all of them need. */
#include <string.h>

#include "change.h"

#define MOST_CONDITIONS 20 /* in one file */

/* One version of a file. */
typedef struct {
	kf_guards *guards;
	GPtrArray *texts; /* of each region: its condition, then its own tokens */
	bool *is_dead;    /* the region has changed, and is never compiled */
} version;

static void version_clear(version *v)
{
	g_clear_pointer(&v->guards, kf_guards_free);
	g_ptr_array_unref(v->texts);
	g_free(v->is_dead);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(version, version_clear)

static void free_text(void *text)
{
	g_string_free(text, TRUE);
}

static const kf_condition *guard_of(const version *v, unsigned region)
{
	return g_array_index(v->guards->regions, kf_region, region).when;
}

static version read_version(kf_kbuild *kbuild, const kf_tokens *tokens)
{
	kf_options *options = kf_kbuild_options(kbuild);
	version v = { kf_guards_new(tokens, options, kf_kbuild_pool(kbuild)),
		      g_ptr_array_new_with_free_func(free_text), NULL };

	v.is_dead = g_new0(bool, v.guards->regions->len);
	for (unsigned i = 0; i < v.guards->regions->len; i++) {
		g_autofree char *guard = kf_options_format(options, guard_of(&v, i));

		g_ptr_array_add(v.texts, g_string_new(guard));
	}
	for (size_t i = 0; i < tokens->count; i++)
		g_string_append_len(g_string_append_c(v.texts->pdata[v.guards->region_of[i]], ' '),
				    tokens->at[i].text, tokens->at[i].length);
	return v;
}

static void add_condition(kf_kbuild *kbuild, changed_file *file, GHashTable *seen,
			  const kf_condition *when)
{
	if (file->conditions->len < MOST_CONDITIONS &&
	    g_hash_table_add(seen, kf_options_format(kf_kbuild_options(kbuild), when)))
		g_ptr_array_add(file->conditions, (void *)when);
}

static void study_changed_regions(kf_kbuild *kbuild, changed_file *file, version *v,
				  const version *other, GHashTable *seen)
{
	g_autoptr(GHashTable) kept =
		g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal);

	for (unsigned i = 0; i < other->texts->len; i++)
		g_hash_table_add(kept, other->texts->pdata[i]);
	for (unsigned i = 0; i < v->texts->len; i++) {
		if (g_hash_table_contains(kept, v->texts->pdata[i]))
			continue;

		const kf_condition *when = kf_kbuild_code(kbuild, file->path, guard_of(v, i));
		v->is_dead[i] = kf_options_rule_out(kf_kbuild_options(kbuild), when);
		add_condition(kbuild, file, seen, when);
	}
}

/* The result borrows the tokens' text. */
static kf_tokens live_tokens(const version *v)
{
	const kf_tokens *all = v->guards->tokens;
	kf_tokens live = { .at = g_new(kf_token, all->count), .doubtful = all->doubtful };

	for (size_t i = 0; i < all->count; i++)
		if (!v->is_dead[v->guards->region_of[i]])
			live.at[live.count++] = all->at[i];
	return live;
}

static bool has_same_live_code(const version *old, const version *new)
{
	kf_tokens before = live_tokens(old), after = live_tokens(new);
	bool same = kf_tokens_same_code(&before, &after);

	g_free(before.at);
	g_free(after.at);
	return same;
}

static bool has_dead_region(const version *v)
{
	return memchr(v->is_dead, true, v->texts->len);
}

/* Returns whether no config of the target compiles the change. */
static bool study_file(change *c, changed_file *file)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const kf_condition *whole = kf_kbuild_file(c->kbuild, file->path).when;
	bool is_dead = kf_options_rule_out(kf_kbuild_options(c->kbuild), whole);
	g_auto(version) old = read_version(c->kbuild, file->before->tokens);
	g_auto(version) new = read_version(c->kbuild, file->after->tokens);

	if (!is_dead) {
		study_changed_regions(c->kbuild, file, &new, &old, seen);
		study_changed_regions(c->kbuild, file, &old, &new, seen);
		is_dead = file->is_edited && (has_dead_region(&old) || has_dead_region(&new)) &&
			  has_same_live_code(&old, &new);
	}
	if (!file->conditions->len)
		add_condition(c->kbuild, file, seen, whole);
	file->guards = g_steal_pointer(&new.guards);
	return is_dead;
}

static bool wants_option_off(const kf_condition *when)
{
	for (unsigned i = 0; when->count && i < when->terms[0]->count; i++)
		if (when->terms[0]->demands[i].values & KF_OFF)
			return true;
	return false;
}

static bool can_be_met_alone(const change *c, const kf_condition *when)
{
	g_autoptr(kf_plan) alone = kf_plan_new(kf_kbuild_options(c->kbuild));

	return kf_plan_add(alone, when);
}

static void plan_for(change *c, const changed_file *file, bool stubs)
{
	kf_options *options = kf_kbuild_options(c->kbuild);

	for (unsigned i = 0; file->effect == EFFECT_KERNEL && i < file->conditions->len; i++) {
		const kf_condition *when = kf_options_simplify(options, kf_kbuild_pool(c->kbuild),
							       file->conditions->pdata[i]);

		if (!when->count || wants_option_off(when) != stubs || kf_plan_add(c->plan, when))
			continue;
		if (can_be_met_alone(c, when))
			c->has_conflict = true;
		else
			kf_plan_insist(c->plan, when->terms[0]);
	}
}

/* Kbuild's lists do not tell what becomes of tools, or of what the kernel borrows. */
static bool is_for_kbuild(const change *c, const changed_file *file)
{
	return file->after && (kf_is_in_kernel(c->target, file->path) ||
			       kf_options_can_meet(kf_kbuild_options(c->kbuild),
						   kf_kbuild_guess(c->kbuild, file->path)));
}

void change_find_conditions(change *c)
{
	for (unsigned i = 0; i < c->files->len; i++) {
		const changed_file *file = c->files->pdata[i];

		if (is_for_kbuild(c, file))
			kf_kbuild_expect(c->kbuild, file->path);
	}
	for (unsigned i = 0; i < c->files->len && !kf_kbuild_has_failed(c->kbuild); i++) {
		changed_file *file = c->files->pdata[i];

		if (is_for_kbuild(c, file) && study_file(c, file) && !file->user &&
		    kf_is_in_kernel(c->target, file->path) && !place_has_live_comments(file->path))
			file->effect = EFFECT_NOT_COMPILED;
	}
	/* Where both sides of an #else change, the feature matters more than its stub. */
	for (unsigned i = 0; i < 2 * c->files->len; i++)
		plan_for(c, c->files->pdata[i % c->files->len], i >= c->files->len);
}

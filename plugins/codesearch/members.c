#include "members.h"

resolver resolver_new(const lookup *asked)
{
	return (resolver){ asked, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
}

void resolver_clear(resolver *self)
{
	g_clear_pointer(&self->types, g_hash_table_unref);
}

static char *spelling_of(const kf_token *token)
{
	return token ? g_strndup(token->text, token->length) : NULL;
}

static const kf_definition *find_field(const source *file, const char *tag, const kf_token *name)
{
	for (unsigned i = 0; i < file->definitions->len; i++) {
		const kf_definition *each = file->definitions->pdata[i];

		if (each->kind == KF_C_FIELD && each->parent && kf_token_equal(each->word, name) &&
		    g_str_equal(each->parent->name, tag))
			return each;
	}
	return NULL;
}

static char *type_in(const source *file, const char *tag, const kf_token *name)
{
	const kf_definition *field = find_field(file, tag, name);

	return field ? spelling_of(kf_c_declared_tag(file->tokens, field->word)) : NULL;
}

static char *file_defining(const resolver *self, const char *tag, const viewpoint *view)
{
	g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
	const site *best = NULL;

	atlas_find(self->asked->atlas, tag, sites);
	for (unsigned i = 0; i < sites->len; i++) {
		const site *next = sites->pdata[i];

		if ((next->mark.kind == KF_C_STRUCT || next->mark.kind == KF_C_UNION) &&
		    (!best || rank_of(next, view) > rank_of(best, view)))
			best = next;
	}
	return best ? g_strdup(best->path) : NULL;
}

static char *type_of_field(resolver *self, const source *user, const viewpoint *view,
			   const char *tag, const kf_token *name)
{
	g_autofree char *path = file_defining(self, tag, view);

	if (!path)
		return NULL;

	char *key = g_strdup_printf("%s::%.*s %s", tag, (int)name->length, name->text, path);
	void *type;

	if (g_hash_table_lookup_extended(self->types, key, NULL, &type)) {
		g_free(key);
		return g_strdup(type);
	}

	kflow_call *call = self->asked->call;
	g_autoptr(source) other = g_str_equal(path, user->path) ? NULL : source_read(call, path);

	type = type_in(other ? other : user, tag, name);
	g_hash_table_insert(self->types, key, type);
	if (other)
		kflow_release(call, other->content);
	return g_strdup(type);
}

char *resolve_owner(resolver *self, const source *file, const viewpoint *view, const kf_use *use)
{
	char *tag = spelling_of(use->root_tag);

	for (const kf_token *link = use->root; tag && ++link < use->token;) {
		if (link->kind != KF_TOKEN_WORD)
			continue;

		g_autofree char *outer = tag;
		tag = type_of_field(self, file, view, outer, link);
	}
	return tag;
}

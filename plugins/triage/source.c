#include "source.h"

#include <string.h>

#include "lib/kconfig/kconfig.h"
#include "lib/tree/path.h"

language source_language(const char *path)
{
	static const struct {
		const char *suffix;
		language language;
	} suffixes[] = {
		{ ".c", LANGUAGE_C },
		{ ".h", LANGUAGE_C },
		{ ".S", LANGUAGE_ASSEMBLY },
		{ ".dts", LANGUAGE_DEVICE_TREE },
		{ ".dtsi", LANGUAGE_DEVICE_TREE },
		{ ".dtso", LANGUAGE_DEVICE_TREE },
		{ ".rs", LANGUAGE_RUST },
		{ ".mk", LANGUAGE_MAKE },
	};
	const char *name = kf_path_name(path), *suffix = strrchr(name, '.');

	for (size_t i = 0; suffix && i < G_N_ELEMENTS(suffixes); i++)
		if (strcmp(suffix, suffixes[i].suffix) == 0)
			return suffixes[i].language;
	if (g_str_has_prefix(name, "Makefile") || g_str_has_prefix(name, "Kbuild") ||
	    strcmp(name, "Platform") == 0)
		return LANGUAGE_MAKE;
	return kf_kconfig_is_file(path) ? LANGUAGE_KCONFIG : LANGUAGE_OTHER;
}

source *source_new(const char *path, const char *text, size_t size)
{
	language kind = source_language(path);
	bool has_tokens =
		kind == LANGUAGE_C || kind == LANGUAGE_ASSEMBLY || kind == LANGUAGE_DEVICE_TREE;
	source *parsed = g_new(source, 1);

	parsed->tokens = kf_tokens_new(text, has_tokens ? size : 0);
	parsed->definitions = kind == LANGUAGE_C          ? kf_c_definitions(parsed->tokens)
			      : kind == LANGUAGE_ASSEMBLY ? kf_assembly_definitions(parsed->tokens)
							  : g_ptr_array_new();
	return parsed;
}

void source_free(source *parsed)
{
	g_ptr_array_unref(parsed->definitions);
	kf_tokens_free(parsed->tokens);
	g_free(parsed);
}

bool source_same_kconfig(const kflow_bytes *before, const kflow_bytes *after)
{
	g_autoptr(GPtrArray) a = kf_kconfig_statements(before->data, before->size);
	g_autoptr(GPtrArray) b = kf_kconfig_statements(after->data, after->size);
	bool same = a->len == b->len && strlen(after->data) == after->size;

	for (unsigned i = 0; same && i < a->len; i++)
		same = strcmp(a->pdata[i], b->pdata[i]) == 0;
	return same;
}

static char *definition_text(const kf_definition *definition)
{
	GString *text = g_string_new(definition->name);

	for (const kf_token *token = definition->first; token <= definition->last; token++)
		g_string_append_len(g_string_append_c(text, ' '), token->text, token->length);
	return g_string_free(text, FALSE);
}

/* A field changes its struct, and a prototype is no code. */
static bool counts(const kf_definition *definition)
{
	return definition->kind != KF_C_FIELD && !definition->is_declaration;
}

/* Comparing whole definitions needs no hunks, and is blind to comments and to moved code. */
GPtrArray *source_changed_definitions(const source *before, const source *after)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *changed = g_ptr_array_new();

	for (unsigned i = 0; i < before->definitions->len; i++)
		if (counts(before->definitions->pdata[i]))
			g_hash_table_add(known, definition_text(before->definitions->pdata[i]));
	for (unsigned i = 0; i < after->definitions->len; i++) {
		kf_definition *definition = after->definitions->pdata[i];
		g_autofree char *text = counts(definition) ? definition_text(definition) : NULL;

		if (text && !g_hash_table_contains(known, text))
			g_ptr_array_add(changed, definition);
	}
	return changed;
}

bool source_is_symbol(const char *path, const kf_definition *definition)
{
	bool is_inline = g_str_has_suffix(path, ".h");

	for (const kf_token *token = definition->first; token < definition->word; token++)
		is_inline |= kf_token_is(token, "inline") ||
			     kf_token_is(token, "__always_inline") ||
			     kf_token_is(token, "__inline__") || kf_token_is(token, "__inline");
	return definition->kind == KF_C_FUNCTION && !(definition->is_static && is_inline);
}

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

GPtrArray *source_functions(const char *path, const kf_tokens *tokens)
{
	switch (source_language(path)) {
	case LANGUAGE_C:
		return kf_c_functions(tokens);
	case LANGUAGE_ASSEMBLY:
		return kf_assembly_functions(tokens);
	default:
		return g_ptr_array_new();
	}
}

static bool same_kconfig(const kflow_bytes *before, const kflow_bytes *after)
{
	g_autoptr(GPtrArray) a = kf_kconfig_statements(before->data, before->size);
	g_autoptr(GPtrArray) b = kf_kconfig_statements(after->data, after->size);
	bool same = a->len == b->len && strlen(after->data) == after->size;

	for (unsigned i = 0; same && i < a->len; i++)
		same = strcmp(a->pdata[i], b->pdata[i]) == 0;
	return same;
}

static char *function_text(const kf_function *function)
{
	GString *text = g_string_new(NULL);

	for (const kf_token *token = function->first; token <= function->last; token++) {
		g_string_append_len(text, token->text, token->length);
		g_string_append_c(text, ' ');
	}
	return g_string_free(text, FALSE);
}

/* Comparing whole definitions needs no hunks, and is blind to comments and to moved code. */
static void add_changed_functions(const char *path, const kf_tokens *before, const kf_tokens *after,
				  GPtrArray *names)
{
	g_autoptr(GPtrArray) old = source_functions(path, before);
	g_autoptr(GPtrArray) new = source_functions(path, after);
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned i = 0; i < old->len; i++)
		g_hash_table_add(known, function_text(old->pdata[i]));
	for (unsigned i = 0; i < new->len; i++) {
		const kf_function *function = new->pdata[i];
		g_autofree char *text = function_text(function);

		if (!g_hash_table_contains(known, text))
			g_ptr_array_add(names, g_strdup(function->name));
	}
}

bool source_compare(const char *path, const kflow_bytes *before, const kflow_bytes *after,
		    GPtrArray *names)
{
	language kind = source_language(path);

	if (kind == LANGUAGE_KCONFIG)
		return before && same_kconfig(before, after);
	if (kind != LANGUAGE_C && kind != LANGUAGE_ASSEMBLY && kind != LANGUAGE_DEVICE_TREE)
		return false;

	g_autoptr(kf_tokens) old =
		kf_tokens_new(before ? before->data : "", before ? before->size : 0);
	g_autoptr(kf_tokens) new = kf_tokens_new(after->data, after->size);
	if (before && kf_tokens_same_code(old, new))
		return true;
	add_changed_functions(path, old, new, names);
	return false;
}

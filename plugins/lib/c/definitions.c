#include "lib/c/definitions.h"

#include <string.h>

#include "lib/c/declarations.h"
#include "lib/c/functions.h"
#include "lib/c/words.h"

const char *kf_c_kind_name(kf_c_kind kind)
{
	static const char *const names[] = {
		[KF_C_FUNCTION] = "function", [KF_C_MACRO] = "macro",
		[KF_C_STRUCT] = "struct",     [KF_C_UNION] = "union",
		[KF_C_ENUM] = "enum",         [KF_C_ENUMERATOR] = "enumerator",
		[KF_C_TYPEDEF] = "typedef",   [KF_C_VARIABLE] = "global_variable",
		[KF_C_FIELD] = "field",
	};

	return names[kind];
}

kf_definition *kf_definition_add(GPtrArray *found, const kf_definition *facts, const char *prefix,
				 const char *suffix)
{
	const kf_token *word = facts->word;
	kf_definition *added =
		g_malloc(sizeof(*added) + strlen(prefix) + word->length + strlen(suffix) + 1);

	*added = *facts;
	stpcpy(mempcpy(stpcpy(added->name, prefix), word->text, word->length), suffix);
	g_ptr_array_add(found, added);
	return added;
}

static void add_function(GPtrArray *found, const kf_function *function)
{
	g_autofree char *prefix =
		g_strndup(function->name, strlen(function->name) - function->word->length);
	kf_definition facts = { .kind = KF_C_FUNCTION,
				.first = function->first,
				.last = function->last,
				.word = function->word };

	for (const kf_token *token = function->first; token < function->word; token++)
		facts.is_static |= kf_token_is(token, "static");
	kf_definition_add(found, &facts, prefix, "");
}

static int by_place(const void *first, const void *second)
{
	const kf_definition *a = *(kf_definition *const *)first;
	const kf_definition *b = *(kf_definition *const *)second;

	if (a->first != b->first)
		return a->first < b->first ? -1 : 1;
	return (a->last < b->last) - (a->last > b->last);
}

GPtrArray *kf_c_definitions(const kf_tokens *tokens)
{
	g_autoptr(GPtrArray) functions = kf_c_functions(tokens);
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	const kf_token *rest = tokens->at;

	for (unsigned i = 0; i < functions->len; i++) {
		const kf_function *function = functions->pdata[i];

		kf_declarations_read(found, rest, function->first);
		add_function(found, function);
		rest = function->last + 1;
	}
	if (tokens->count)
		kf_declarations_read(found, rest, tokens->at + tokens->count);
	kf_macros_read(found, tokens);
	g_ptr_array_sort(found, by_place);
	return found;
}

GPtrArray *kf_assembly_definitions(const kf_tokens *tokens)
{
	g_autoptr(GPtrArray) functions = kf_assembly_functions(tokens);
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);

	for (unsigned i = 0; i < functions->len; i++)
		add_function(found, functions->pdata[i]);
	kf_macros_read(found, tokens);
	g_ptr_array_sort(found, by_place);
	return found;
}

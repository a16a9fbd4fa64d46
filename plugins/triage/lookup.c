#include "lookup.h"

#include <string.h>

#include "lib/kconfig/kconfig.h"
#include "lib/search/search.h"
#include "lib/tree/path.h"
#include "source.h"

typedef struct {
	const GPtrArray *wanted; /* threads read it, so it stays as it is */
	GPtrArray *missing, *known;
	GHashTable *changed, *changed_folders, *above_changed;
} lookup;

/* Searching in this order finds most names before the whole tree has to be read. */
typedef enum {
	CHANGED,
	BESIDE,
	ELSEWHERE,
} distance;

static bool strike_off(lookup *l, const char *name)
{
	unsigned index;

	if (g_ptr_array_find_with_equal_func(l->missing, name, g_str_equal, &index))
		g_ptr_array_remove_index(l->missing, index);
	return l->missing->len;
}

/* Strikes off the names (char *) that a file has, and keeps them as suggestions. */
static bool take_names(G_GNUC_UNUSED const kf_file *file, void *finding, void *data)
{
	const GPtrArray *names = finding;
	lookup *l = data;

	for (unsigned i = 0; i < names->len; i++) {
		g_ptr_array_add(l->known, g_strdup(names->pdata[i]));
		if (!strike_off(l, names->pdata[i]))
			return false;
	}
	return true;
}

/* The "close" of __x64_sys_close and its like, which SYSCALL_DEFINE pastes together; or NULL. */
static const char *system_call_of(const char *symbol)
{
	const char *infix = strstr(symbol, "sys_");

	return infix && (infix == symbol || infix[-1] == '_') ? infix + strlen("sys_") : NULL;
}

static bool names_system_call(const char *symbol, const kf_token *token)
{
	static const char *const prefixes[] = { "",         "__do_",    "__se_",
						"__x64_",   "__ia32_",  "__arm64_",
						"__riscv_", "__s390x_", "__s390_" };
	g_autofree char *macro = g_strndup(token[-2].text, token[-2].length);
	const char *compat = g_str_has_prefix(macro, "COMPAT_") ? "compat_" : "";

	for (size_t i = 0; strstr(macro, "SYSCALL_DEFINE") && i < G_N_ELEMENTS(prefixes); i++) {
		g_autofree char *name = g_strdup_printf("%s%ssys_%.*s", prefixes[i], compat,
							(int)token->length, token->text);

		if (strcmp(name, symbol) == 0)
			return true;
	}
	return false;
}

/* A name in a comment or a string does not count. */
static bool has_symbol(const kf_tokens *tokens, const char *symbol)
{
	const char *call = system_call_of(symbol);

	for (size_t i = 0; i < tokens->count; i++) {
		const kf_token *token = &tokens->at[i];

		if (token->kind != KF_TOKEN_WORD)
			continue;
		if (kf_token_is(token, symbol) || (call && i >= 2 && kf_token_is(token, call) &&
						   names_system_call(symbol, token)))
			return true;
	}
	return false;
}

static bool may_have_symbol(const kflow_bytes *content, const char *symbol)
{
	return strstr(content->data, symbol) ||
	       (system_call_of(symbol) && strstr(content->data, "SYSCALL_DEFINE"));
}

static distance distance_of(const lookup *l, const char *path)
{
	g_autofree char *folder = kf_path_folder(path);

	if (g_hash_table_contains(l->changed, path))
		return CHANGED;
	return g_hash_table_contains(l->changed_folders, folder) ? BESIDE : ELSEWHERE;
}

/* Whether the file has NAME as a macro or an inline function, and as no other function. */
static bool hides(const char *path, const source *parsed, const char *name)
{
	bool is_inline = false;

	for (unsigned i = 0; i < parsed->definitions->len; i++) {
		const kf_definition *definition = parsed->definitions->pdata[i];

		if (strcmp(definition->name, name) != 0)
			continue;
		if (source_is_symbol(path, definition))
			return false;
		is_inline |= definition->kind == KF_C_FUNCTION || definition->kind == KF_C_MACRO;
	}
	return is_inline;
}

static void *find_inlines(const kf_file *file, const kflow_bytes *content, void *data)
{
	const lookup *l = data;
	g_autoptr(source) parsed = source_new(file->path, content->data, content->size);
	GPtrArray *names = g_ptr_array_new();

	for (unsigned i = 0; i < l->wanted->len; i++)
		if (hides(file->path, parsed, l->wanted->pdata[i]))
			g_ptr_array_add(names, l->wanted->pdata[i]);
	return names;
}

static void *find_symbols(const kf_file *file, const kflow_bytes *content, void *data)
{
	const lookup *l = data;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	bool near = distance_of(l, file->path) != ELSEWHERE;
	g_autoptr(source) parsed =
		near ? source_new(file->path, content->data, content->size) : NULL;
	g_autoptr(kf_tokens) tokens = NULL;

	for (unsigned i = 0; parsed && i < parsed->definitions->len; i++) {
		const kf_definition *definition = parsed->definitions->pdata[i];

		if (definition->kind == KF_C_FUNCTION)
			g_ptr_array_add(names, g_strdup(definition->name));
	}
	for (unsigned i = 0; i < l->wanted->len; i++) {
		const char *symbol = l->wanted->pdata[i];

		if (!may_have_symbol(content, symbol))
			continue;
		if (!tokens)
			tokens = kf_tokens_new(content->data, content->size);
		if (has_symbol(tokens, symbol))
			g_ptr_array_add(names, g_strdup(symbol));
	}
	return names;
}

static bool is_code(const char *path, G_GNUC_UNUSED void *data)
{
	language kind = source_language(path);

	return (kind == LANGUAGE_C || kind == LANGUAGE_ASSEMBLY || kind == LANGUAGE_RUST) &&
	       !g_str_has_prefix(path, "Documentation/");
}

typedef struct {
	const lookup *lookup;
	distance distance;
} ring;

static bool is_code_in_ring(const kflow_entry *entry, void *data)
{
	const ring *r = data;

	if (entry->mode == KFLOW_MODE_FOLDER)
		return g_hash_table_contains(r->lookup->above_changed, entry->path);
	return is_code(entry->path, NULL) && distance_of(r->lookup, entry->path) == r->distance;
}

static bool scan(kflow_call *call, lookup *l, kf_file_filter *filter, void *filter_data,
		 const kf_scanner *scanner)
{
	g_autoptr(GPtrArray) files = kf_files_list(call, KFLOW_CURRENT, filter, filter_data);
	g_autoptr(GPtrArray) wanted = g_ptr_array_copy(l->missing, NULL, NULL);

	l->wanted = wanted;
	bool ok = files && kf_files_scan(call, files, scanner, l);
	l->wanted = NULL;
	return ok;
}

static bool search_elsewhere(kflow_call *call, lookup *l, const kf_scanner *scanner)
{
	g_autoptr(GPtrArray) wanted = g_ptr_array_copy(l->missing, NULL, NULL);
	g_autofree const char **words = g_new0(const char *, wanted->len + 1);

	for (unsigned i = 0; i < wanted->len; i++) {
		const char *system_call = system_call_of(wanted->pdata[i]);

		words[i] = system_call && *system_call ? system_call : wanted->pdata[i];
	}
	l->wanted = wanted;
	bool ok =
		kf_search_scan(call, &(kf_search){ .words = words, .wanted = is_code }, scanner, l);
	l->wanted = NULL;
	return ok;
}

/* Scans the files up to FARTHEST from the change. */
static bool look_around(kflow_call *call, GPtrArray *missing, GPtrArray *known,
			const kf_scanner *scanner, distance farthest)
{
	/* A commit with no parent has no change, and then nothing is near. */
	json_auto_t *changes = kflow_changes(call, KFLOW_BASE, KFLOW_CURRENT);
	g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) folders =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) above = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	lookup l = { NULL, missing, known, changed, folders, above };

	for (size_t i = 0; i < json_array_size(changes); i++) {
		const char *path = kflow_string(json_array_get(changes, i), "Path", "");

		g_hash_table_add(changed, (char *)path);
		g_hash_table_add(folders, kf_path_folder(path));
		kf_path_add_folders(above, path);
	}
	for (ring r = { &l, CHANGED }; missing->len && r.distance <= farthest; r.distance++)
		if (r.distance == ELSEWHERE ? !search_elsewhere(call, &l, scanner)
					    : !scan(call, &l, is_code_in_ring, &r, scanner))
			return false;
	return true;
}

bool lookup_symbols(kflow_call *call, GPtrArray *missing, GPtrArray *known)
{
	static const kf_scanner scanner = { find_symbols, take_names,
					    (GDestroyNotify)g_ptr_array_unref };

	return look_around(call, missing, known, &scanner, ELSEWHERE);
}

bool lookup_inlines(kflow_call *call, GPtrArray *names, GPtrArray *inlines)
{
	static const kf_scanner scanner = { find_inlines, take_names,
					    (GDestroyNotify)g_ptr_array_unref };

	return look_around(call, names, inlines, &scanner, CHANGED);
}

static bool is_kconfig(const kflow_entry *entry, G_GNUC_UNUSED void *data)
{
	if (entry->mode == KFLOW_MODE_FOLDER)
		return strcmp(entry->path, "scripts/kconfig") != 0; /* its tests */
	return source_language(entry->path) == LANGUAGE_KCONFIG;
}

static void *find_configs(G_GNUC_UNUSED const kf_file *file, const kflow_bytes *content,
			  G_GNUC_UNUSED void *data)
{
	return kf_kconfig_symbols(content->data, content->size);
}

bool lookup_configs(kflow_call *call, GPtrArray *missing, GPtrArray *known)
{
	static const kf_scanner scanner = { find_configs, take_names,
					    (GDestroyNotify)g_ptr_array_unref };
	lookup l = { .missing = missing, .known = known };

	return scan(call, &l, is_kconfig, NULL, &scanner);
}

#include "lib/symbols/symbols.h"

#include <string.h>

#include "lib/symbols/image.h"

#define LONGEST_LINE 2048 /* the kernel cuts its own at 1024 bytes */

struct kf_symbols {
	kf_image *kernel;
	GHashTable *module_paths; /* by name */
	GHashTable *modules;      /* kf_image, or NULL for one that could not be read, by name */
	GHashTable *known;        /* an array of kf_place for each frame looked up so far */
	GRegex *frame, *at_instruction;
};

enum {
	FRAME_NAME = 1,
	FRAME_OFFSET,
	FRAME_SIZE,
	FRAME_MODULE
};

kf_symbols *kf_symbols_open(const char *vmlinux, GError **error)
{
	kf_image *kernel = kf_image_open(vmlinux, NULL, error);
	if (!kernel)
		return NULL;

	kf_symbols *symbols = g_new0(kf_symbols, 1);

	symbols->kernel = kernel;
	symbols->module_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)kf_image_free);
	symbols->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_array_unref);
	/* Not after "? ", which marks a guess, and not before a file. */
	symbols->frame = g_regex_new("(?<![\\w.$])(?<!\\? )([A-Za-z_][\\w.$]*+)"
				     "\\+0x([0-9a-f]{1,8}+)/0x([0-9a-f]{1,8}+)"
				     "(?=(?: \\[([\\w-]+)[] ])?+(?!\\S* ?\\S+\\.(?:[chS]|rs):\\d))",
				     G_REGEX_RAW, 0, NULL);
	symbols->at_instruction = g_regex_new(
		"\\b(?:[REN]?IP|pc|epc|ERA) ?:|PC is at|NIP \\[|WARNING: ", G_REGEX_RAW, 0, NULL);
	return symbols;
}

void kf_symbols_free(kf_symbols *symbols)
{
	if (!symbols)
		return;
	g_hash_table_unref(symbols->known);
	g_hash_table_unref(symbols->modules);
	g_hash_table_unref(symbols->module_paths);
	kf_image_free(symbols->kernel);
	g_regex_unref(symbols->frame);
	g_regex_unref(symbols->at_instruction);
	g_free(symbols);
}

void kf_symbols_add_module(kf_symbols *symbols, const char *path)
{
	char *name = g_path_get_basename(path);

	name[strcspn(name, ".")] = '\0';
	g_hash_table_insert(symbols->module_paths, g_strdelimit(name, "-", '_'), g_strdup(path));
}

static const kf_image *image_of(kf_symbols *symbols, const char *module)
{
	if (!module || !*module)
		return symbols->kernel;

	const char *path = g_hash_table_lookup(symbols->module_paths, module);

	if (path && !g_hash_table_contains(symbols->modules, module))
		g_hash_table_insert(symbols->modules, g_strdup(module),
				    kf_image_open(path, symbols->kernel, NULL));
	return g_hash_table_lookup(symbols->modules, module);
}

static bool same_place(const GArray *a, const GArray *b)
{
	if (!a->len || a->len != b->len)
		return false;

	const kf_place *first = (const kf_place *)a->data, *second = (const kf_place *)b->data;

	return first->line == second->line && g_str_equal(first->file, second->file);
}

static guint64 fetch_number(const GMatchInfo *frame, int group)
{
	g_autofree char *digits = g_match_info_fetch(frame, group);

	return g_ascii_strtoull(digits, NULL, 16);
}

/* Functions that agree in name and size are often copies of one in a header. If not, who knows. */
static GArray *locate(const kf_image *image, const GMatchInfo *frame, bool at_instruction)
{
	g_autofree char *name = g_match_info_fetch(frame, FRAME_NAME);
	guint64 offset = fetch_number(frame, FRAME_OFFSET), size = fetch_number(frame, FRAME_SIZE);
	g_autoptr(GArray) starts =
		image && offset <= size ? kf_image_find(image, name, size) : NULL;

	if (!starts || !starts->len)
		return g_array_new(FALSE, FALSE, sizeof(kf_place));

	/* A return address lies after the call, perhaps in the next line or function. */
	offset -= offset && !at_instruction;

	GArray *places = kf_image_locate(image, g_array_index(starts, Dwarf_Addr, 0) + offset);

	for (unsigned i = 1; i < starts->len; i++) {
		g_autoptr(GArray) other =
			kf_image_locate(image, g_array_index(starts, Dwarf_Addr, i) + offset);

		if (!same_place(places, other))
			g_array_set_size(places, 0);
	}
	return places;
}

/* A trace that begins by repeating the program counter gets the same answer for it. */
static const GArray *look_up(kf_symbols *symbols, const GMatchInfo *frame, const char *line)
{
	g_autofree char *text = g_match_info_fetch(frame, 0);
	g_autofree char *module = g_match_info_fetch(frame, FRAME_MODULE);
	g_autofree char *key = g_strjoin(" ", text, module ? module : "", NULL);
	GArray *places = g_hash_table_lookup(symbols->known, key);

	if (!places) {
		places = locate(image_of(symbols, module), frame,
				g_regex_match(symbols->at_instruction, line, 0, NULL));
		g_hash_table_insert(symbols->known, g_steal_pointer(&key), places);
	}
	return places;
}

/* LINE has its line ending, if there is one. */
static void rewrite_line(kf_symbols *symbols, const char *line, GString *result)
{
	g_autoptr(GMatchInfo) frame = NULL;
	const GArray *places = NULL;
	int start = 0, end = 0;

	if (strlen(line) <= LONGEST_LINE && strstr(line, "+0x") &&
	    g_regex_match(symbols->frame, line, 0, &frame)) {
		places = look_up(symbols, frame, line);
		g_match_info_fetch_pos(frame, 0, &start, &end);
	}
	if (!places || !places->len) {
		g_string_append(result, line);
		return;
	}
	for (unsigned i = 0; i < places->len; i++) {
		const kf_place *place = &g_array_index(places, kf_place, i);

		if (place->function)
			g_string_append_printf(result, "%.*s%s %s:%d [inline]%s", start, line,
					       place->function, place->file, place->line,
					       g_str_has_suffix(line, "\r\n") ? "\r\n" : "\n");
		else
			g_string_append_printf(result, "%.*s %s:%d%s", end, line, place->file,
					       place->line, line + end);
	}
}

char *kf_symbols_rewrite(kf_symbols *symbols, const char *text)
{
	GString *result = g_string_new(NULL);

	g_hash_table_remove_all(symbols->known);
	while (*text) {
		const char *end = strchrnul(text, '\n');
		g_autofree char *line = g_strndup(text, end - text + (*end == '\n'));

		rewrite_line(symbols, line, result);
		text += strlen(line);
	}
	return g_string_free(result, FALSE);
}

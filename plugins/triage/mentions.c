#include "mentions.h"

#include <string.h>

#include "lib/tree/path.h"
#include "source.h"

#define MAKE_SEPARATORS " \t\r,:;=|<>\"'\\`"

typedef struct {
	const kf_arch *target;
	const char *folder;
	GPtrArray *paths;
} collector;

static void add_from(collector *c, const char *folder, const char *path)
{
	char *resolved = kf_path_resolve(folder, path);

	if (resolved)
		g_ptr_array_add(c->paths, resolved);
}

/* A path may start from its file, from the root, or from an include folder of unknown depth. */
static void add(collector *c, const char *path)
{
	const char *rest = path;

	while (g_str_has_prefix(rest, "../"))
		rest += strlen("../");
	add_from(c, c->folder, path);
	add_from(c, "", rest);
	if (rest != path)
		add_from(c, "arch", rest);
}

/* Inline assembly has its quotes escaped. */
static void add_quoted(collector *c, const char *at)
{
	at += strspn(at, " \t\\/!(");
	if (*at != '"' && *at != '<')
		return;

	g_autofree char *path = g_strndup(at + 1, strcspn(at + 1, "\">\\\n"));
	add(c, path);
}

/* It looks in comments too: a needless doubt costs little. */
static void add_included(collector *c, const char *text)
{
	static const char *const keywords[] = { "include", "incbin", "include_str", "include_bytes",
						"source" };

	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
		for (const char *at = text; (at = strstr(at, keywords[i]));)
			add_quoted(c, at += strlen(keywords[i]));
}

static void add_make_word(collector *c, char *word)
{
	char *unknown = strpbrk(word, "$%*");

	if (!strchr(word, '/'))
		return;
	if (g_str_has_prefix(word, "-I"))
		word += strlen("-I");
	if (unknown) {
		*unknown = '\0';
		unknown = strrchr(word, '/');
		if (!unknown)
			return;
		*unknown = '\0';
	}
	word[strcspn(word, ")")] = '\0';
	if (!g_str_has_suffix(word, ".rst")) /* in help and error messages */
		add(c, word);
}

static void add_make_words(collector *c, const char *makefile)
{
	const char *const known[][2] = {
		{ "$(srctree)/", "" },     { "$(objtree)/", "" },
		{ "$(abs_srctree)/", "" }, { "${srctree}/", "" },
		{ "$(srcroot)/", "" },     { "$(src)/", "./" },
		{ "$(obj)/", "./" },       { "$(SRCARCH)", c->target->folder },
	};
	g_auto(GStrv) lines = g_strsplit(makefile, "\n", -1);

	for (char **line = lines; *line; line++) {
		if (*g_strchug(*line) == '#' || !strchr(*line, '/'))
			continue;

		g_autoptr(GString) text = g_string_new(*line);
		for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
			g_string_replace(text, known[i][0], known[i][1], 0);
		for (char *rest = text->str; rest;)
			add_make_word(c, strsep(&rest, MAKE_SEPARATORS));
	}
}

GPtrArray *mentions_find(const kf_arch *target, const kf_file *file, const kflow_bytes *content)
{
	g_autofree char *folder = kf_path_folder(file->path);
	collector c = { target, folder, g_ptr_array_new_with_free_func(g_free) };

	if (file->mode == KFLOW_MODE_LINK)
		add_from(&c, folder, content->data);
	else if (source_language(file->path) == LANGUAGE_MAKE)
		add_make_words(&c, content->data);
	else
		add_included(&c, content->data);
	return c.paths;
}

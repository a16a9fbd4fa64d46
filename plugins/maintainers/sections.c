#include "sections.h"

#include <fnmatch.h>
#include <string.h>

static void section_free(void *data)
{
	g_array_unref(((section *)data)->entries);
	g_free(data);
}

GPtrArray *sections_parse(char *text)
{
	GPtrArray *sections = g_ptr_array_new_with_free_func(section_free);
	const char *title = "";
	section *open = NULL;

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!*g_strchomp(line) || *line == '#')
			continue;
		if (!g_ascii_isupper(line[0]) || line[1] != ':') {
			title = line;
			open = NULL;
			continue;
		}
		if (!open) {
			open = g_new(section, 1);
			*open = (section){ title, g_array_new(FALSE, FALSE, sizeof(entry)) };
			g_ptr_array_add(sections, open);
		}
		g_array_append_val(open->entries, ((entry){ line[0], g_strchug(line + 2) }));
	}
	return sections;
}

static int count_slashes(const char *path)
{
	int count = 0;

	for (; *path; path++)
		count += *path == '/';
	return count;
}

/*
 * As get_maintainer.pl has it, a pattern is matched against the start of a path. One that names a
 * folder takes all below it, and any other only paths of its own depth.
 */
static bool glob_matches(const char *glob, const char *path, const tree_facts *tree)
{
	size_t literal = strcspn(glob, "*?["), length = strlen(glob);

	if (!length || strncmp(glob, path, literal) != 0)
		return false;
	if (literal == length && glob[length - 1] != '/' && path[length] &&
	    tree->is_folder(glob, tree->data))
		return path[length] == '/';

	g_autofree char *open_ended = g_strconcat(glob, "*", NULL);
	return fnmatch(open_ended, path, 0) == 0 &&
	       (glob[length - 1] == '/' || count_slashes(glob) == count_slashes(path));
}

static bool regex_matches(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_EXTENDED | G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

	return regex && g_regex_match(regex, text, 0, NULL);
}

int section_depth(const section *self, const char *path, const tree_facts *tree)
{
	int depth = NO_MATCH;

	for (unsigned i = 0; i < self->entries->len; i++) {
		const entry *each = &g_array_index(self->entries, entry, i);
		const char *value = each->value;

		if (each->letter == 'X' && glob_matches(value, path, tree))
			return NO_MATCH;
		if (each->letter == 'N' && regex_matches(value, path))
			depth = MAX(depth, 0);
		if (each->letter == 'F' && glob_matches(value, path, tree))
			depth = MAX(depth, *value == '*' ? -1
							 : count_slashes(value) +
								   !g_str_has_suffix(value, "/"));
	}
	return depth;
}

bool section_has_keyword(const section *self, const char *text)
{
	for (unsigned i = 0; i < self->entries->len; i++) {
		const entry *each = &g_array_index(self->entries, entry, i);

		if (each->letter == 'K' && regex_matches(each->value, text))
			return true;
	}
	return false;
}

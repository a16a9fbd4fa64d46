#include "pathspec.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/tree/path.h"

static bool set_magic(pathspec *spec, const char *word)
{
	static const char *const words[] = { "exclude", "glob", "icase", "literal", "top" };
	bool *flags[] = { &spec->exclude, &spec->glob, &spec->icase, &spec->literal, &spec->top };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (strcmp(word, words[i]) == 0)
			return *flags[i] = true;
	return false;
}

/* Reads ":(word,word)" or ":!". Returns what follows, or NULL if the magic is unknown. */
static const char *parse_magic(const char *text, pathspec *spec)
{
	if (*text++ != ':')
		return text - 1;
	if (*text != '(') {
		for (; *text && strchr("!^/", *text); text++)
			spec->exclude |= *text != '/';
		return text + (*text == ':');
	}
	while (*text != ')') {
		text++;

		g_autofree char *word = g_strndup(text, strcspn(text, ",)"));
		text += strlen(word);
		if (!*text || !set_magic(spec, word))
			return NULL;
	}
	return text + 1;
}

bool pathspec_parse(kflow_call *call, const char *text, pathspec *spec)
{
	const char *path = parse_magic(text, spec);

	if (!path)
		return kflow_mistake(call,
				     "PathPrefix '%s' has unknown magic; there are exclude, glob, "
				     "icase, literal and top",
				     text);
	spec->pattern = kf_path_resolve("", path);
	if (!spec->pattern)
		return kflow_mistake(call,
				     "PathPrefix '%s' is outside the tree; give a path from its "
				     "root, such as net/ipv4",
				     text);
	spec->plain_length = strcspn(spec->pattern, spec->literal ? "" : "*?[\\");
	spec->plain_end = spec->pattern + strlen(spec->pattern);
	while (spec->plain_end > spec->pattern && !strchr("*?]/\\", spec->plain_end[-1]))
		spec->plain_end--;
	spec->folder_only = g_str_has_suffix(path, "/") || g_str_has_suffix(path, "/.");
	return true;
}

void pathspec_clear(pathspec *spec)
{
	g_free(spec->pattern);
}

static bool starts_alike(const pathspec *spec, const char *path, size_t length)
{
	return (spec->icase ? g_ascii_strncasecmp : strncmp)(spec->pattern, path, length) == 0;
}

static bool matches(const pathspec *spec, const char *file)
{
	size_t length = strlen(spec->pattern);

	if (!length)
		return true;
	if (starts_alike(spec, file, length) &&
	    (file[length] == '/' || (!file[length] && !spec->folder_only)))
		return true;
	if (spec->plain_length == length || spec->folder_only)
		return false;
	if (!spec->icase && !g_str_has_suffix(file, spec->plain_end))
		return false;
	if (spec->glob)
		return kf_path_matches(spec->pattern, file, spec->icase);
	return fnmatch(spec->pattern, file, spec->icase ? FNM_CASEFOLD : 0) == 0;
}

bool pathspec_selects(const pathspec *spec, const char *file)
{
	return matches(spec, file) != spec->exclude;
}

char *pathspec_start(const pathspec *spec)
{
	return g_strndup(spec->pattern, spec->exclude || spec->icase ? 0 : spec->plain_length);
}

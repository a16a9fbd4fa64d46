/* Bracket expressions. A backslash is an ordinary character in them. */
#include <string.h>

#include "lib/ere/ere.h"

#define LETTERS "\\p{L}\\p{Nl}"
#define WIDE_BLANKS "\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define VISIBLE "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\x{a0}"

static const struct {
	const char *name;
	const char *ranges; /* pairs of first and last */
	const char *others;
} classes[] = {
	{ "alnum", "09AZaz", LETTERS "\\p{Nd}" },
	{ "alpha", "AZaz", LETTERS },
	{ "blank", "\t\t  ", WIDE_BLANKS },
	{ "cntrl", "\x01\x1f\x7f\x7f", "\\x00\\x{80}-\\x{9f}" },
	{ "digit", "09", "" },
	{ "graph", "!~", VISIBLE },
	{ "lower", "az", "\\p{Ll}" },
	{ "print", " ~", VISIBLE "\\p{Zs}" },
	{ "punct", "!/:@[`{~", "\\p{P}\\p{S}\\p{No}\\p{Cf}\\x{a0}" },
	{ "space", "\t\r  ", WIDE_BLANKS "\\x{2028}\\x{2029}" },
	{ "upper", "AZ", "\\p{Lu}" },
	{ "xdigit", "09AFaf", "" },
};

/* What parse_member() returns in place of a character. */
enum {
	FAILED = -1,
	CLASS = -2,
};

static void add_range(kf_ere_set *set, int first, int last)
{
	for (int c = first; c <= MIN(last, 127); c++)
		set->ascii[c] = true;
	if (last > 127)
		g_string_append_printf(set->others, "\\x{%x}-\\x{%x}", MAX(first, 128), last);
}

bool kf_ere_set_add_class(kf_ere_set *set, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
		if (strcmp(name, classes[i].name) != 0)
			continue;
		for (const char *range = classes[i].ranges; *range; range += 2)
			add_range(set, range[0], range[1]);
		set->ascii[0] |= strcmp(name, "cntrl") == 0;
		g_string_append(set->others, classes[i].others);
		return true;
	}
	return false;
}

static int refuse(GError **error, const char *why)
{
	g_set_error_literal(error, KF_ERE_ERROR, 0, why);
	return FAILED;
}

/* [:class:], [=c=] or [.c.]. Only the last can be an end of a range. */
static int parse_named(kf_ere_set *set, const char **at, GError **error)
{
	const char closing[] = { (*at)[1], ']', '\0' };
	const char *start = *at + 2, *end = strstr(start, closing);

	if (!end)
		return refuse(error, "a '[:', '[=' or '[.' is never closed");
	*at = end + 2;

	g_autofree char *name = g_strndup(start, end - start);
	if (*closing == ':')
		return kf_ere_set_add_class(set, name) ? CLASS : refuse(error, "unknown [:class:]");
	if (strlen(name) != 1)
		return refuse(error, "[.c.] and [=c=] take one character");
	if (*closing == '.')
		return *name;
	add_range(set, *name, *name);
	return CLASS;
}

static int parse_member(kf_ere_set *set, const char **at, GError **error)
{
	const char *start = *at;

	if (!*start)
		return refuse(error, "a '[' is never closed; write \\[ for the character itself");
	if (start[0] == '[' && start[1] && strchr(":=.", start[1]))
		return parse_named(set, at, error);
	*at = g_utf8_next_char(start);
	return g_utf8_get_char(start);
}

static bool at_range_sign(const char *at)
{
	return at[0] == '-' && at[1] != ']';
}

static bool parse_range(kf_ere_set *set, const char **at, GError **error)
{
	int first = parse_member(set, at, error), last = first;

	if (first >= 0 && at_range_sign(*at)) {
		++*at;
		last = parse_member(set, at, error);
	}
	if (last == FAILED)
		return false;
	if (last < first || at_range_sign(*at)) {
		refuse(error, "a range in [...] is not valid; put a plain '-' last");
		return false;
	}
	if (first != CLASS)
		add_range(set, first, last);
	return true;
}

bool kf_ere_set_parse(kf_ere_set *set, const char **at, GError **error)
{
	set->negated = **at == '^';
	*at += set->negated;
	do {
		if (!parse_range(set, at, error))
			return false;
	} while (**at != ']');
	++*at;
	return true;
}

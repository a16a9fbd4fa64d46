/*
 * Rust's "v0" symbol mangling, as far as the names of kernel functions need it: paths, impl
 * blocks, closures and the common types.
 */
#include <string.h>

#include "lib/crash/line.h"

#define MOST_STEPS 256 /* back-references could otherwise make the name grow exponentially */

typedef struct {
	const char *start, *at;
	GString *name;
	unsigned steps;
} reader;

static bool read_path(reader *r);

static bool eat(reader *r, char c)
{
	return *r->at == c && r->at++;
}

/* Base 62, ended by '_', and stored less one so that "_" alone is 0. */
static size_t read_number(reader *r)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	size_t value = 0;

	if (eat(r, '_'))
		return 0;
	while (g_ascii_isalnum(*r->at))
		value = value * 62 + (strchr(digits, *r->at++) - digits);
	eat(r, '_');
	return value + 1;
}

static size_t read_disambiguator(reader *r)
{
	return eat(r, 's') ? read_number(r) + 1 : 0;
}

static bool read_identifier(reader *r)
{
	size_t length = 0;

	if (!g_ascii_isdigit(*r->at))
		return false;
	if (!eat(r, '0'))
		while (g_ascii_isdigit(*r->at) && length < KF_LONGEST_LINE)
			length = length * 10 + (*r->at++ - '0');
	eat(r, '_');
	if (strnlen(r->at, length) < length)
		return false;
	g_string_append_len(r->name, r->at, length);
	r->at += length;
	return true;
}

static bool say(reader *r, const char *text)
{
	g_string_append(r->name, text);
	return true;
}

static bool read_list(reader *r, const char *open, const char *close)
{
	say(r, open);
	for (bool first = true; !eat(r, 'E'); first = false)
		if (!say(r, first ? "" : ", ") || !read_path(r))
			return false;
	return say(r, close);
}

/* The module that holds an impl block is not shown. */
static bool skip_path(reader *r)
{
	size_t length = r->name->len;

	read_disambiguator(r);

	bool ok = read_path(r);

	g_string_truncate(r->name, length);
	return ok;
}

static bool read_nested(reader *r)
{
	char space = *r->at;

	if (!space || !eat(r, space) || !read_path(r))
		return false;

	size_t index = read_disambiguator(r);

	if (space != 'C')
		return say(r, "::") && read_identifier(r);
	g_string_append_printf(r->name, "::{closure#%zu}", index);
	return read_identifier(r);
}

static bool read_earlier(reader *r)
{
	size_t offset = read_number(r);
	const char *resume = r->at;

	if (offset >= (size_t)(resume - r->start))
		return false;
	r->at = r->start + offset;

	bool ok = read_path(r);

	r->at = resume;
	return ok;
}

static bool read_primitive(reader *r, char tag)
{
	static const char *const names[128] = {
		['a'] = "i8",    ['b'] = "bool",  ['c'] = "char", ['e'] = "str", ['h'] = "u8",
		['i'] = "isize", ['j'] = "usize", ['l'] = "i32",  ['m'] = "u32", ['n'] = "i128",
		['o'] = "u128",  ['p'] = "_",     ['s'] = "i16",  ['t'] = "u16", ['u'] = "()",
		['x'] = "i64",   ['y'] = "u64",   ['z'] = "!",
	};

	return names[tag & 127] && say(r, names[tag & 127]);
}

/* A path or a type. */
static bool read_path(reader *r)
{
	char tag = *r->at;

	if (!tag || ++r->steps > MOST_STEPS)
		return false;
	r->at++;

	switch (tag) {
	case 'C':
		read_disambiguator(r);
		return read_identifier(r);
	case 'N':
		return read_nested(r);
	case 'M':
		return skip_path(r) && say(r, "<") && read_path(r) && say(r, ">");
	case 'X':
	case 'Y':
		return (tag == 'Y' || skip_path(r)) && say(r, "<") && read_path(r) &&
		       say(r, " as ") && read_path(r) && say(r, ">");
	case 'I': {
		bool of_function = r->at[0] == 'N' && r->at[1] == 'v';

		return read_path(r) && read_list(r, of_function ? "::<" : "<", ">");
	}
	case 'B':
		return read_earlier(r);
	case 'R':
	case 'Q':
		if (eat(r, 'L'))
			read_number(r);
		return say(r, tag == 'R' ? "&" : "&mut ") && read_path(r);
	case 'P':
	case 'O':
		return say(r, tag == 'P' ? "*const " : "*mut ") && read_path(r);
	case 'S':
		return say(r, "[") && read_path(r) && say(r, "]");
	case 'T':
		return read_list(r, "(", ")");
	default:
		return read_primitive(r, tag);
	}
}

char *kf_rust_demangle(const char *symbol)
{
	if (!g_str_has_prefix(symbol, "_R"))
		return NULL;

	reader r = { .start = symbol + 2, .at = symbol + 2, .name = g_string_new(NULL) };
	bool ok = g_ascii_isupper(*r.at) && read_path(&r);

	return g_string_free(r.name, !ok);
}

#include <string.h>

#include "lib/ere/ere.h"

#define LONGEST_EXPRESSION 8192
#define DEEPEST_NESTING 100
#define MOST_REPEATS 32767

typedef struct {
	const char *at;
	unsigned depth, groups;
	unsigned closed; /* a bit for each group that a back reference may name here */
	GError **error;
} parser;

static kf_ere *parse_choice(parser *p);

static kf_ere *node_new(kf_ere_kind kind, gunichar value)
{
	kf_ere *node = g_new0(kf_ere, 1);

	node->kind = kind;
	node->value = value;
	node->children = g_ptr_array_new_with_free_func((GDestroyNotify)kf_ere_free);
	return node;
}

void kf_ere_free(kf_ere *ere)
{
	if (ere->set)
		g_string_free(ere->set->others, TRUE);
	g_free(ere->set);
	g_ptr_array_unref(ere->children);
	g_free(ere);
}

static kf_ere *set_new(bool negated)
{
	kf_ere *node = node_new(KF_ERE_SET, 0);

	node->set = g_new0(kf_ere_set, 1);
	node->set->negated = negated;
	node->set->others = g_string_new(NULL);
	return node;
}

static kf_ere *refuse(parser *p, const char *why)
{
	g_set_error_literal(p->error, KF_ERE_ERROR, 0, why);
	return NULL;
}

static bool at_repeat(const parser *p)
{
	return *p->at && strchr("*+?{", *p->at);
}

static kf_ere *parse_character(parser *p)
{
	gunichar character = g_utf8_get_char(p->at);

	p->at = g_utf8_next_char(p->at);
	return node_new(KF_ERE_CHARACTER, character);
}

/* \w, \W, \s or \S. */
static kf_ere *shorthand_new(char letter)
{
	kf_ere *node = set_new(g_ascii_isupper(letter));
	bool word = g_ascii_tolower(letter) == 'w';

	kf_ere_set_add_class(node->set, word ? "alnum" : "space");
	node->set->ascii['_'] = word;
	return node;
}

/* Any other escaped character stands for itself, so \d is a 'd' and \t a 't'. */
static kf_ere *parse_escape(parser *p)
{
	char c = *++p->at;

	if (!c)
		return refuse(p, "it ends in a backslash");
	if (!strchr("wWsSbB<>`'123456789", c))
		return parse_character(p);

	p->at++;
	if (strchr("wWsS", c))
		return shorthand_new(c);
	if (!g_ascii_isdigit(c))
		return node_new(KF_ERE_ANCHOR, c == '`' ? '^' : c == '\'' ? '$' : c);
	if (!(p->closed & 1u << (c - '0')))
		return refuse(p, "a back reference names a group that does not come before it");
	return node_new(KF_ERE_BACK_REFERENCE, c - '0');
}

static kf_ere *parse_group(parser *p)
{
	g_autoptr(kf_ere) group = node_new(KF_ERE_GROUP, ++p->groups);

	if (*++p->at == '?')
		return refuse(p, "'(?' is Perl's syntax; there are no flags or look-arounds");
	if (++p->depth > DEEPEST_NESTING)
		return refuse(p, "groups nest more than " G_STRINGIFY(DEEPEST_NESTING) " deep");

	kf_ere *inside = parse_choice(p);
	if (!inside)
		return NULL;
	g_ptr_array_add(group->children, inside);
	if (*p->at != ')')
		return refuse(p, "a '(' is never closed; write \\( for the character itself");

	p->at++;
	p->depth--;
	if (group->value <= 9)
		p->closed |= 1u << group->value;
	return g_steal_pointer(&group);
}

static kf_ere *parse_set(parser *p)
{
	g_autoptr(kf_ere) node = set_new(false);

	p->at++;
	return kf_ere_set_parse(node->set, &p->at, p->error) ? g_steal_pointer(&node) : NULL;
}

static kf_ere *parse_dot(parser *p)
{
	kf_ere *node = set_new(true);

	p->at++;
	node->set->ascii[0] = true;
	return node;
}

static kf_ere *parse_atom(parser *p)
{
	if (at_repeat(p)) {
		g_set_error(p->error, KF_ERE_ERROR, 0,
			    "'%c' has nothing to repeat; write \\%c for the character itself",
			    *p->at, *p->at);
		return NULL;
	}
	switch (*p->at) {
	case '(':
		return parse_group(p);
	case '[':
		return parse_set(p);
	case '.':
		return parse_dot(p);
	case '\\':
		return parse_escape(p);
	case '^':
	case '$':
		return node_new(KF_ERE_ANCHOR, *p->at++);
	default:
		return parse_character(p);
	}
}

static int parse_count(parser *p, int fallback)
{
	int count = 0;

	if (!g_ascii_isdigit(*p->at))
		return fallback;
	for (; g_ascii_isdigit(*p->at); p->at++)
		count = MIN(count * 10 + (*p->at - '0'), MOST_REPEATS + 1);
	return count;
}

static bool parse_bounds(parser *p, kf_ere *repeat)
{
	char sign = *p->at++;

	repeat->min = sign == '+';
	repeat->max = sign == '?' ? 1 : KF_ERE_UNBOUNDED;
	if (sign != '{')
		return true;

	bool empty = *p->at == '}';
	repeat->min = repeat->max = parse_count(p, 0);
	if (*p->at == ',') {
		p->at++;
		repeat->max = parse_count(p, KF_ERE_UNBOUNDED);
	}
	if (empty || *p->at != '}')
		return refuse(p, "a '{' starts no {MIN,MAX}; write \\{ for the character itself");
	if (repeat->max != KF_ERE_UNBOUNDED && repeat->min > repeat->max)
		return refuse(p, "in {MIN,MAX}, MIN is above MAX");
	if (MAX(repeat->min, repeat->max) > MOST_REPEATS)
		return refuse(p, "a count is above " G_STRINGIFY(MOST_REPEATS));
	p->at++;
	return true;
}

/* Repeats pile up: a+? is (a+)?, and not Perl's lazy repeat. */
static kf_ere *parse_piece(parser *p)
{
	g_autoptr(kf_ere) piece = parse_atom(p);

	for (unsigned piled = 0; piece && piece->kind != KF_ERE_ANCHOR && at_repeat(p); piled++) {
		kf_ere *repeat = node_new(KF_ERE_REPEAT, 0);

		g_ptr_array_add(repeat->children, piece);
		piece = repeat;
		if (piled == DEEPEST_NESTING)
			return refuse(p, "too many repeats follow each other");
		if (!parse_bounds(p, repeat))
			return NULL;
	}
	return g_steal_pointer(&piece);
}

/* Outside any group, a ')' is an ordinary character. */
static kf_ere *parse_sequence(parser *p)
{
	g_autoptr(kf_ere) sequence = node_new(KF_ERE_SEQUENCE, 0);

	while (*p->at && *p->at != '|' && (*p->at != ')' || !p->depth)) {
		kf_ere *piece = parse_piece(p);

		if (!piece)
			return NULL;
		g_ptr_array_add(sequence->children, piece);
	}
	return g_steal_pointer(&sequence);
}

static kf_ere *parse_choice(parser *p)
{
	g_autoptr(kf_ere) choice = node_new(KF_ERE_CHOICE, 0);
	unsigned closed_before = p->closed, closed_inside = 0;

	for (;; p->at++) {
		p->closed = closed_before;

		kf_ere *branch = parse_sequence(p);
		if (!branch)
			return NULL;
		g_ptr_array_add(choice->children, branch);
		closed_inside |= p->closed;
		if (*p->at != '|')
			break;
	}
	p->closed = closed_inside;
	return g_steal_pointer(&choice);
}

kf_ere *kf_ere_parse(const char *expression, GError **error)
{
	parser p = { .at = expression, .error = error };

	if (!g_utf8_validate(expression, -1, NULL))
		return refuse(&p, "it is not UTF-8");
	return parse_choice(&p);
}

GPtrArray *kf_ere_parse_lines(const char *expression, GError **error)
{
	g_autoptr(GPtrArray) parsed = g_ptr_array_new_with_free_func((GDestroyNotify)kf_ere_free);

	if (strlen(expression) > LONGEST_EXPRESSION) {
		g_set_error(error, KF_ERE_ERROR, 0, "it is longer than %d bytes",
			    LONGEST_EXPRESSION);
		return NULL;
	}
	for (const char *at = expression;; at++) {
		g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
		kf_ere *ere = kf_ere_parse(line, error);

		if (!ere)
			return NULL;
		g_ptr_array_add(parsed, ere);
		at += strlen(line);
		if (!*at)
			return g_steal_pointer(&parsed);
	}
}

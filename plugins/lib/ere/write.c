#include "lib/ere/ere.h"

#define NOTHING "(?:(?!))"

static void write_character(gunichar c, kf_pcre_dialect dialect, GString *out)
{
	if (c > 127 && dialect == KF_PCRE_ASCII)
		g_string_append(out, NOTHING);
	else
		g_string_append_printf(out, "\\x{%x}", c);
}

static bool is_listed(const kf_ere_set *set, int c)
{
	return c == '\n' ? set->negated : c < 128 && set->ascii[c];
}

static void write_set(const kf_ere_set *set, kf_pcre_dialect dialect, GString *out)
{
	g_autoptr(GString) items = g_string_new(dialect == KF_PCRE_ASCII ? "" : set->others->str);

	for (int c = 0; c < 128; c++) {
		int first = c;

		if (!is_listed(set, c))
			continue;
		while (is_listed(set, c + 1))
			c++;
		g_string_append_printf(items, c > first ? "\\x%02x-\\x%02x" : "\\x%02x", first, c);
	}
	if (set->negated && dialect != KF_PCRE_ASCII)
		write_character(KF_PCRE_MASKED_LETTER, dialect, items);
	if (items->len)
		g_string_append_printf(out, "[%s%s]", set->negated ? "^" : "", items->str);
	else
		g_string_append(out, NOTHING);
}

static const char *anchor(gunichar sign)
{
	switch (sign) {
	case '<':
		return "\\b(?=\\w)";
	case '>':
		return "\\b(?<=\\w)";
	case 'b':
		return "\\b";
	case 'B':
		return "\\B";
	case '^':
		return "^";
	default:
		return "$";
	}
}

static void write_repeat(const kf_ere *repeat, kf_pcre_dialect dialect, GString *out)
{
	const kf_ere *child = repeat->children->pdata[0];
	bool piled = child->kind == KF_ERE_REPEAT;

	g_string_append(out, piled ? "(?:" : "");
	kf_ere_write(child, dialect, out);
	g_string_append(out, piled ? ")" : "");

	if (repeat->max != KF_ERE_UNBOUNDED) {
		g_string_append_printf(out, "{%d,%d}", repeat->min, repeat->max);
	} else if (dialect == KF_PCRE_DFA && repeat->min && !child->children->len) {
		/* For a+ the DFA keeps a state for each count so far; for aa* it keeps two. */
		g_string_append_printf(out, "{%d}(?:", repeat->min);
		kf_ere_write(child, dialect, out);
		g_string_append(out, "*)");
	} else {
		g_string_append_printf(out, "{%d,}", repeat->min);
	}
}

static void write_children(const kf_ere *ere, kf_pcre_dialect dialect, GString *out)
{
	for (unsigned i = 0; i < ere->children->len; i++) {
		if (i && ere->kind == KF_ERE_CHOICE)
			g_string_append_c(out, '|');
		kf_ere_write(ere->children->pdata[i], dialect, out);
	}
}

void kf_ere_write(const kf_ere *ere, kf_pcre_dialect dialect, GString *out)
{
	switch (ere->kind) {
	case KF_ERE_CHARACTER:
		write_character(ere->value, dialect, out);
		break;
	case KF_ERE_SET:
		write_set(ere->set, dialect, out);
		break;
	case KF_ERE_ANCHOR:
		g_string_append(out, anchor(ere->value));
		break;
	case KF_ERE_BACK_REFERENCE:
		g_string_append_printf(out, "\\g{%u}", ere->value);
		break;
	case KF_ERE_SEQUENCE:
	case KF_ERE_CHOICE:
		write_children(ere, dialect, out);
		break;
	case KF_ERE_GROUP:
		g_string_append_c(out, '(');
		write_children(ere, dialect, out);
		g_string_append_c(out, ')');
		break;
	case KF_ERE_REPEAT:
		write_repeat(ere, dialect, out);
		break;
	}
}

/*
 * Puts new lines in the place of old ones. A model cannot spell every byte of a file, and often
 * types spaces for tabs, so whatever it did not mean to change is taken from the file.
 */
#include <string.h>

#include "lines.h"

typedef struct {
	GHashTable *originals; /* a line as the caller typed it, to a queue of the file's lines */
	GHashTable *indents;   /* the caller's indentation, to the file's */
	size_t tab_width;      /* how many spaces the caller types for a tab, or 0 */
	bool reindent;
} spelling;

static void spelling_clear(spelling *s)
{
	g_hash_table_unref(s->originals);
	g_hash_table_unref(s->indents);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(spelling, spelling_clear)

static bool is_all(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static void learn_line(spelling *s, const line *typed, const line *original)
{
	g_autofree char *text = g_strndup(typed->text, typed->length);
	g_autofree char *typed_indent = g_strndup(typed->text, line_indent(typed));
	g_autofree char *indent = g_strndup(original->text, line_indent(original));
	GQueue *queue = g_hash_table_lookup(s->originals, text);

	if (!queue)
		g_hash_table_insert(s->originals, g_steal_pointer(&text), queue = g_queue_new());
	g_queue_push_tail(queue, (void *)original);

	s->reindent |= !g_str_equal(typed_indent, indent);
	if (is_all(typed_indent, " ") && is_all(indent, "\t") &&
	    strlen(typed_indent) % strlen(indent) == 0)
		s->tab_width = strlen(typed_indent) / strlen(indent);
	g_hash_table_insert(s->indents, g_steal_pointer(&typed_indent), g_steal_pointer(&indent));
}

static void learn_spelling(spelling *s, const GArray *file, line_range place, const GArray *current,
			   const GArray *replacement)
{
	unsigned next = place.first;

	s->originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					     (GDestroyNotify)g_queue_free);
	s->indents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (unsigned i = 0; i < current->len; i++) {
		if (line_is_blank(line_at(current, i)))
			continue;
		while (line_is_blank(line_at(file, next)))
			next++;
		learn_line(s, line_at(current, i), line_at(file, next++));
	}
	/* New code that has tabs is indented as its writer wants it. */
	for (unsigned i = 0; i < replacement->len; i++) {
		const line *l = line_at(replacement, i);
		g_autofree char *indent = g_strndup(l->text, line_indent(l));

		if (strchr(indent, '\t') && !g_hash_table_contains(s->indents, indent))
			s->reindent = false;
	}
}

static void append_reindented(GString *out, const spelling *s, const line *l)
{
	size_t length = line_indent(l);
	g_autofree char *typed = g_strndup(l->text, length);
	const char *known = g_hash_table_lookup(s->indents, typed);

	if (!known && s->tab_width && is_all(typed, " ")) {
		for (size_t i = 0; i < length / s->tab_width; i++)
			g_string_append_c(out, '\t');
		g_string_append_len(out, typed, length % s->tab_width);
	} else {
		g_string_append(out, known ? known : typed);
	}
	g_string_append_len(out, l->text + length, l->length - length);
}

static void append_new_line(GString *out, const spelling *s, line l, const char *ending)
{
	g_autofree char *text = g_strndup(l.text, l.length);
	GQueue *queue = g_hash_table_lookup(s->originals, text);
	const line *original = queue ? g_queue_pop_head(queue) : NULL;

	if (original)
		l = *original;

	/* The file keeps its byte order mark at its start, wherever this line goes. */
	size_t mark = line_bom_length(&l);

	l.text += mark;
	l.length -= mark;
	if (original)
		g_string_append_len(out, l.text, l.length + l.ending);
	else if (s->reindent && !line_is_blank(&l))
		append_reindented(out, s, &l);
	else
		g_string_append_len(out, l.text, l.length);
	if (!original || !l.ending)
		g_string_append(out, ending);
}

GString *lines_replace(const GArray *file, line_range place, const GArray *current,
		       const GArray *replacement)
{
	const line *top = line_at(file, 0), *bottom = line_at(file, file->len - 1);
	const line *first = line_at(file, place.first);
	const line *last = line_at(file, place.first + place.count - 1);
	const char *ending = (first->ending ? first : top)->ending == 2 ? "\r\n" : "\n";
	const char *rest = last->text + last->length + last->ending;
	GString *out = g_string_new_len(
		top->text, first == top ? line_bom_length(top) : (size_t)(first->text - top->text));
	g_auto(spelling) s = { 0 };

	learn_spelling(&s, file, place, current, replacement);
	for (unsigned i = 0; i < replacement->len; i++)
		append_new_line(out, &s, *line_at(replacement, i), ending);
	if (replacement->len && !last->ending)
		g_string_truncate(
			out, out->len - (out->len > 1 && out->str[out->len - 2] == '\r' ? 2 : 1));
	return g_string_append_len(out, rest,
				   bottom->text + bottom->length + bottom->ending - rest);
}

#include "suspects.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
	suspects found;
	GRegex *trivial;
	unsigned line;     /* the number of the next old line */
	unsigned previous; /* the hunk's latest old line that says something, unless it is taken */
	bool wants_next;
} reader;

static void read_line(reader *r, const char *text)
{
	bool is_code = !g_regex_match(r->trivial, text + 1, 0, NULL);

	if (*text == '-' && is_code) {
		g_array_append_val(r->found.removed, r->line);
	} else if (*text == '+' && is_code) {
		if (r->previous)
			g_array_append_val(r->found.neighbours, r->previous);
		r->previous = 0;
		r->wants_next = true;
	} else if (*text == ' ' && is_code) {
		if (r->wants_next)
			g_array_append_val(r->found.neighbours, r->line);
		r->previous = r->wants_next ? 0 : r->line;
		r->wants_next = false;
	}
	r->line += *text == '-' || *text == ' ';
}

suspects suspects_in(const char *diff)
{
	g_autoptr(GRegex) trivial = g_regex_new("^\\s*([{}\\s;]*$|/[*/]|\\*(\\s|/|$)|#\\s*include)",
						G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
	reader r = { .found = { g_array_new(FALSE, FALSE, sizeof(unsigned)),
				g_array_new(FALSE, FALSE, sizeof(unsigned)) },
		     .trivial = trivial };

	for (char **text = lines; *text; text++) {
		if (g_str_has_prefix(*text, "@@ -"))
			r = (reader){ r.found, trivial, .line = strtoul(*text + 4, NULL, 10) };
		else if (r.line && **text)
			read_line(&r, *text);
	}
	return r.found;
}

void suspects_clear(suspects *self)
{
	g_array_unref(self->removed);
	g_array_unref(self->neighbours);
}

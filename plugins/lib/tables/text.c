/* The sections as tables for a terminal. */
#include <string.h>

#include "lib/each.h"
#include "lib/tables/section.h"

#define WIDEST_COLUMN 52
#define GAP "  "

static unsigned char_width(const char *c)
{
	gunichar letter = g_utf8_get_char(c);

	return g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
}

static unsigned width_of(const char *text)
{
	unsigned width = 0;

	for (const char *c = text; *c; c = g_utf8_next_char(c))
		width += char_width(c);
	return width;
}

static void put_cell(GString *out, const char *text, unsigned width, cell_kind kind)
{
	bool cut = width_of(text) > width;
	unsigned used = cut;
	const char *end = text;

	for (; *end && used + char_width(end) <= width; end = g_utf8_next_char(end))
		used += char_width(end);
	g_string_append_printf(out, GAP "%*s%.*s%s%*s", kind == TEXT ? 0 : (int)(width - used), "",
			       (int)(end - text), text, cut ? "…" : "",
			       kind == TEXT ? (int)(width - used) : 0, "");
}

static void end_line(GString *out)
{
	while (out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

static void measure(const table *rows, unsigned *widths)
{
	for (unsigned i = 0; rows->columns[i].heading; i++) {
		widths[i] = width_of(rows->columns[i].heading);
		kf_each(const json_t, row, rows->rows) {
			g_autofree char *text =
				cell_format(json_array_get(row, i), rows->columns[i].kind);

			widths[i] = CLAMP(width_of(text), widths[i], WIDEST_COLUMN);
		}
	}
}

static void put_table(GString *out, const table *rows)
{
	unsigned widths[COLUMNS_MAX] = {};

	measure(rows, widths);
	g_string_append_printf(out, "\n" GAP "%s\n", rows->caption);
	for (unsigned i = 0; rows->columns[i].heading; i++)
		put_cell(out, rows->columns[i].heading, widths[i], rows->columns[i].kind);
	end_line(out);
	for (unsigned i = 0; rows->columns[i].heading; i++) {
		g_autofree char *rule = g_strnfill(widths[i], '-');

		put_cell(out, rule, widths[i], TEXT);
	}
	end_line(out);
	kf_each(const json_t, row, rows->rows) {
		for (unsigned i = 0; rows->columns[i].heading; i++) {
			g_autofree char *text =
				cell_format(json_array_get(row, i), rows->columns[i].kind);

			put_cell(out, text, widths[i], rows->columns[i].kind);
		}
		end_line(out);
	}
}

char *sections_to_text(const GPtrArray *sections, const char *scope)
{
	GString *out = g_string_new(NULL);

	g_string_printf(out, "%s\n", scope);
	kf_each(const section, part, sections) {
		g_autofree char *rule = g_strnfill(strlen(part->title), '=');

		g_string_append_printf(out, "\n%s\n%s\n%s\n\n", part->title, rule, part->about);
		kf_each(const fact, one, part->facts) {
			g_autofree char *value = cell_format(one->value, one->kind);

			g_string_append_printf(out, "%9s" GAP "%s\n", value, one->label);
		}
		kf_each(const table, rows, part->tables)
			if (rows->rows->len)
				put_table(out, rows);
	}
	return g_string_free(out, FALSE);
}

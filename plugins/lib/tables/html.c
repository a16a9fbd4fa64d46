/* The sections as one page that loads nothing and runs no script. */
#include "lib/each.h"
#include "lib/embed.h"
#include "lib/tables/chart.h"

KF_EMBED(report_style, "report.css");

static const char head[] = "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
			   "<meta http-equiv=Content-Security-Policy"
			   " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
			   "<meta name=viewport content='width=device-width, initial-scale=1'>\n";

void html_printf(GString *out, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_autofree char *markup = g_markup_vprintf_escaped(format, values);
	va_end(values);
	g_string_append(out, markup);
}

static bool has_bar(const table *rows, unsigned index)
{
	return rows->columns[index].charted && !rows->is_series;
}

static void put_row(GString *out, const table *rows, const json_t *row, const double *peaks)
{
	g_string_append(out, "<tr>");
	for (unsigned i = 0, colour = 0; rows->columns[i].heading; i++) {
		const json_t *cell = json_array_get(row, i);
		g_autofree char *text = cell_format(cell, rows->columns[i].kind);

		html_printf(out, "<td class=%s>%s",
			    rows->columns[i].kind == TEXT ? "text" : "number", text);
		if (has_bar(rows, i))
			html_printf(out, "<td class=bar><i class=c%u style='width:%.1f%%'></i>",
				    colour++,
				    peaks[i] ? 100 * json_number_value(cell) / peaks[i] : 0);
	}
	g_string_append_c(out, '\n');
}

static void put_table(GString *out, const table *rows)
{
	double peaks[COLUMNS_MAX] = {};

	g_string_append(out, "<div class=scroll><table>\n<tr>");
	for (unsigned i = 0; rows->columns[i].heading; i++) {
		peaks[i] = chart_peak(rows, i);
		html_printf(out, "<th class=%s>%s",
			    rows->columns[i].kind == TEXT ? "text" : "number",
			    rows->columns[i].heading);
		if (has_bar(rows, i))
			g_string_append(out, "<th>");
	}
	kf_each(const json_t, row, rows->rows)
		put_row(out, rows, row, peaks);
	g_string_append(out, "</table></div>\n");
}

static void put_figure(GString *out, const table *rows)
{
	html_printf(out, "<h3>%s</h3>\n", rows->caption);
	if (!rows->is_series) {
		put_table(out, rows);
		return;
	}
	chart_columns(out, rows);
	g_string_append(out, "<details><summary>As a table</summary>\n");
	put_table(out, rows);
	g_string_append(out, "</details>\n");
}

static void put_section(GString *out, const section *part)
{
	html_printf(out, "<section id='%s'>\n<h2>%s</h2>\n<p>%s</p>\n<ul class=facts>\n",
		    part->name, part->title, part->about);
	kf_each(const fact, one, part->facts) {
		g_autofree char *value = cell_format(one->value, one->kind);

		html_printf(out, "<li><b>%s</b> %s\n", value, one->label);
	}
	g_string_append(out, "</ul>\n");
	kf_each(const table, rows, part->tables)
		if (rows->rows->len)
			put_figure(out, rows);
	g_string_append(out, "</section>\n");
}

char *sections_to_html(const GPtrArray *sections, const char *title, const char *scope)
{
	GString *out = g_string_new(head);

	html_printf(out, "<title>%s</title>\n", title);
	g_string_append_printf(out, "<style>\n%s</style>\n<nav>\n", report_style);
	kf_each(const section, part, sections)
		html_printf(out, "<a href='#%s'>%s</a>\n", part->name, part->title);
	html_printf(out, "</nav>\n<main>\n<h1>%s</h1>\n<p>%s</p>\n", title, scope);
	kf_each(const section, part, sections)
		put_section(out, part);
	g_string_append(out, "</main>\n</html>\n");
	return g_string_free(out, FALSE);
}

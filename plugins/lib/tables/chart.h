#pragma once

#include "lib/tables/section.h"

/* Appends an SVG of one stacked column for each row. The first cell of a row is its label. */
void chart_columns(GString *out, const table *rows);
/* The largest number in a column. */
double chart_peak(const table *rows, unsigned column_index);
/* As g_string_append_printf(), with every argument escaped. */
void html_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

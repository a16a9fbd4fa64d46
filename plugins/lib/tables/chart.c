#include "lib/tables/chart.h"

#include <math.h>

#include "lib/each.h"

#define WIDTH 900.0
#define HEIGHT 220.0
#define LEFT 48.0
#define TOP 10.0
#define BOTTOM 26.0
#define LABELS_MAX 14

static double value_at(const json_t *row, unsigned index)
{
	return json_number_value(json_array_get(row, index));
}

double chart_peak(const table *rows, unsigned column_index)
{
	double peak = 0;

	kf_each(const json_t, row, rows->rows)
		peak = fmax(peak, value_at(row, column_index));
	return peak;
}

static double tallest(const table *rows)
{
	double peak = 0;

	kf_each(const json_t, row, rows->rows) {
		double sum = 0;

		for (unsigned i = 0; rows->columns[i].heading; i++)
			sum += rows->columns[i].charted ? value_at(row, i) : 0;
		peak = fmax(peak, sum);
	}
	return peak > 0 ? peak : 1;
}

/* Draws up to five lines at round values. Returns the value of the highest. */
static double put_grid(GString *out, double peak)
{
	double unit = pow(10, floor(log10(peak / 5)));
	double step = unit * (peak <= 10 * unit ? 2 : peak <= 25 * unit ? 5 : 10);
	unsigned lines = (unsigned)ceil(peak / step);

	for (unsigned i = 0; i <= lines; i++) {
		double y = TOP + HEIGHT - HEIGHT * i / lines;

		html_printf(
			out,
			"<path d='M%.0f %.1fH%.0f'/><text class=y x='%.0f' y='%.1f'>%g</text>\n",
			LEFT, y, LEFT + WIDTH, LEFT - 8, y + 4, step * i);
	}
	return step * lines;
}

static void put_stack(GString *out, const table *rows, const json_t *row, double x, double width,
		      double top)
{
	double y = TOP + HEIGHT;

	for (unsigned i = 0, colour = 0; rows->columns[i].heading; i++) {
		if (!rows->columns[i].charted)
			continue;

		g_autofree char *value = cell_format(json_array_get(row, i), rows->columns[i].kind);
		double height = HEIGHT * value_at(row, i) / top;

		y -= height;
		html_printf(out,
			    "<rect class=c%u x='%.1f' y='%.1f' width='%.1f' height='%.1f'>"
			    "<title>%s, %s: %s</title></rect>\n",
			    colour++, x, y, width, height,
			    json_string_value(json_array_get(row, 0)), rows->columns[i].heading,
			    value);
	}
}

void chart_columns(GString *out, const table *rows)
{
	double pitch = WIDTH / rows->rows->len;
	unsigned every = (rows->rows->len + LABELS_MAX - 1) / LABELS_MAX;

	html_printf(out, "<svg role=img aria-label='%s' viewBox='0 0 %.0f %.0f'>\n", rows->caption,
		    LEFT + WIDTH + LEFT / 2, TOP + HEIGHT + BOTTOM);

	double top = put_grid(out, tallest(rows));

	for (unsigned i = 0; i < rows->rows->len; i++) {
		const json_t *row = rows->rows->pdata[i];

		put_stack(out, rows, row, LEFT + pitch * (i + 0.12), pitch * 0.76, top);
		if (i % every == 0)
			html_printf(out, "<text x='%.1f' y='%.0f'>%s</text>\n",
				    LEFT + pitch * (i + 0.5), TOP + HEIGHT + 18,
				    json_string_value(json_array_get(row, 0)));
	}
	g_string_append(out, "</svg>\n<p class=legend>");
	for (unsigned i = 0, colour = 0; rows->columns[i].heading; i++)
		if (rows->columns[i].charted)
			html_printf(out, "<i class=c%u></i>%s", colour++, rows->columns[i].heading);
	g_string_append(out, "</p>\n");
}

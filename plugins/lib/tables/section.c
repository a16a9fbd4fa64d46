#include "lib/tables/section.h"

#include <math.h>
#include <string.h>

#include "lib/each.h"

static void free_fact(void *data)
{
	json_decref(((fact *)data)->value);
	g_free(data);
}

static void free_table(void *data)
{
	g_ptr_array_unref(((table *)data)->rows);
	g_free(data);
}

static void free_row(void *data)
{
	json_decref(data);
}

section *section_new(const char *name, const char *title, const char *about)
{
	section made = { name, title, about, g_ptr_array_new_with_free_func(free_fact),
			 g_ptr_array_new_with_free_func(free_table) };

	return g_memdup2(&made, sizeof(made));
}

void section_free(void *data)
{
	section *old = data;

	g_ptr_array_unref(old->facts);
	g_ptr_array_unref(old->tables);
	g_free(old);
}

static json_t *number_cell(cell_kind kind, double value)
{
	if (isnan(value))
		return json_null();
	return kind == COUNT ? json_integer((json_int_t)value) : json_real(value);
}

/* Text from mail may hold anything, and is to be one harmless line wherever it goes. */
static json_t *text_cell(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) line = g_string_new(NULL);

	for (const char *c = valid; *c; c = g_utf8_next_char(c))
		g_string_append_unichar(
			line, g_unichar_isprint(g_utf8_get_char(c)) ? g_utf8_get_char(c) : ' ');
	return json_string(line->str);
}

void section_fact(section *out, const char *name, const char *label, cell_kind kind, double value)
{
	fact added = { name, label, kind, number_cell(kind, value) };

	g_ptr_array_add(out->facts, g_memdup2(&added, sizeof(added)));
}

table *section_table(section *out, const char *name, const char *caption, const column *columns)
{
	table *added = g_new0(table, 1);

	added->name = name;
	added->caption = caption;
	memcpy(added->columns, columns, sizeof(added->columns));
	added->rows = g_ptr_array_new_with_free_func(free_row);
	g_ptr_array_add(out->tables, added);
	return added;
}

void table_add(table *to, ...)
{
	json_t *row = json_array();
	va_list values;

	va_start(values, to);
	for (const column *at = to->columns; at->heading; at++)
		if (at->kind == TEXT)
			json_array_append_new(row, text_cell(va_arg(values, const char *)));
		else if (at->kind == COUNT)
			json_array_append_new(row, json_integer(va_arg(values, unsigned)));
		else
			json_array_append_new(row, number_cell(at->kind, va_arg(values, double)));
	va_end(values);
	g_ptr_array_add(to->rows, row);
}

static int highest_first(const void *a, const void *b, void *by)
{
	double of_a = json_number_value(json_array_get(*(json_t *const *)a, *(unsigned *)by));
	double of_b = json_number_value(json_array_get(*(json_t *const *)b, *(unsigned *)by));

	return (of_a < of_b) - (of_a > of_b);
}

void table_rank(table *rows, unsigned by, unsigned limit)
{
	g_ptr_array_sort_with_data(rows->rows, highest_first, &by);
	g_ptr_array_set_size(rows->rows, MIN(rows->rows->len, limit));
}

char *cell_format(const json_t *cell, cell_kind kind)
{
	if (json_is_null(cell))
		return g_strdup("-");
	if (kind == TEXT)
		return g_strdup(json_string_value(cell));
	if (kind == FINE)
		return g_strdup_printf("%.3f", json_number_value(cell));
	if (kind != COUNT)
		return g_strdup_printf("%.1f%s", json_number_value(cell),
				       kind == PERCENT ? "%" : "");

	GString *digits = g_string_new(NULL);

	g_string_printf(digits, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
	for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
		g_string_insert_c(digits, at, ',');
	return g_string_free(digits, FALSE);
}

static char *key_of(const char *heading)
{
	GString *key = g_string_new(NULL);

	for (const char *c = heading; *c; c++)
		if (g_ascii_isalnum(*c))
			g_string_append_c(key, c > heading && g_ascii_isalnum(c[-1])
						       ? *c
						       : g_ascii_toupper(*c));
	return g_string_free(key, FALSE);
}

static json_t *table_to_json(const table *from)
{
	json_t *rows = json_array();

	kf_each(const json_t, cells, from->rows) {
		json_t *row = json_object();

		for (unsigned i = 0; from->columns[i].heading; i++) {
			g_autofree char *key = key_of(from->columns[i].heading);

			json_object_set(row, key, json_array_get(cells, i));
		}
		json_array_append_new(rows, row);
	}
	return rows;
}

json_t *sections_to_json(const GPtrArray *sections)
{
	json_t *all = json_object();

	kf_each(const section, part, sections) {
		json_t *found = json_object();

		kf_each(const fact, one, part->facts)
			json_object_set(found, one->name, one->value);
		kf_each(const table, one, part->tables)
			json_object_set_new(found, one->name, table_to_json(one));
		json_object_set_new(all, part->name, found);
	}
	return all;
}

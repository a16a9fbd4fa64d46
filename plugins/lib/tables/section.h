/* Facts and tables, which are then written as text, JSON and HTML. Link kf_tables. */
#pragma once

#include "lib/fields.h"

#define COLUMNS_MAX 8

typedef enum {
	TEXT,
	COUNT,
	NUMBER,
	FINE, /* a number with three decimals */
	PERCENT,
} cell_kind;

typedef struct {
	const char *heading; /* "Median days" is "MedianDays" in JSON */
	cell_kind kind;
	bool charted;
} column;

#define COLUMNS(...) ((const column[COLUMNS_MAX + 1]){ __VA_ARGS__ })
#define COLUMN(HEADING, KIND)                        \
	{                                            \
		.heading = (HEADING), .kind = (KIND) \
	}
#define CHARTED(HEADING, KIND)                                        \
	{                                                             \
		.heading = (HEADING), .kind = (KIND), .charted = true \
	}

typedef struct {
	const char *name, *caption;
	column columns[COLUMNS_MAX + 1];
	GPtrArray *rows; /* json_t: a list of cells. A number that is not known is null */
	/* The rows lie along an axis, so that the chart is of stacked columns and not of bars. */
	bool is_series;
} table;

typedef struct {
	const char *name, *label;
	cell_kind kind;
	json_t *value;
} fact;

typedef struct {
	const char *name, *title, *about;
	GPtrArray *facts, *tables;
} section;

section *section_new(const char *name, const char *title, const char *about);
void section_free(void *data);

/* NAME is the key in JSON. */
void section_fact(section *out, const char *name, const char *label, cell_kind kind, double value);
table *section_table(section *out, const char *name, const char *caption, const column *columns);

/* One value for each column: a const char * for TEXT, an unsigned for COUNT, else a double. */
void table_add(table *to, ...);
/* Puts the rows with the highest value in one column first, and keeps at most LIMIT. */
void table_rank(table *rows, unsigned by, unsigned limit);

/* As people read it: "1,234", "12.5%", or "-" if it is not known. */
char *cell_format(const json_t *cell, cell_kind kind);

/* Each takes a list of sections. */
json_t *sections_to_json(const GPtrArray *sections);
char *sections_to_text(const GPtrArray *sections, const char *scope); /* text.c */
char *sections_to_html(const GPtrArray *sections, const char *title,
		       const char *scope); /* html.c */

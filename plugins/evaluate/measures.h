/* What is reported of each contender. docs/evaluate.md defines them. */
#pragma once

#include "interval.h"
#include "lib/tables/section.h"

typedef struct {
	const char *name, *caption;
	cell_kind kind;
	estimate (*estimate)(const GArray *ratios);
	/* What SCORE, one of RESULT's, adds. False if it does not count. */
	bool (*count)(const json_t *result, const json_t *score, ratio *out);
} measure;

/* The last has no name. */
extern const measure measures[];

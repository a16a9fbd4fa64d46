/* The parts of recall's results. The bugs of a view are sorted, likest first. */
#pragma once

#include "candidates.h"
#include "lib/fields.h"
#include "lib/taxonomy/taxonomy.h"

/* How many bugs one item names. */
#define CITED_BUGS 3

/* One bug for each fix: a fix that closed ten reports is still one precedent. */
GPtrArray *precedents_of(const view *in);

json_t *answer_similar(const view *in, const GPtrArray *precedents, const kf_taxonomy *taxonomy,
		       unsigned limit);
json_t *answer_strategies(const GPtrArray *precedents, const kf_taxonomy *taxonomy,
			  const char *type);
json_t *answer_lessons(const view *in, const GPtrArray *precedents, const kf_taxonomy *taxonomy,
		       const char *type);
/* With EXPLAIN, every candidate and its features. */
json_t *answer_suspects(const view *in, const evidence *seen, const GPtrArray *ranked,
			unsigned limit, bool explain);

json_t *json_of_share(double share);

/* The forms in which syzkaller's aflow records a run. All fail with KF_ERROR_INPUT. */
#pragma once

#include "base/json.h"

/* These two return a bundle. SPANS may be in aflow's own form or in the dashboard's. */
json_t *kf_bundle_from_spans(const json_t *spans, GError **error);
json_t *kf_bundle_from_job(const json_t *job, GError **error);

/* Whether TEXT has the first row of a trajectory on syzbot's page. */
bool kf_page_is_in(const char *text);
/* The page's rows, as spans in the dashboard's form. */
json_t *kf_page_read(const char *text, GError **error);

/* Gives rows, which come in the order of their tree, a parent, an address and a turn. */
bool kf_place_rows(json_t *rows, GError **error);

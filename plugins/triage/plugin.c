#include "lib/search/search.h"
#include "triage.h"

KFLOW_PLUGIN(KF_SEARCH_NEEDS, &read_patch_diff, &triage_rules, &triage_validate);

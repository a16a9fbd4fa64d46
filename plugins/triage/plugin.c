#include "triage.h"

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &triage_rules, &triage_validate);

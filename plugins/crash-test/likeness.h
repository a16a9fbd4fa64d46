/* Comparing crashes. Each is {"Title", "Report"}, as repro-run gives it. */
#pragma once

#include "crash-test.h"

/* Whether CRASH is the bug that the user's REPORT is about. */
bool is_reported(const json_t *crash, const char *report);
/* Stricter: the same kind of crash in the same place. */
bool is_same_crash(const json_t *a, const json_t *b);

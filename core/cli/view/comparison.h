/* Two runs side by side, on standard output. */
#pragma once

#include "base/json.h"

/* COMPARISON is what `kflow diff --json` prints. Unless IN_FULL, what is alike or long is folded.
 */
void kf_view_comparison(const json_t *comparison, bool in_full);

/* One machine's part of a batch. Started again, there or elsewhere, it goes on where it was. */
#pragma once

#include "base/error.h"

/* Runs what DEPOT has for shard INDEX. A run's failure is its result, and no error. */
bool kf_shard_work(const char *depot, unsigned index, GError **error);

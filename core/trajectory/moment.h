/* Points in time, as people write them. */
#pragma once

#include "base/error.h"

/*
 * Reads "2026-03-01", "2026-03-01 14:30", ISO 8601, "today", "yesterday", or an age such as "7d",
 * in local time unless it names a zone. A day stands for its first microsecond, or with DAY_END for
 * its last. Fails with KF_ERROR_INPUT.
 */
bool kf_moment_parse(const char *text, bool day_end, gint64 *microseconds, GError **error);

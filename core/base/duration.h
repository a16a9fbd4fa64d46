/* Lengths of time, as people write and read them. */
#pragma once

#include "base/error.h"

/* "90", "90s", "1.5h", "1h30m", "7d". Fails with KF_ERROR_INPUT. */
bool kf_duration_parse(const char *text, double *seconds, GError **error);
/* "3ms", "1.2s", "4m05s", "2h03m". */
char *kf_duration_format(gint64 microseconds);

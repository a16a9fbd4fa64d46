/* The hunks between two texts, each under the name of the function that it is in. */
#pragma once

#include "base/error.h"

/* LANGUAGE is that of a "diff" attribute, or NULL. */
bool kf_hunks_print(GString *out, GBytes *old, GBytes *new, const char *language, GError **error);

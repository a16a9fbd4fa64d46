/* Makes a patch fit a model's context. */
#pragma once

#include <glib.h>

/*
 * Returns PATCH, as `git show` prints it, in at most about LIMIT bytes. The message and each file
 * get an equal share, and what small ones leave goes to the others. A note stands at every cut.
 */
GString *shorten_patch(const char *patch, size_t size, size_t limit);

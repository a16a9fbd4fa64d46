/* What the tree at hand takes into its kernel from places that normally have no part in it. */
#pragma once

#include <glib.h>

#include "lib/arch/arch.h"

typedef struct uses uses;

/* Searches a small tree whole, and of a large one the Makefiles where such uses tend to be. */
uses *uses_find(kflow_call *call, const kf_arch *target);
void uses_free(uses *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(uses, uses_free)

/* The file that takes PATH in, or NULL. */
const char *uses_user_of(uses *found, const char *path);

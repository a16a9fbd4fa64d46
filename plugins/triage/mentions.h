/* The paths that one file names. */
#pragma once

#include "lib/arch/arch.h"
#include "lib/tree/files.h"

/*
 * Every path (char *) that an #include, an .incbin, a word of a Makefile or a link may stand for.
 * Many do not exist. Where a variable hides the rest of a path, it is the folder before that.
 */
GPtrArray *mentions_find(const kf_arch *target, const kf_file *file, const kflow_bytes *content);

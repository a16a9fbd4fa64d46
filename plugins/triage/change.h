/* What the change under study does to the target's kernel, file by file. */
#pragma once

#include <glib.h>

#include "places.h"

typedef struct {
	char *path;
	effect effect;
	char *user; /* the file that takes it into the kernel despite its place; or NULL */
	GPtrArray *functions; /* the names of those that are new or changed */
} changed_file;

/* A changed_file for each path that the change touches. A rename touches two. */
GPtrArray *change_study(kflow_call *call, const kf_arch *target);

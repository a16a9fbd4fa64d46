/* One file's share of what `git grep -n -p -C1` prints. */
#pragma once

#include <kflow/plugin.h>

#include "attributes.h"
#include "lib/ere/matcher.h"

#define MOST_LINES 500
#define WIDEST_LINE 200

typedef struct {
	GString *text; /* whole lines; it ends soon after MOST_LINES */
	bool binary;
	bool too_costly; /* the search did not reach the end of the file */
} excerpt;

/* NULL if no line matches. */
excerpt *excerpt_new(const kf_matcher *matcher, attributes *all, const char *path,
		     const kflow_bytes *content);
void excerpt_free(excerpt *found);

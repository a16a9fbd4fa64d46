/* Trees in memory, written as "path=content|path=content", and what patches do to them. */
#pragma once

#include "workspace/patch/series.h"
#include "workspace/tree.h"

/* "path*=" is a program and "path@=" a link. */
kf_tree *tree_of(const char *files);
kf_series *series_of(const char *text, GError **error);

void check_applies(const char *before, const char *patch, const char *after);
/* MESSAGE is a glob. Also checks the error's code, and that the tree is as it was. */
void check_refused(const char *before, const char *patch, const char *message);

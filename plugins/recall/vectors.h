/* Dense vectors from the model of the role "embed". */
#pragma once

#include "view.h"

/* Whether the user has given that role a model. */
bool vectors_wanted(kflow_call *call);

/* Embeds the bugs that have no vectors, or another model's, and counts them in *EMBEDDED. */
bool vectors_update(kflow_call *call, kf_memory *memory, unsigned *embedded);

/* Sets each bug's `by_crash` and `by_fix`. Returns NULL, or why it could not. */
char *vectors_compare(kflow_call *call, const view *in, const char *summary);

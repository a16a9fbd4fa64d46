/* Turns revisions into ids, so that many workspaces agree on them while branches move. */
#pragma once

#include "base/error.h"

typedef struct kf_pins kf_pins;

/* SRC is as in kf_workspace_options. The repository is opened when it is first needed. */
kf_pins *kf_pins_new(const char *src);
void kf_pins_free(kf_pins *pins);

/* REV, a commit or a range, as ids. It gives the same answer each time. */
const char *kf_pins_resolve(kf_pins *pins, const char *rev, GError **error);

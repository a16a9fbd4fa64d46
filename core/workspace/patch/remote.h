/* A patch that is named by its URL, or by its Message-ID in a public-inbox archive. */
#pragma once

#include "base/error.h"

/* Whether NAME, as given to --patch, is one of those. A file of that name comes first. */
bool kf_patch_is_remote(const char *name);

/*
 * Downloads the thread of a mail, or whatever else a URL leads to. *id becomes the Message-ID, or
 * NULL if NAME has none.
 */
GBytes *kf_patch_download(const char *name, char **id, GError **error);

/* A folder of patches: format-patch's output, a maildir, or quilt's patches with a series file. */
#pragma once

#include "workspace/patch/letter.h"

bool kf_patch_folder_read(const char *path, kf_mime *mime, kf_series *series, GError **error);

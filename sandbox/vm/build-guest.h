/* Builds run under the distribution's kernel, which has all the drivers, as modules. */
#pragma once

#include "base/json.h"

/* A machine for kf_vm_boot() that has that kernel and can mount 9p, ext4 and overlays. */
json_t *kf_vm_build_guest(const json_t *settings, GError **error);

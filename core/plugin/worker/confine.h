/* How a worker gives up its rights. It must have one thread, and there is no way back. */
#pragma once

#include "base/error.h"

/* Resource limits, Landlock, no capabilities and a system call filter, as kf_settings has it. */
bool kf_confine(GError **error);

/* Its parts. */
bool kf_confine_files(GError **error);
bool kf_confine_system_calls(GError **error);

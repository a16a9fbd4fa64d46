/* The ELF note that KFLOW_PLUGIN() leaves in a plugin. Reading it runs none of the file's code. */
#pragma once

#include "base/error.h"

/* Gives the plugin's KFLOW_NEEDS_*, or says why the file is no plugin for this kflow. */
bool kf_note_read(int fd, unsigned *needs, GError **error);

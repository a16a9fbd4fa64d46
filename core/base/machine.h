/* What this process may use of the machine. A container or a cluster's job gets only part of it. */
#pragma once

#include <glib.h>

unsigned kf_machine_cpus(void);
guint64 kf_machine_memory_mib(void);

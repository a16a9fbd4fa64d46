/* Trajectories in the form of syzkaller's aflow. */
#pragma once

#include <stdio.h>

#include "trajectory/store.h"

/* Writes a JSON array of spans. RUN is a row of `runs`. */
bool kf_export_aflow(kf_store *store, const json_t *run, FILE *out, GError **error);

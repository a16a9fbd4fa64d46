/* Trajectories in the form of syzkaller's aflow. */
#pragma once

#include <stdio.h>

#include "trajectory/store.h"

/* In an imported run's setup: the blob that holds the array which it was made of. */
#define KF_AFLOW_ORIGINAL "aflow"
/*
 * In the setup of a run whose flow came from an untrusted file. It is "unchecked" while its paths
 * and models are also still the file's.
 */
#define KF_IMPORTED "imported"
#define KF_IMPORTED_UNCHECKED "unchecked"

/* The fields that aflow leaves out when they are zero. The last has no name. */
typedef struct {
	const char *name, *column;
} kf_aflow_field;
extern const kf_aflow_field kf_aflow_fields[];

/* Writes a JSON array of spans. RUN is a row of `runs`. */
bool kf_export_aflow(kf_store *store, const json_t *run, FILE *out, GError **error);

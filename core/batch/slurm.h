/* Slurm, through its own commands. A job goes by a name that no other has. */
#pragma once

#include "base/json.h"

typedef struct {
	unsigned running, waiting;
	bool was_cancelled;
} kf_slurm_state;

/* OPTIONS are for sbatch. */
bool kf_slurm_check(const json_t *options, GError **error);
/* Submits a task for each shard in DEPOT, and returns the job's id. */
char *kf_slurm_submit(const char *name, const char *depot, unsigned shards, const json_t *options,
		      GError **error);
/* A job that Slurm has forgotten, or never had, has no tasks. */
bool kf_slurm_ask(const char *name, kf_slurm_state *state, GError **error);

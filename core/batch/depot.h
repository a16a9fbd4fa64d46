/*
 * The folder through which a batch and its shards talk. It holds plain files, each written whole
 * and renamed into place, so any shared file system will do:
 *
 *   round.json    what all shards need to know; written last
 *   N/runs/       the runs that shard N has yet to end, as bundles of their last checkpoints
 *   N/state.json  {"spent", "ended", "pause"} of shard N
 *   N/lock        held while it runs
 *   N/log         what it has printed
 *   ended/        runs that have finished or failed
 *   data/         a copy of what plugins have stored
 */
#pragma once

#include "engine/config.h"
#include "trajectory/store.h"

/* The folder for a batch's id. */
char *kf_depot_of(const kf_config *config, const char *id);
/* The path of NAME among the files of one shard. */
char *kf_depot_shard_path(const char *depot, unsigned shard, const char *name);
/* The paths of the bundles in FOLDER, in order. */
GPtrArray *kf_depot_list(const char *folder);

bool kf_depot_has_round(const char *depot);
json_t *kf_depot_read_round(const char *depot, GError **error);
/* Adds the format's name and version to ROUND. */
bool kf_depot_write_round(const char *depot, json_t *round, GError **error);

/* Removes it all, the round first. */
void kf_depot_remove(const char *depot);

/* An empty object for a shard that has not started. */
json_t *kf_depot_read_state(const char *depot, unsigned shard);
bool kf_depot_write_state(const char *depot, unsigned shard, const json_t *state, GError **error);

/* A file that is no bundle of a run with an id is a KF_ERROR_INPUT. */
json_t *kf_depot_read_run(const char *path, GError **error);
bool kf_depot_write_run(const char *path, kf_store *store, const char *id, GError **error);

/* Copies plugins' data from one folder like KF_HOME_DATA to another. */
bool kf_depot_copy_data(const char *from, const char *to, GError **error);

/* Where kflow keeps things, and reading a file that the user named. */
#pragma once

#include "base/error.h"

typedef enum {
	KF_HOME_CONFIG, /* what the user writes: config.yaml, flows, prompts, plugins */
	KF_HOME_DATA,   /* what cannot be made again: trajectories, plugins' data */
	KF_HOME_CACHE,  /* what can */
} kf_home;

/* NAME in kflow's XDG folder of that kind, or where a KFLOW_* variable puts it. Creates nothing. */
char *kf_home_path(kf_home home, const char *name);
/* The same for a folder, which is created, for the user alone, if it is missing. */
char *kf_home_folder(kf_home home, const char *name, GError **error);

/* NAME in the build tree or prefix that this program runs from, as in "lib/kflow/plugins". */
char *kf_prefix_path(const char *name);
/* The helper program NAME. */
char *kf_helper_path(const char *name);

/*
 * Reads a file, a pipe, or standard input for "-". A NUL follows the data. Fails with
 * KF_ERROR_INPUT, also as soon as there are more than LIMIT bytes.
 */
GBytes *kf_file_read(const char *path, size_t limit, GError **error);

/* The paths in FOLDER whose names end in SUFFIX, sorted. A missing folder is an empty one. */
GPtrArray *kf_folder_list(const char *folder, const char *suffix);

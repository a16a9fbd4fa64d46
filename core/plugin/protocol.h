/*
 * What kflow and a worker agree on.
 *
 * The worker is started as `worker PLUGIN [OPTION...]`, and confines itself as those say. Then it
 * answers requests on its channel:
 *
 *   {"do": "describe"}
 *   {"do": "run" | "shape", "tool", "args", "step"}
 *
 * with {"results", "ends_turn"} or an error. Before that it may ask for any number of services by
 * {"service", "request"} and bytes, and each gets {"reply"} and bytes, or an error. The end of the
 * channel tells the worker to stop.
 */
#pragma once

#define KF_WORKER_CHANNEL 3

/* Options, each followed by its value. The first two may repeat. */
#define KF_WORKER_READ "--read"       /* a file or folder that the plugin may read */
#define KF_WORKER_OBJECTS "--objects" /* the same for a folder of git objects */
#define KF_WORKER_CACHE "--cache"
#define KF_WORKER_DATA "--data"
#define KF_WORKER_MEMORY "--memory"   /* in MiB */
#define KF_WORKER_WITHOUT "--without" /* "landlock" or "confinement" */

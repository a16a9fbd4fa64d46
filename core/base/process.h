/* Child processes that never outlive kflow, and see its environment only if they are given it. */
#pragma once

#include "base/task.h"

typedef struct kf_process kf_process;

typedef struct {
	const char *const *argv; /* argv[0] is a path, or is looked up in kflow's PATH */
	const char *const *env;  /* NULL for an empty one */
	const char *folder;      /* NULL for "/" */
	/* The child's descriptors from 0 up, at least three. -1 is /dev/null for the first three.
	 * To pass on one of kflow's own first three, dup() it.
	 */
	const int *fds;
	size_t fd_count;
} kf_process_options;

/* The child leads a session of its own, so that a terminal's Ctrl-C reaches only kflow. */
kf_process *kf_process_start(const kf_process_options *options, GError **error);
GPid kf_process_pid(const kf_process *process);
/* Waits for its end. *status is as from waitpid(). */
bool kf_process_wait(kf_process *process, gint64 deadline, int *status, GError **error);
/* Kills its process group if it still runs, and reaps it. */
void kf_process_free(kf_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_process, kf_process_free)

/* "exited with status 2", "was killed by SIGSEGV". */
char *kf_process_describe_status(int status);

/*
 * Runs a program of the user's own, in kflow's folder, and returns its standard output.
 * ENV is as in the options. If it fails, the error has its standard error.
 */
char *kf_process_output(const char *const *argv, char **env, GError **error);

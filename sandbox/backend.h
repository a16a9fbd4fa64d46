/* What runs one command in isolation: the jail, or a virtual machine. */
#pragma once

#include "base/json.h"
#include "base/task.h"
#include "base/util.h"

/*
 * Host folders that appear as one, stacked as by overlayfs with the option "userxattr": a character
 * device 0:0 hides what lies below it, and so does a folder whose user.overlay.opaque is "y".
 */
typedef struct {
	const char *target;       /* "/src", "/out", "/in" or "/objects/N" */
	const char *const *lower; /* topmost first, at least one, then NULL; never written */
	/*
	 * An empty host folder. Once the command has ended it holds what was written to TARGET, in
	 * the same format, with modes and modification times. NULL makes TARGET read-only.
	 */
	const char *upper;
	bool discarded; /* nobody reads UPPER, so it need not be filled */
} kf_sandbox_mount;

typedef struct {
	const char *const *argv; /* argv[0] is looked up in the PATH of ENV */
	const char *const *env;  /* all of it */
	const char *folder;      /* the working folder, inside */

	const kf_sandbox_mount *mounts;
	size_t mount_count;
	/*
	 * Host paths that appear read-only under their own names, then NULL: /usr, the like of /bin
	 * and /lib64 (which may be symbolic links), a few files of /etc, and what the user granted.
	 * Beside these there are only /proc, a minimal /dev and an empty, writable /tmp.
	 */
	const char *const *shared;
	const char *const *hidden; /* folders within SHARED that must look empty, then NULL */
	const char *scratch; /* an empty host folder for the backend, on the file system of UPPER */
	unsigned cpus;

	gint64 deadline;
	/* Hears standard output and standard error, as one stream, while they are written. */
	void (*output)(void *data, const char *bytes, size_t size);
	void *data;
} kf_sandbox_job;

/* SETTINGS is the config's "sandbox" section. STATE is that of kf_commons. */
typedef struct {
	const char *name; /* as in --sandbox */
	/* Whether "auto" may take it: it works, and at the hardware's speed. If not, says why. */
	bool (*is_suitable)(const json_t *settings, GData **state, GError **error);
	/*
	 * Runs the job with no network, and with a clock that is not ahead of the host's. Nothing
	 * of it still runs afterwards. *status is the exit status, or 128 plus a signal, or 127 if
	 * there is no such program. *kind, a static string such as "vm (kvm)", is set even if the
	 * deadline passes, which is a KF_ERROR_TIMEOUT.
	 */
	bool (*run)(const json_t *settings, GData **state, const kf_sandbox_job *job, int *status,
		    const char **kind, GError **error);
} kf_sandbox_backend;

/* Offers a backend to the service "sandbox". Use it in engine/services/, which is always linked. */
#define KF_SANDBOX_BACKEND(BACKEND) KF_TABLE_ENTRY(kf_sandbox_backends, BACKEND)

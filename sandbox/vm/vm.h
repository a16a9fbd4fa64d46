/*
 * Virtual machines, for kernels under test and for builds. docs/vms.md has the fields.
 *
 * SETTINGS is the config's "sandbox" section. STATE is that of kf_commons: the helper processes and
 * the saved machines live there, and end with it.
 */
#pragma once

#include "sandbox/backend.h"

/* Whoever asks for a VM. */
typedef struct {
	/* The host's name for a regular file that the request may use. LAYER may be NULL. */
	char *(*resolve)(void *data, const char *layer, const char *path, GError **error);
	void (*progress)(void *data, const char *line); /* may be NULL */
	void *data;
} kf_vm_client;

/* FIELDS are not trusted. What the kernel does, such as not booting, is a reply and no error. */
json_t *kf_vm_run(const json_t *settings, GData **state, const json_t *fields,
		  const kf_vm_client *client, GError **error);

/* The members of a kf_sandbox_backend. */
bool kf_vm_suits_builds(const json_t *settings, GData **state, GError **error);
bool kf_vm_build(const json_t *settings, GData **state, const kf_sandbox_job *job, int *status,
		 const char **kind, GError **error);

/*
 * What works on this machine: [{"Name", "Works", "Detail"}]. Where something does not, "Detail"
 * says how to mend it. This may boot a guest, to try KVM.
 */
json_t *kf_vm_diagnose(const json_t *settings, GError **error);

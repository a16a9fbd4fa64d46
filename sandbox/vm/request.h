/* Checks a request of the service "vm", and finds its files. */
#pragma once

#include "sandbox/vm/vm.h"

typedef struct {
	json_t *machine; /* what to boot, with the host's paths */
	json_t *job;     /* what to run there. Its "Files" have an "Id" and a "Size" */
	char *key;       /* equal for machines that differ in no more than their files */
	bool save;
} kf_vm_request;

bool kf_vm_request_read(kf_vm_request *request, const json_t *fields, const kf_vm_client *client,
			GError **error);
void kf_vm_request_clear(kf_vm_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_vm_request, kf_vm_request_clear)

/* Adds the host's path of the module PATH to PATHS; or of all that a modules.order lists. */
bool kf_vm_find_modules(const kf_vm_client *client, const char *layer, const char *path,
			json_t *paths, GError **error);

/* Shell scripts with which a person can do what a sandbox or a VM did. kflow never runs them. */
#pragma once

#include "engine/host.h"
#include "sandbox/vm/vm.h"

/* REQUEST is one that the service has checked and served. */
bool kf_attach_command(kf_call *call, const json_t *request, GError **error);
bool kf_attach_qemu(kf_call *call, const json_t *request, const kf_vm_client *client,
		    GError **error);

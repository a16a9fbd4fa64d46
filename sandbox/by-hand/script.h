/* Shell scripts with which a person can do what a sandbox or a VM did. kflow never runs them. */
#pragma once

#include "sandbox/vm/vm.h"

/* REQUEST is one that its service has checked and served. */
GString *kf_script_for_command(const json_t *request);
GString *kf_script_for_vm(const json_t *request, const kf_vm_client *client);

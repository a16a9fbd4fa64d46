/* /dev/kvm can open and still not run a guest. It is trusted once one has booted on it. */
#pragma once

#include "sandbox/vm/pool.h"

typedef enum {
	KF_KVM_UNTRIED,
	KF_KVM_WORKS,
	KF_KVM_FAILS,
} kf_kvm;

/* If it fails, *error says why and how to mend it. */
kf_kvm kf_kvm_verdict(const json_t *settings, GError **error);

/*
 * Boots MACHINE, on KVM unless that is known to fail, and keeps its files in the folder HOME.
 * Returns the helper's reply. JOB is as for kf_vm_helper_ask().
 */
json_t *kf_vm_boot(const json_t *settings, kf_vm_helper *helper, const json_t *machine,
		   const char *home, const kf_sandbox_job *job, GError **error);
/* "vm (kvm)" or "vm (emulated)", of such a reply. */
const char *kf_vm_kind(const json_t *boot);

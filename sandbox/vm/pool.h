/* The helper processes. Each drives one VM at a time, so their number is the limit on VMs. */
#pragma once

#include "sandbox/backend.h"
#include "sandbox/vm/scratch.h"

#define KF_VM_CHANNEL 3 /* the helper's descriptor */

typedef struct kf_vm_pool kf_vm_pool;
typedef struct kf_vm_helper kf_vm_helper;

/* The pool that is kept in STATE. */
kf_vm_pool *kf_vm_pool_of(const json_t *settings, GData **state, GError **error);
/* For large files. It goes away with the pool, however kflow ends. */
const kf_scratch *kf_vm_pool_scratch(const kf_vm_pool *pool);
/* Whether a VM with MEMORY, in MiB, would have to wait. */
bool kf_vm_pool_is_full(const kf_vm_pool *pool, guint64 memory);
/* Waits while enough requests stand in line to keep the VMs of STATE busy. */
bool kf_vm_pool_await_room(GData **state, GError **error);

/* Waits until one is free, and MEMORY too. */
kf_vm_helper *kf_vm_helper_take(kf_vm_pool *pool, guint64 memory, GError **error);
/* For a VM that has turned out to need less, or more. */
void kf_vm_helper_correct_memory(kf_vm_helper *helper, guint64 memory);
/* One that was left in the middle of a request is ended, and its VM with it. */
void kf_vm_helper_return(kf_vm_helper *helper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_vm_helper, kf_vm_helper_return)

/*
 * A saved VM keeps its name, and a driver runs only one VM of a name. Each embedded driver is its
 * own world, so any helper can restore any VM. Helpers of one daemon cannot share. Those that can
 * have the same realm.
 */
unsigned kf_vm_helper_realm(const kf_vm_helper *helper);

/* Serves one of the requests in helper/worker.c. JOB, unless NULL, has a deadline and an ear. */
json_t *kf_vm_helper_ask(kf_vm_helper *helper, const char *verb, const json_t *fields,
			 const kf_sandbox_job *job, GError **error);

/* Machines that were booted and saved, so that each attempt can start from there. */
#pragma once

#include "sandbox/vm/pool.h"
#include "sandbox/vm/request.h"

typedef struct kf_vm_shelf kf_vm_shelf;

typedef struct {
	char *home;     /* a folder for its files */
	json_t *stored; /* has the Id of each file that is in its initramfs */
	json_t *boot;   /* the helper's reply to "boot", once it is saved */

	kf_vm_shelf *shelf;
	char *key;
	unsigned realm, users;
} kf_vm_snapshot;

/*
 * A saved machine that suits REQUEST, waiting for one that is being made. Or else a new snapshot
 * with no .boot, which the caller boots and, if request->save, saves and completes.
 */
kf_vm_snapshot *kf_vm_snapshot_take(GData **state, const kf_vm_pool *pool,
				    const kf_vm_helper *helper, const kf_vm_request *request,
				    GError **error);
void kf_vm_snapshot_complete(kf_vm_snapshot *snapshot, json_t *boot);
void kf_vm_snapshot_return(kf_vm_snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_vm_snapshot, kf_vm_snapshot_return)

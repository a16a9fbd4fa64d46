/*
 * kflow-vm, the one program that links libvirt. It drives one VM at a time.
 *
 * It is two processes. The worker serves kflow's requests. Its parent, the keeper, only waits for
 * the end of either, and then kills what is left and removes the files.
 */
#pragma once

#include <libvirt/libvirt.h>

#include "sandbox/vm/machine/guest.h"
#include "sandbox/vm/scratch.h"

/* keeper.c */

/*
 * Returns in the worker, with a folder whose name is short. The keeper ends by removing that, and
 * SESSION too if kflow has died.
 */
kf_scratch *kf_keeper_start(const char *session, GError **error);

/* hypervisor.c */

typedef struct {
	const char *uri;       /* of a daemon, or NULL for the embedded driver */
	const char *temporary; /* a folder with a name short enough for sockets */
	const char *cache;     /* a folder that lasts */
	virConnectPtr connection;
	bool changes_user; /* it would run QEMU as another user */

	/* The VM, while there is one. */
	virDomainPtr domain;
	kf_guest *guest;
	pid_t qemu;
	int leash[2];
} kf_hypervisor;

bool kf_hypervisor_connect(kf_hypervisor *hypervisor, GError **error);
/* {"Version", "Arches": {NAME: "" or what is wrong}} */
json_t *kf_hypervisor_describe(kf_hypervisor *hypervisor);
bool kf_hypervisor_boot(kf_hypervisor *hypervisor, const char *xml, GError **error);
/* RENAMES maps texts in the saved description to what is to stand there now. */
bool kf_hypervisor_restore(kf_hypervisor *hypervisor, const char *path, const char *uuid,
			   const json_t *renames, GError **error);
/* The VM ends. */
bool kf_hypervisor_save(kf_hypervisor *hypervisor, const char *path, GError **error);
/* Fails if a full disk has paused the VM, which must not pass for a kernel that hangs. */
bool kf_hypervisor_check(kf_hypervisor *hypervisor, GError **error);
void kf_hypervisor_discard(kf_hypervisor *hypervisor);

/* worker.c */

void kf_worker_serve(kf_hypervisor *hypervisor, const char *folder);

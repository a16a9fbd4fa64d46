/* libvirt's description of a VM. It never has a network or a writable host folder. */
#pragma once

#include "base/json.h"

typedef struct {
	const json_t *machine; /* Arch, Cpus, Cmdline, Devices, Shares, Kvm, Uuid, Memory */
	const char *kernel, *initramfs;
	const char *sockets; /* the folder in which kf_guest listens */
	const char *disk;    /* or NULL. Raw, unless it is an overlay: */
	const char *image, *image_format;
	/* A system daemon is to run QEMU as the caller, and so need change the owner of no file. */
	bool as_caller;
} kf_domain;

char *kf_domain_xml(const kf_domain *domain);

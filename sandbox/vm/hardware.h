/* The machines that kflow emulates. */
#pragma once

#include "base/error.h"

#define KF_VM_FILES_LIMIT (512 << 20)
/* The most memory that a kernel gets unless more is asked for. */
#define KF_VM_USUAL_MEMORY_MIB 4096
#define KF_SCRATCH_DISK_GIB 128

/* The ways to a guest, slowest first. */
typedef enum {
	KF_PORT_CONSOLE,
	KF_PORT_SERIAL,
	KF_PORT_VIRTIO,
	KF_PORTS,
} kf_port;

typedef struct {
	const char *name;      /* as in TargetArch */
	const char *processor; /* as in uname -m */
	const char *board;
	const char *image_name, *magic; /* of a kernel that QEMU can boot */
	unsigned magic_at;
	const char *cmdline;
	bool has_second_serial;
	/* Parts of libvirt's XML: the CPU and the platform, and the address of a virtio device. */
	const char *kvm_xml, *emulated_xml, *virtio_xml;
	/* Debian's packages. */
	const char *qemu_package, *compiler_packages;
} kf_arch;

typedef struct {
	const char *name;
	const char *xml;
	bool needs_usb;
} kf_device;

/* Each ends in an entry with no name. */
extern const kf_arch kf_arches[];
extern const kf_device kf_devices[];

/* These return NULL if there is none. */
const kf_arch *kf_arch_named(const char *name);
const kf_arch *kf_arch_of_host(void);
const kf_device *kf_device_named(const char *name);

/* The path of its guest program, if that was built. */
char *kf_arch_guest(const kf_arch *arch, GError **error);

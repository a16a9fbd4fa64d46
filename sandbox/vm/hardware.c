#include "sandbox/vm/hardware.h"

#include <sys/utsname.h>

#include "base/files.h"

#define PC_FEATURES "<features><acpi/><apic/></features>"

const kf_arch kf_arches[] = {
	{
		.name = "amd64",
		.processor = "x86_64",
		.board = "pc",
		.image_name = "arch/x86/boot/bzImage",
		.magic = "HdrS",
		.magic_at = 0x202,
		/* On a busy host the check of the timer fails, and panics. */
		.cmdline = "console=ttyS0 earlyprintk=serial no_timer_check",
		.has_second_serial = true,
		.kvm_xml = PC_FEATURES "<cpu mode='host-passthrough'/>",
		/* Five levels of page tables slow emulation down. */
		.emulated_xml = PC_FEATURES
		"<cpu mode='maximum'><feature policy='disable' name='la57'/></cpu>",
		.virtio_xml = "",
		.qemu_package = "qemu-system-x86",
		.compiler_packages = "gcc-x86-64-linux-gnu and libc6-dev-amd64-cross",
	},
	{
		.name = "arm64",
		.processor = "aarch64",
		.board = "virt",
		.image_name = "arch/arm64/boot/Image",
		.magic = "ARMd",
		.magic_at = 0x38,
		.cmdline = "console=ttyAMA0 earlycon",
		.kvm_xml =
			"<features><gic version='host'/></features><cpu mode='host-passthrough'/>",
		/* The fullest model spends most of its time on pointer authentication. */
		.emulated_xml = "<features><gic version='3'/></features>"
				"<cpu mode='custom'><model>cortex-a72</model></cpu>",
		.virtio_xml = "<address type='virtio-mmio'/>",
		.qemu_package = "qemu-system-arm",
		.compiler_packages = "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
	},
	{ 0 },
};

/* None of them reaches anything on the host, and all can be saved. */
const kf_device kf_devices[] = {
	{ "usb", "", true },
	{ "usb-keyboard", "<input type='keyboard' bus='usb'/>", true },
	{ "usb-tablet", "<input type='tablet' bus='usb'/>", true },
	{ "hda-sound", "<sound model='ich9'/><audio id='1' type='none'/>", false },
	{ "virtio-gpu", "<video><model type='virtio'/></video>", false },
	{ "virtio-input", "<input type='keyboard' bus='virtio'/>", false },
	{ "virtio-rng", "<rng model='virtio'><backend model='builtin'/></rng>", false },
	{ "virtio-scsi", "<controller type='scsi' model='virtio-scsi'/>", false },
	{ "watchdog", "<watchdog model='i6300esb' action='none'/>", false },
	{ 0 },
};

const kf_arch *kf_arch_named(const char *name)
{
	for (const kf_arch *arch = kf_arches; arch->name; arch++)
		if (g_str_equal(arch->name, name) || g_str_equal(arch->processor, name))
			return arch;
	return NULL;
}

const kf_arch *kf_arch_of_host(void)
{
	struct utsname host;

	uname(&host);
	return kf_arch_named(host.machine);
}

const kf_device *kf_device_named(const char *name)
{
	for (const kf_device *device = kf_devices; device->name; device++)
		if (g_str_equal(device->name, name))
			return device;
	return NULL;
}

char *kf_arch_guest(const kf_arch *arch, GError **error)
{
	g_autofree char *name = g_strconcat("guest-", arch->name, NULL);
	g_autofree char *path = kf_helper_path(name);

	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return g_steal_pointer(&path);
	kf_fail(error, KF_ERROR_FAILED,
		"this kflow has no guest program for %s: it needs one that was built with %s installed",
		arch->name, arch == kf_arch_of_host() ? "libc6-dev" : arch->compiler_packages);
	return NULL;
}

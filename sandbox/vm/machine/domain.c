#include "sandbox/vm/machine/domain.h"

#include <unistd.h>

#include "sandbox/vm/hardware.h"
#include "sandbox/vm/machine/guest.h"

#define QEMU_SCHEMA "http://libvirt.org/schemas/domain/qemu/1.0"
/*
 * With this capability libvirt asks QEMU for each of some 350 CPU features in turn, which is half
 * the time of a restore. Without it, it asks for all at once.
 */
#define QUICK_CPU_CHECK \
	"<qemu:capabilities><qemu:del capability='cpu-unavailable-features'/></qemu:capabilities>"

/* The format is markup; the arguments are escaped. */
G_GNUC_PRINTF(2, 3) static void put(GString *xml, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(xml, text);
}

static void put_system(GString *xml, const kf_domain *domain, const kf_arch *arch)
{
	const json_t *machine = domain->machine;
	const char *uuid = kf_json_string(machine, "Uuid");
	const char *cmdline = kf_json_string(machine, "Cmdline");

	put(xml, "<name>kflow-%.8s</name><uuid>%s</uuid>", uuid, uuid);
	put(xml, "<memory unit='MiB' dumpCore='off'>%d</memory><vcpu>%d</vcpu>",
	    (int)kf_json_int(machine, "Memory"), (int)kf_json_int(machine, "Cpus"));
	put(xml, "<os><type arch='%s' machine='%s'>hvm</type>", arch->processor, arch->board);
	put(xml, "<kernel>%s</kernel><initrd>%s</initrd>", domain->kernel, domain->initramfs);
	/* A panic resets the machine, which ends it: no report has to be understood for that. */
	put(xml, "<cmdline>%s panic=-1 %s</cmdline></os>", arch->cmdline, cmdline ? cmdline : "");
	put(xml, "<on_reboot>destroy</on_reboot>");
	g_string_append(xml, kf_json_bool(machine, "Kvm") ? arch->kvm_xml : arch->emulated_xml);
	if (domain->as_caller)
		put(xml,
		    "<seclabel type='static' model='dac' relabel='no'><label>+%u:+%u</label></seclabel>",
		    getuid(), getgid());
}

static void put_port(GString *xml, const kf_domain *domain, const char *element, kf_port port,
		     const char *target)
{
	g_autofree char *path = kf_port_path(domain->sockets, port);

	if (port == KF_PORT_VIRTIO)
		put(xml, "<%s type='unix'><source mode='connect' path='%s'/>", element, path);
	else
		put(xml, "<%s type='pipe'><source path='%s'/>", element, path);
	g_string_append_printf(xml, "%s</%s>", target, element);
}

static void put_ports(GString *xml, const kf_domain *domain, const kf_arch *arch)
{
	put_port(xml, domain, "serial", KF_PORT_CONSOLE, "<target port='0'/>");
	if (arch->has_second_serial)
		put_port(xml, domain, "serial", KF_PORT_SERIAL, "<target port='1'/>");
	g_string_append_printf(xml, "<controller type='virtio-serial' ports='2'>%s</controller>",
			       arch->virtio_xml);
	put_port(xml, domain, "channel", KF_PORT_VIRTIO, "<target type='virtio' name='kflow'/>");
}

static void put_disk(GString *xml, const kf_domain *domain, const kf_arch *arch)
{
	put(xml, "<disk type='file' device='disk'><driver name='qemu' type='%s' cache='unsafe'/>",
	    domain->image ? "qcow2" : "raw");
	put(xml, "<source file='%s'/><target dev='vda' bus='virtio'/>", domain->disk);
	/* The empty element ends the chain, so that nobody asks the image what lies under it. */
	if (domain->image)
		put(xml,
		    "<backingStore type='file'><format type='%s'/><source file='%s'/><backingStore/></backingStore>",
		    domain->image_format, domain->image);
	g_string_append_printf(xml, "%s</disk>", arch->virtio_xml);
}

static void put_shares(GString *xml, const json_t *shares, const kf_arch *arch)
{
	kf_json_each_member(folder, shares) {
		put(xml, "<filesystem type='mount' accessmode='squash' multidevs='remap'>");
		put(xml, "<source dir='%s'/><target dir='%s'/><readonly/>",
		    json_string_value(folder), kf_json_key(folder));
		g_string_append_printf(xml, "%s</filesystem>", arch->virtio_xml);
	}
}

/* libvirt adds a USB controller and a balloon unless it is told what to have instead. */
static void put_devices(GString *xml, const json_t *names)
{
	bool has_usb = false;

	kf_json_each(name, names) {
		const kf_device *device = kf_device_named(json_string_value(name));

		g_string_append(xml, device->xml);
		has_usb |= device->needs_usb;
	}
	put(xml, "<controller type='usb' model='%s'/>", has_usb ? "qemu-xhci" : "none");
	put(xml, "<memballoon model='none'/>");
}

char *kf_domain_xml(const kf_domain *domain)
{
	const kf_arch *arch = kf_arch_named(kf_json_string(domain->machine, "Arch"));
	GString *xml = g_string_new(NULL);

	put(xml, "<domain type='%s' xmlns:qemu='" QEMU_SCHEMA "'>",
	    kf_json_bool(domain->machine, "Kvm") ? "kvm" : "qemu");
	put_system(xml, domain, arch);
	put(xml, "<devices>");
	put_ports(xml, domain, arch);
	if (domain->disk)
		put_disk(xml, domain, arch);
	put_shares(xml, json_object_get(domain->machine, "Shares"), arch);
	put_devices(xml, json_object_get(domain->machine, "Devices"));
	put(xml, "</devices>" QUICK_CPU_CHECK "</domain>");
	return g_string_free(xml, FALSE);
}

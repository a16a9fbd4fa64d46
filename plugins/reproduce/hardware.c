/* A driver says which devices it serves in a table for their bus. */
#include "lib/crash/pattern.h"
#include "lib/tree/files.h"
#include "lib/tree/path.h"
#include "reproduce.h"

/* A program can play a USB, HID or serial device, so those buses are not here. */
static const char device_table[] =
	"(?m)^MODULE_DEVICE_TABLE\\((pci|of|platform|i2c|spi|sdio|pcmcia|amba|ccw|vio|ieee1394),";
static const char other_table[] = "(?m)^MODULE_DEVICE_TABLE\\((?:usb|virtio|hid|serio),";

/* Drivers of what a VM has, or can be given. */
static const char emulated[] =
	"virtio|^drivers/(?:usb/host/xhci|watchdog/i6300esb|tty/serial/(?:8250/|amba-pl011)|"
	"rtc/rtc-(?:cmos|pl031)|ata/(?:ahci|ata_piix)\\.c|pci/|acpi/)|^sound/(?:pci/)?hda/";

static char *bus_in(kflow_call *call, const char *path)
{
	const kflow_bytes *source = kflow_read(call, KFLOW_CURRENT, path);

	if (!source || kf_pattern_match(other_table, source->data, NULL))
		return NULL;
	return kf_pattern_extract(device_table, source->data);
}

/* Whether FOLDER's Makefile builds one module alone, so that all its files are one driver. */
static bool is_one_driver(kflow_call *call, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "Makefile", NULL);
	const kflow_bytes *makefile = kflow_read(call, KFLOW_CURRENT, path);
	static const char target[] = "(?m)^obj-\\S+\\s*[:+]?=[ \\t]*\\S+\\.o\\b(.*)";
	kf_groups first;

	return makefile && kf_pattern_match(target, makefile->data, &first) &&
	       !kf_pattern_search("\\S", first.start[1], first.length[1], NULL) &&
	       !kf_pattern_match(target, first.start[1], NULL);
}

typedef struct {
	kflow_call *call;
	char *bus;
} hunt;

static kflow_walk_step visit_sibling(const kflow_entry *entry, void *data)
{
	hunt *self = data;

	if (entry->mode == KFLOW_MODE_FOLDER)
		return KFLOW_WALK_SKIP;
	if (g_str_has_suffix(entry->path, ".c"))
		self->bus = bus_in(self->call, entry->path);
	return self->bus ? KFLOW_WALK_STOP : KFLOW_WALK_ON;
}

char *find_hardware(kflow_call *call, const char *path)
{
	if (!kf_pattern_match("^(?:drivers|sound)/", path, NULL) ||
	    kf_pattern_match(emulated, path, NULL))
		return NULL;

	g_autofree char *folder = kf_path_folder(path);
	hunt self = { call, bus_in(call, path) };

	if (!self.bus && is_one_driver(call, folder))
		kflow_walk(call, KFLOW_CURRENT, folder, visit_sibling, &self);

	g_autofree char *bus = self.bus;
	return bus ? g_strdup_printf("the device that %s drives, on the bus \"%s\"", path, bus)
		   : NULL;
}

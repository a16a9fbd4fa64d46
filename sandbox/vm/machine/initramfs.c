#include "sandbox/vm/machine/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/files.h"
#include "base/util.h"
#include "sandbox/guest/protocol.h"
#include "sandbox/vm/hardware.h"
#include "sandbox/vm/machine/modules.h"

typedef struct archive writer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(writer, archive_write_free)

static bool fail_to_write(writer *cpio, GError **error)
{
	errno = archive_errno(cpio);
	return kf_fail_errno(error, "cannot write the initramfs");
}

static bool add(writer *cpio, const char *path, mode_t type, GBytes *content, GError **error)
{
	struct archive_entry *entry = archive_entry_new();
	size_t size = 0;
	const void *data = content ? g_bytes_get_data(content, &size) : NULL;

	archive_entry_set_pathname(entry, path + 1);
	archive_entry_set_mode(entry, type | 0755);
	archive_entry_set_nlink(entry, 1);
	archive_entry_set_size(entry, size);
	if (type == S_IFCHR)
		archive_entry_set_rdev(entry, makedev(5, 1)); /* the console is the only one */

	bool written = archive_write_header(cpio, entry) == ARCHIVE_OK &&
		       (!size || archive_write_data(cpio, data, size) == (la_ssize_t)size);
	archive_entry_free(entry);
	return written || fail_to_write(cpio, error);
}

static bool add_system(writer *cpio, const json_t *machine, GError **error)
{
	static const char *const folders[] = { "/dev", "/kflow", KF_GUEST_MODULES, KF_GUEST_STORE };
	g_autofree char *path =
		kf_arch_guest(kf_arch_named(kf_json_string(machine, "Arch")), error);
	g_autoptr(GBytes) program = path ? kf_file_read(path, KF_VM_FILES_LIMIT, error) : NULL;
	bool has_image = kf_json_string(machine, "Image");

	if (!program)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
		if (!add(cpio, folders[i], S_IFDIR, NULL, error))
			return false;
	return add(cpio, "/dev/console", S_IFCHR, NULL, error) &&
	       add(cpio, KF_GUEST_INIT, S_IFREG, program, error) &&
	       (!has_image || add(cpio, KF_GUEST_USE_IMAGE, S_IFREG, NULL, error)) &&
	       (!has_image || !kf_json_bool(machine, "ImageInit") ||
		add(cpio, KF_GUEST_USE_INIT, S_IFREG, NULL, error));
}

static bool add_modules(writer *cpio, const json_t *machine, GError **error)
{
	g_autoptr(GPtrArray) modules = kf_modules_in_order(json_object_get(machine, "Modules"),
							   json_object_get(machine, "Load"), error);

	for (unsigned i = 0; modules && i < modules->len; i++) {
		g_autofree char *path = g_strdup_printf(KF_GUEST_MODULES "/%u", i);

		if (!add(cpio, path, S_IFREG, modules->pdata[i], error))
			return false;
	}
	return modules;
}

GBytes *kf_machine_file_content(const json_t *file, GError **error)
{
	const char *text = kf_json_string(file, "Text");

	return text ? g_bytes_new(text, strlen(text))
		    : kf_file_read(kf_json_string(file, "Path"), KF_VM_FILES_LIMIT, error);
}

static bool add_files(writer *cpio, const json_t *machine, GError **error)
{
	kf_json_each(file, json_object_get(machine, "Files")) {
		g_autofree char *path =
			g_build_filename(KF_GUEST_STORE, kf_json_string(file, "Id"), NULL);
		g_autoptr(GBytes) content = kf_machine_file_content(file, error);

		if (!content || !add(cpio, path, S_IFREG, content, error))
			return false;
	}
	return true;
}

bool kf_initramfs_write(const json_t *machine, const char *path, GError **error)
{
	g_autoptr(writer) cpio = archive_write_new();

	archive_write_set_format_cpio_newc(cpio);
	if (archive_write_open_filename(cpio, path) != ARCHIVE_OK)
		return fail_to_write(cpio, error);
	if (!add_system(cpio, machine, error) || !add_modules(cpio, machine, error) ||
	    !add_files(cpio, machine, error))
		return false;
	return archive_write_close(cpio) == ARCHIVE_OK || fail_to_write(cpio, error);
}

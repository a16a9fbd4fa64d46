#include "sandbox/vm/machine/disk.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "sandbox/vm/hardware.h"

/* From QEMU's docs/interop/qcow2.txt. */
#define QCOW_MAGIC "QFI\xfb"
#define QCOW_VERSION_AT 4
#define QCOW_BACKING_FILE_AT 8
#define QCOW_SIZE_AT 24
#define QCOW_FEATURES_AT 72
#define QCOW_EXTERNAL_DATA (1 << 2)

static guint64 big_endian(const guint8 *bytes, size_t size)
{
	guint64 value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

static bool is_foreign_format(const guint8 *header)
{
	static const char *const magics[] = { "KDMV", "vhdxfile", "conectix", "<<< ", "QED" };

	for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
		if (!memcmp(header, magics[i], strlen(magics[i])))
			return true;
	return false;
}

bool kf_disk_identify(const guint8 header[KF_DISK_HEADER_SIZE], guint64 file_size, kf_disk *disk,
		      GError **error)
{
	static const char advice[] = "`qemu-img convert -O raw` makes one that kflow takes";

	*disk = (kf_disk){ "raw", file_size };
	if (is_foreign_format(header))
		return kf_fail(error, KF_ERROR_MISTAKE, "it is neither raw nor qcow2; %s", advice);
	if (memcmp(header, QCOW_MAGIC, 4))
		return true;

	*disk = (kf_disk){ "qcow2", big_endian(header + QCOW_SIZE_AT, 8) };
	if (big_endian(header + QCOW_BACKING_FILE_AT, 8) ||
	    (big_endian(header + QCOW_VERSION_AT, 4) >= 3 &&
	     big_endian(header + QCOW_FEATURES_AT, 8) & QCOW_EXTERNAL_DATA))
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "it names a backing or data file; if you trust it, %s", advice);
	return true;
}

bool kf_disk_inspect(const char *path, kf_disk *disk, GError **error)
{
	kf_autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	guint8 header[KF_DISK_HEADER_SIZE];
	struct stat info;

	if (fd < 0 || fstat(fd, &info) < 0)
		return kf_fail_errno(error, "cannot open it");
	if (read(fd, header, sizeof(header)) != sizeof(header))
		return kf_fail(error, KF_ERROR_MISTAKE, "it is too short to be a disk");
	return kf_disk_identify(header, info.st_size, disk, error);
}

static bool run_tool(const char *const *argv, const char *package, GError **error)
{
	g_autofree char *complaint = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
			  &complaint, &status, NULL))
		return kf_fail(error, KF_ERROR_FAILED, "cannot run %s: install %s", argv[0],
			       package);
	return !status ||
	       kf_fail(error, KF_ERROR_FAILED, "%s failed: %s", argv[0], g_strstrip(complaint));
}

bool kf_disk_create_overlay(const char *path, guint64 size, GError **error)
{
	g_autofree char *bytes = g_strdup_printf("%" G_GUINT64_FORMAT, size);
	const char *argv[] = { "qemu-img", "create", "-f", "qcow2", path, bytes, NULL };

	return run_tool(argv, "qemu-utils", error);
}

bool kf_disk_create_scratch(const char *path, GError **error)
{
	g_autofree char *size = g_strdup_printf("%dG", KF_SCRATCH_DISK_GIB);
	/* It lives for one command: no journal, no checksums and no tables written ahead. */
	const char *argv[] = {
		"mkfs.ext4", "-qF",
		"-m",        "0",
		"-i",        "65536",
		"-O",        "^has_journal,^metadata_csum,^resize_inode,uninit_bg,sparse_super2",
		"-E",        "lazy_itable_init=1,nodiscard",
		path,        size,
		NULL,
	};

	return run_tool(argv, "e2fsprogs", error);
}

/* The disks of a VM. A user's image is only ever the read-only base of an overlay. */
#pragma once

#include "base/error.h"

#define KF_DISK_HEADER_SIZE 104

typedef struct {
	const char *format; /* "raw" or "qcow2" */
	guint64 size;       /* as the guest sees it */
} kf_disk;

/* Refuses an image that names other files, which QEMU would open and show to the guest. */
bool kf_disk_identify(const guint8 header[KF_DISK_HEADER_SIZE], guint64 file_size, kf_disk *disk,
		      GError **error);
bool kf_disk_inspect(const char *path, kf_disk *disk, GError **error);

/* An empty qcow2 file. The domain's XML says what lies under it. */
bool kf_disk_create_overlay(const char *path, guint64 size, GError **error);
/* A sparse raw file with an empty ext4 on it. */
bool kf_disk_create_scratch(const char *path, GError **error);

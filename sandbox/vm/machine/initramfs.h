#pragma once

#include "base/json.h"

/* Writes the guest program, the modules and the files of MACHINE to PATH. */
bool kf_initramfs_write(const json_t *machine, const char *path, GError **error);
/* The content of an element of "Files". */
GBytes *kf_machine_file_content(const json_t *file, GError **error);

/* One ELF file: a vmlinux or a module. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

typedef struct kf_image kf_image;

typedef struct {
	const char *function; /* NULL for the outermost, which the report names itself */
	char *file;
	int line;
} kf_place;

/* PARENT, unless NULL, is the vmlinux, which knows the root of the source. */
kf_image *kf_image_open(const char *path, const kf_image *parent, GError **error);
void kf_image_free(kf_image *image);

/* The start of each function that kallsyms could have printed as NAME with that SIZE. */
GArray *kf_image_find(const kf_image *image, const char *name, Dwarf_Addr size);

/* The kf_places of an address, innermost first. Empty if there is no debug info for it. */
GArray *kf_image_locate(const kf_image *image, Dwarf_Addr address);

/* Adds files and lines to the frames of a kernel's report, from its DWARF. Link kf_symbols. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct kf_symbols kf_symbols;

/* A vmlinux without debug info opens too, and changes no text. */
kf_symbols *kf_symbols_open(const char *vmlinux, GError **error);
void kf_symbols_free(kf_symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_symbols, kf_symbols_free)

/* PATH is a .ko file of that kernel. It is opened when a frame first names the module. */
void kf_symbols_add_module(kf_symbols *symbols, const char *path);

/*
 * TEXT with each "func+0x12/0x40" made "func+0x12/0x40 path/file.c:123", and above it a line
 * "name path/file.c:45 [inline]" for each function that is inlined there. Paths are relative to
 * the root of the source. A frame that is unknown, ambiguous or already done stays as it is.
 */
char *kf_symbols_rewrite(kf_symbols *symbols, const char *text);

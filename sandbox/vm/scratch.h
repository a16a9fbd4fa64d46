/* Folders that last as long as a process. It holds a lock, so others can tell when it has died. */
#pragma once

#include "base/error.h"

typedef struct {
	char *path;
	int lock;
} kf_scratch;

/* A new folder in PARENT. Removes those there that were abandoned. */
kf_scratch *kf_scratch_new(const char *parent, GError **error);
/* Removes it. */
void kf_scratch_free(kf_scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_scratch, kf_scratch_free)

/* A new folder inside it, which the caller removes. */
char *kf_scratch_add_folder(const kf_scratch *scratch, GError **error);

void kf_scratch_remove(const char *path);
void kf_scratch_remove_if_abandoned(const char *path);

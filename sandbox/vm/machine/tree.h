/* Writes what a build left in a VM into a host folder. No name from the guest can lead outside. */
#pragma once

#include "sandbox/vm/machine/guest.h"

typedef struct kf_tree_writer kf_tree_writer;

kf_tree_writer *kf_tree_writer_new(const char *folder, GError **error);
void kf_tree_writer_free(kf_tree_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_tree_writer, kf_tree_writer_free)

bool kf_tree_writer_take(kf_tree_writer *writer, const kf_guest_message *message, GError **error);
bool kf_tree_writer_is_done(const kf_tree_writer *writer);

/* Copies the guest's folder FROM into the empty host folder TO. */
bool kf_guest_fetch_tree(kf_guest *guest, const char *from, const char *to, GError **error);

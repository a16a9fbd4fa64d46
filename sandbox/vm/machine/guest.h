/* The host's end of a VM's ports: the console, and the way to the guest program. */
#pragma once

#include "sandbox/vm/hardware.h"
#include "sandbox/vm/machine/console.h"
#include "sandbox/vm/machine/decoder.h"

typedef struct kf_guest kf_guest;

char *kf_port_path(const char *folder, kf_port port);

/* Makes the ports in FOLDER, which QEMU opens as it starts. Writing to them can raise SIGPIPE. */
kf_guest *kf_guest_listen(const char *folder, GError **error);
/*
 * Returns QEMU's process id as soon as it connects, which is 0 if it runs outside our namespace.
 * Returns -1 if it had not connected by kf_guest_stop_listening().
 */
pid_t kf_guest_accept(kf_guest *guest);
void kf_guest_stop_listening(kf_guest *guest);
void kf_guest_free(kf_guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_guest, kf_guest_free)

/* The port on which the guest program speaks. A guest that boots chooses it, with KF_READY. */
kf_port kf_guest_port(const kf_guest *guest);
void kf_guest_set_port(kf_guest *guest, kf_port port);

/* Queues a message. It leaves during kf_guest_wait(). */
void kf_guest_send(kf_guest *guest, enum kf_frame_type type, const void *payload, size_t size);

/*
 * Returns the next message; or NULL once something else has happened, such as the deadline or
 * text for CONSOLE.
 */
kf_guest_message *kf_guest_wait(kf_guest *guest, kf_console *console, gint64 deadline);
/* Whether QEMU has ended and all that it sent has been taken. */
bool kf_guest_is_gone(const kf_guest *guest);

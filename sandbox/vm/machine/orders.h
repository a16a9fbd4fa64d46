#pragma once

#include "sandbox/vm/machine/guest.h"

/* Queues all that it takes to start the command of JOB: the time, its Setup, its Files, itself. */
bool kf_orders_send(kf_guest *guest, const json_t *job, guint64 output_head, GError **error);

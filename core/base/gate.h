/* A limit on what tasks may hold at once, such as builds or memory. They enter as they came. */
#pragma once

#include "base/task.h"

/* Set the capacity, and leave the rest zero. A capacity of 0 is no limit. */
typedef struct {
	guint64 capacity;
	guint64 taken;
	GQueue line;
	kf_waiters onlookers;
} kf_gate;

/* Waits until WEIGHT is free. What exceeds the whole capacity goes in alone. */
bool kf_gate_enter(kf_gate *gate, guint64 weight, GError **error);
/* Goes in at once, even if that is too much. */
void kf_gate_barge(kf_gate *gate, guint64 weight);
void kf_gate_leave(kf_gate *gate, guint64 weight);
bool kf_gate_would_block(const kf_gate *gate, guint64 weight);

/* Waits while as many tasks stand in line as the gate has capacity. */
bool kf_gate_await_short_line(kf_gate *gate, GError **error);

/* A weight of 1, which is given back as it goes out of scope. */
typedef kf_gate kf_turn;
kf_turn *kf_turn_take(kf_gate *gate, GError **error);
/* Goes ahead of those with a higher RANK. The other functions use 0. */
kf_turn *kf_turn_take_ranked(kf_gate *gate, gint64 rank, GError **error);
void kf_turn_end(kf_turn *turn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_turn, kf_turn_end)

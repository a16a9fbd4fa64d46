#include "base/gate.h"

static bool has_room(const kf_gate *gate, guint64 weight)
{
	return !gate->capacity || !gate->taken || gate->taken + weight <= gate->capacity;
}

bool kf_gate_would_block(const kf_gate *gate, guint64 weight)
{
	return gate->line.head || !has_room(gate, weight);
}

struct place {
	GList link;
	kf_task *task;
	gint64 rank;
};

static struct place *place_at(const GList *link)
{
	return link->data;
}

static void wake_first(kf_gate *gate)
{
	if (gate->line.head)
		kf_task_wake(place_at(gate->line.head)->task);
}

static void line_up(kf_gate *gate, struct place *place)
{
	GList *ahead = gate->line.tail;

	while (ahead && place_at(ahead)->rank > place->rank)
		ahead = ahead->prev;
	place->link.data = place;
	g_queue_insert_after_link(&gate->line, ahead, &place->link);
}

static bool enter(kf_gate *gate, guint64 weight, gint64 rank, GError **error)
{
	struct place place = { .task = kf_task_self(), .rank = rank };
	bool ok = kf_task_check(error);

	line_up(gate, &place);
	while (ok && (gate->line.head != &place.link || !has_room(gate, weight)))
		ok = kf_task_wait(KF_NEVER, error);
	g_queue_unlink(&gate->line, &place.link);
	if (ok)
		gate->taken += weight;
	wake_first(gate);
	kf_waiters_wake(&gate->onlookers);
	return ok;
}

bool kf_gate_enter(kf_gate *gate, guint64 weight, GError **error)
{
	return enter(gate, weight, 0, error);
}

void kf_gate_barge(kf_gate *gate, guint64 weight)
{
	gate->taken += weight;
}

void kf_gate_leave(kf_gate *gate, guint64 weight)
{
	gate->taken -= weight;
	wake_first(gate);
}

bool kf_gate_await_short_line(kf_gate *gate, GError **error)
{
	while (gate->capacity && gate->line.length >= gate->capacity)
		if (!kf_waiters_wait(&gate->onlookers, KF_NEVER, error))
			return false;
	return true;
}

kf_turn *kf_turn_take(kf_gate *gate, GError **error)
{
	return kf_turn_take_ranked(gate, 0, error);
}

kf_turn *kf_turn_take_ranked(kf_gate *gate, gint64 rank, GError **error)
{
	return enter(gate, 1, rank, error) ? gate : NULL;
}

void kf_turn_end(kf_turn *turn)
{
	kf_gate_leave(turn, 1);
}

#include "base/gate.h"

struct crowd {
	kf_gate gate;
	const guint64 *weights;
	const gint64 *ranks;
	guint64 most;
	GString *order;
};

static bool pass_with_weight(size_t index, void *data, GError **error)
{
	struct crowd *crowd = data;

	if (!kf_gate_enter(&crowd->gate, crowd->weights[index], error))
		return false;
	g_string_append_printf(crowd->order, "%zu:%" G_GUINT64_FORMAT " ", index,
			       crowd->gate.taken);

	bool slept = kf_task_yield(error);
	kf_gate_leave(&crowd->gate, crowd->weights[index]);
	return slept;
}

static void test_small_ones_do_not_overtake(void)
{
	g_autoptr(GString) order = g_string_new(NULL);
	struct crowd crowd = { .gate.capacity = 10,
			       .weights = (guint64[]){ 6, 25, 1, 9, 1 },
			       .order = order };

	g_assert_true(kf_task_map(5, 5, pass_with_weight, &crowd, NULL));
	g_assert_true(g_str_has_prefix(order->str, "0:6 1:25 2:1 3:"));
	g_assert_cmpuint(crowd.gate.taken, ==, 0);
}

static bool pass_with_rank(size_t index, void *data, GError **error)
{
	struct crowd *crowd = data;
	g_autoptr(kf_turn) turn = kf_turn_take_ranked(&crowd->gate, crowd->ranks[index], error);

	g_string_append_printf(crowd->order, "%zu", index);
	crowd->most = MAX(crowd->most, crowd->gate.taken);
	return turn && kf_task_yield(error);
}

static void test_lower_ranks_go_first(void)
{
	g_autoptr(GString) order = g_string_new(NULL);
	struct crowd crowd = { .gate.capacity = 1,
			       .ranks = (gint64[]){ 9, 5, 7, 5, 1 },
			       .order = order };

	g_assert_true(kf_task_map(5, 5, pass_with_rank, &crowd, NULL));
	g_assert_cmpstr(order->str, ==, "04132");
	g_assert_cmpuint(crowd.most, ==, 1);
}

static bool enter_once(void *gate, GError **error)
{
	return kf_gate_enter(gate, 1, error);
}

static void test_who_gives_up_leaves_the_line(void)
{
	kf_gate gate = { .capacity = 1 };

	g_assert_true(kf_gate_enter(&gate, 1, NULL));
	g_assert_false(kf_task_within(0.001, enter_once, &gate, NULL));
	kf_gate_leave(&gate, 1);
	g_assert_false(kf_gate_would_block(&gate, 1));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/gate/small-ones-do-not-overtake", test_small_ones_do_not_overtake);
	g_test_add_func("/gate/lower-ranks-go-first", test_lower_ranks_go_first);
	g_test_add_func("/gate/who-gives-up-leaves-the-line", test_who_gives_up_leaves_the_line);
	return g_test_run();
}

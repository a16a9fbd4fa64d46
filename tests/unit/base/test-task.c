#include <sys/socket.h>

#include "base/channel.h"
#include "base/util.h"

struct tally {
	unsigned running, most, ended, cancelled;
	size_t failing;
};

static bool count_and_sleep(size_t index, void *data, GError **error)
{
	struct tally *tally = data;

	if (index == tally->failing)
		return kf_fail(error, KF_ERROR_MISTAKE, "number %zu", index);
	tally->running++;
	tally->most = MAX(tally->most, tally->running);

	bool slept = kf_sleep(tally->failing == G_MAXSIZE ? 0.001 : 1000, error);
	tally->running--;
	tally->ended += slept;
	tally->cancelled += !slept;
	return slept;
}

static void test_map_keeps_its_limit(void)
{
	struct tally tally = { .failing = G_MAXSIZE };

	g_assert_true(kf_task_map(500, 100, count_and_sleep, &tally, NULL));
	g_assert_cmpuint(tally.ended, ==, 500);
	g_assert_cmpuint(tally.most, ==, 100);
}

static void test_first_failure_cancels_the_rest(void)
{
	struct tally tally = { .failing = 3 };
	g_autoptr(GError) error = NULL;

	g_assert_false(kf_task_map(50, 4, count_and_sleep, &tally, &error));
	g_assert_cmpstr(error->message, ==, "number 3");
	g_assert_cmpuint(tally.cancelled, ==, 3);
	g_assert_true(kf_task_check(NULL));
}

static bool sleep_in_children(void *tally, GError **error)
{
	return kf_task_map(3, 3, count_and_sleep, tally, error);
}

static void test_a_time_out_reaches_grandchildren(void)
{
	struct tally tally = { .failing = 99 };
	g_autoptr(GError) error = NULL;

	g_assert_false(kf_task_within(0.01, sleep_in_children, &tally, &error));
	g_assert_error(error, KF_ERROR, KF_ERROR_TIMEOUT);
	g_assert_cmpuint(tally.cancelled, ==, 3);
}

static bool send_or_receive(size_t side, void *data, GError **error)
{
	const int *ends = data;
	g_autoptr(json_t) json = json_pack("{s:s}", "key", "value");
	g_autoptr(GBytes) large = g_bytes_new_take(g_strnfill(3 << 20, 'x'), 3 << 20);
	g_auto(kf_message) message = { 0 };

	if (side == 0)
		return kf_channel_send(ends[0], json, large, KF_NEVER, error);
	g_assert_true(kf_channel_receive(ends[1], &message, KF_NEVER, error));
	g_assert_true(json_equal(message.json, json) && g_bytes_equal(message.bytes, large));
	return true;
}

static void test_channel(void)
{
	g_auto(kf_message) message = { 0 };
	g_autoptr(GError) error = NULL;
	int ends[2];

	g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), ==, 0);
	g_assert_true(kf_task_map(2, 2, send_or_receive, ends, NULL));

	g_assert_false(kf_channel_receive(ends[1], &message, kf_deadline_in(0.001), &error));
	g_assert_error(error, KF_ERROR, KF_ERROR_TIMEOUT);
	g_clear_error(&error);

	g_assert_cmpint(write(ends[0], "no header", 9), ==, 9);
	g_assert_false(kf_channel_receive(ends[1], &message, KF_NEVER, &error));
	g_assert_error(error, KF_ERROR, KF_ERROR_CRASHED);
	kf_close(&ends[0]);
	kf_close(&ends[1]);
}

static bool send_or_receive_many(size_t side, void *data, GError **error)
{
	const int *ends = data;
	g_autoptr(json_t) list = json_array();
	g_auto(kf_message) message = { 0 };

	if (side == 1)
		return kf_channel_receive(ends[1], &message, KF_NEVER, error);
	while (json_array_size(list) <= KF_MESSAGE_VALUE_LIMIT)
		json_array_append_new(list, json_null());
	return kf_channel_send(ends[0], list, NULL, KF_NEVER, error);
}

static void test_channel_bounds_values(void)
{
	g_autoptr(GError) error = NULL;
	int ends[2];

	g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), ==, 0);
	g_assert_false(kf_task_map(2, 2, send_or_receive_many, ends, &error));
	g_assert_true(g_str_has_suffix(error->message, "values"));
	kf_close(&ends[0]);
	kf_close(&ends[1]);
}

static bool count_call(G_GNUC_UNUSED size_t index, void *calls, G_GNUC_UNUSED GError **error)
{
	++*(size_t *)calls;
	return true;
}

static bool map_again(G_GNUC_UNUSED size_t index, void *calls, GError **error)
{
	return kf_task_map(200, 200, count_call, calls, error);
}

static void test_nested_maps_do_not_run_out_of_stacks(void)
{
	size_t calls = 0;

	g_assert_true(kf_task_map(200, 200, map_again, &calls, NULL));
	g_assert_cmpuint(calls, ==, 200 * 200);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/task/map-keeps-its-limit", test_map_keeps_its_limit);
	g_test_add_func("/task/first-failure-cancels", test_first_failure_cancels_the_rest);
	g_test_add_func("/task/nested-maps", test_nested_maps_do_not_run_out_of_stacks);
	g_test_add_func("/task/time-out", test_a_time_out_reaches_grandchildren);
	g_test_add_func("/task/channel", test_channel);
	g_test_add_func("/task/channel-bounds-values", test_channel_bounds_values);
	return g_test_run();
}

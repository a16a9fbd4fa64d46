#include "model/sse.h"

static void collect(void *events, const GString *data)
{
	g_string_append_printf(events, "[%s]", data->str);
}

static const char *pick(GRand *random, const char *const *choices, int count)
{
	return choices[g_rand_int_range(random, 0, count)];
}

/* Writes events with all that may stand between them, and what a reader is to make of them. */
static void invent(GRand *random, GString *stream, GString *events)
{
	static const char *const ends[] = { "\n", "\r\n", "\r" };
	static const char *const noise[] = { ": ping", "event: x", "id: 7", "retry: 10" };
	static const char *const texts[] = { "{}", "a: b", "data: c", "\xc3\xa9 " };
	const char *end = pick(random, ends, 3);

	g_string_append(stream, g_rand_boolean(random) ? "\xef\xbb\xbf" : "");
	for (int count = g_rand_int_range(random, 0, 6); count > 0; count--) {
		const char *first = pick(random, texts, 4), *second = pick(random, texts, 4);

		g_string_append_printf(stream, "%s%s", pick(random, noise, 4), end);
		g_string_append_printf(stream, "data: %s%sdata:%s", first, end, second);
		if (count > 1 || g_rand_boolean(random))
			g_string_append_printf(stream, "%s%s", end, end);
		g_string_append_printf(events, "[%s\n%s]", first, second);
	}
}

static void test_any_cutting_gives_the_same_events(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		g_autoptr(GString) stream = g_string_new(NULL);
		g_autoptr(GString) expected = g_string_new(NULL);
		g_autoptr(GString) events = g_string_new(NULL);
		kf_sse sse;

		invent(random, stream, expected);
		kf_sse_init(&sse, collect, events);
		for (size_t at = 0, size; at < stream->len; at += size) {
			size = g_rand_int_range(random, 1, 12);
			kf_sse_feed(&sse, stream->str + at, MIN(size, stream->len - at));
		}
		kf_sse_end(&sse);
		g_assert_cmpstr(events->str, ==, expected->str);
		g_assert_cmpstr(sse.other->str, ==, "");
		kf_sse_clear(&sse);
	}
}

static void test_other_text_is_kept(void)
{
	static const char stream[] = "data: 1\n\n{\n  \"data\": 2\n}\n";
	g_autoptr(GString) events = g_string_new(NULL);
	kf_sse sse;

	kf_sse_init(&sse, collect, events);
	kf_sse_feed(&sse, stream, sizeof(stream) - 1);
	g_assert_cmpstr(events->str, ==, "[1]");
	g_assert_cmpstr(sse.other->str, ==, "{\n  \"data\": 2\n}");
	kf_sse_clear(&sse);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/sse/cutting", test_any_cutting_gives_the_same_events);
	g_test_add_func("/sse/other", test_other_text_is_kept);
	return g_test_run();
}

/* Errors as the services word them. */
#include "model/failure.h"

#define MESSAGE(TEXT) "{\"error\":{\"message\":\"" TEXT "\"}}"

static const struct {
	long status;
	const char *body;
	kf_error_code code;
	kf_retry_kind kind;
	double delay;
} cases[] = {
	{ 429, MESSAGE("Please retry in 7.25s."), KF_ERROR_PAUSED, KF_RETRY_PASSING, 7.25 },
	{ 429, MESSAGE("Please retry in 250.0ms."), KF_ERROR_PAUSED, KF_RETRY_PASSING, 0.25 },
	{ 429, "[{\"error\":{\"details\":[{\"retryDelay\": \"7s\"}]}}]", KF_ERROR_PAUSED,
	  KF_RETRY_PASSING, 7 },
	{ 429, MESSAGE("check your plan and billing details; limit: 05"), KF_ERROR_PAUSED,
	  KF_RETRY_PASSING, 0 },
	{ 429, MESSAGE("requests, limit: 0. Please retry in 3s."), KF_ERROR_PAUSED, KF_RETRY_NEVER,
	  0 },
	{ 429, MESSAGE("generate_requests_per_model_per_day"), KF_ERROR_PAUSED, KF_RETRY_NEVER, 0 },
	{ 400, MESSAGE("Your credit balance is too low"), KF_ERROR_PAUSED, KF_RETRY_NEVER, 0 },
	{ 400, MESSAGE("input length and max_tokens exceed context limit"), KF_ERROR_OVERFLOW,
	  KF_RETRY_NEVER, 0 },
	{ 400, "{\"object\":\"error\",\"message\":\"maximum context length is 4096\"}",
	  KF_ERROR_OVERFLOW, KF_RETRY_NEVER, 0 },
	{ 400, "{\"error\":\"input is longer than the context length\"}", KF_ERROR_OVERFLOW,
	  KF_RETRY_NEVER, 0 },
	{ 0, "{\"type\":\"error\",\"code\":\"context_length_exceeded\"}", KF_ERROR_OVERFLOW,
	  KF_RETRY_NEVER, 0 },
	{ 0, "{\"error\":{\"type\":\"invalid_request_error\"}}", KF_ERROR_FAILED, KF_RETRY_NEVER,
	  0 },
	{ 0, "{\"error\":{\"type\":\"overloaded_error\"}}", KF_ERROR_FAILED, KF_RETRY_PASSING, 0 },
	{ 408, "", KF_ERROR_FAILED, KF_RETRY_PASSING, 0 },
	{ 499, "\xff", KF_ERROR_FAILED, KF_RETRY_PASSING, 0 },
	{ 501, MESSAGE("Start it with --embeddings"), KF_ERROR_FAILED, KF_RETRY_NEVER, 0 },
};

static void test_reading(void)
{
	g_autoptr(kf_model) model = kf_model_new("gemini:m@http://127.0.0.1:1", NULL, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;
		kf_retry retry;

		g_test_message("%s", cases[i].body);
		kf_failure_read(model, cases[i].status, NULL, cases[i].body, &retry, &error);
		g_assert_cmpint(error->code, ==, cases[i].code);
		g_assert_cmpint(retry.kind, ==, cases[i].kind);
		g_assert_cmpfloat(retry.delay, ==, cases[i].delay);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/failure/reading", test_reading);
	return g_test_run();
}

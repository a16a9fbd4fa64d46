/* Specs and keys. Nothing here is ever asked, so no vendor's server is touched. */
#include "model/provider.h"

static void test_good_specs(void)
{
	static const struct {
		const char *spec, *name, *base_url;
	} cases[] = {
		{ "openai-chat:qwen@http://h:8080/v1", "qwen", "http://h:8080/v1" },
		{ " OpenAI-Chat:qwen3:8b@HTTP://h:1/\n", "qwen3:8b", "http://h:1/v1" },
		{ "openai-chat:@cf/meta/l@https://h/ai//", "@cf/meta/l", "https://h/ai" },
		{ "openai-chat:m@q4@http://[::1]:1/v1/chat/completions", "m@q4",
		  "http://[::1]:1/v1" },
		{ "openai:m@http://u:p%40@h", "m", "http://u:p%40@h/v1" },
		{ "anthropic:m@https://h/anthropic", "m", "https://h/anthropic/v1" },
		{ "anthropic:m@https://h/v1/messages", "m", "https://h/v1" },
		{ "gemini:m@http://h/v1/", "m", "http://h/v1" },
		{ "gemini:m@001", "m@001", "https://generativelanguage.googleapis.com/v1beta" },
	};

	g_setenv("GOOGLE_API_KEY", "k", true);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;
		g_autoptr(kf_model) model = kf_model_new(cases[i].spec, NULL, &error);

		g_assert_no_error(error);
		g_assert_cmpstr(kf_model_name(model), ==, cases[i].name);
		g_assert_cmpstr(model->base_url, ==, cases[i].base_url);
		g_assert_null(strstr(kf_model_spec(model), "u:p"));
	}
}

static void test_spec_to_store(void)
{
	g_autoptr(kf_model) model =
		kf_model_new("openai:m@http://u:p@h/v1?api-version=1", NULL, NULL);

	g_assert_cmpstr(kf_model_spec(model), ==, "openai:m@http://h/v1?api-version=1");
}

static void test_bad_specs(void)
{
	static const char *const cases[][2] = {
		{ "", "PROVIDER:MODEL" },
		{ "qwen@http://h", "PROVIDER:MODEL" },
		{ "gemeni:m", "did you mean 'gemini'" },
		{ "xyz:m", "openai-chat, openai, anthropic, gemini" },
		{ "openai:", "openai:MODEL" },
		{ "openai:@http://h", "openai:MODEL" },
		{ "openai:http://h/v1", "openai:MODEL" },
		{ "openai:m@file:///etc/passwd", "http[s]://" },
		{ "openai:m@", "must start with http" },
		{ "openai:m@localhost", "must start with http" },
		{ "openai:m@box:8080/v1", "must start with http" },
		{ "openai:m@llm.example.org", "must start with http" },
		{ "openai:m@http://", "malformed" },
		{ "openai:m@http://h:port", "malformed" },
		{ "openai:m", "set OPENAI_API_KEY" },
		{ "anthropic:m@https://API.anthropic.com", "set ANTHROPIC_API_KEY" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		g_assert_null(kf_model_new(cases[i][0], NULL, &error));
		g_assert_error(error, KF_ERROR, KF_ERROR_INPUT);
		if (!strstr(error->message, cases[i][1]))
			g_error("%s: %s", cases[i][0], error->message);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_unsetenv("OPENAI_API_KEY");
	g_unsetenv("GEMINI_API_KEY");
	g_setenv("ANTHROPIC_API_KEY", " ", true);
	g_test_add_func("/spec/good", test_good_specs);
	g_test_add_func("/spec/to-store", test_spec_to_store);
	g_test_add_func("/spec/bad", test_bad_specs);
	return g_test_run();
}

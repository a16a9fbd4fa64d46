/* The input is a report, a program and a patch that must fit a model's context, and its advice. */
#include "advice/text.h"
#include "crash-test/crash-test.h"
#include "fuzz.h"
#include "triage/shorten.h"

static void check_cut(char *cut, size_t limit)
{
	g_assert_cmpuint(strlen(cut), <=, limit);
	g_free(cut);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
	g_autoptr(json_t) args = json_pack("{s:s, s:s}", "CrashReport", text, "ReproC", text);
	g_autoptr(json_t) excerpts = excerpt_tool.run(NULL, args);
	size_t limit = 200 + size * 37 % 900;

	g_assert_true(excerpts);
	check_cut(advice_cut_report(text, limit), limit);
	check_cut(advice_cut_patch(text, limit), limit);
	g_free(advice_find_code(text));
	g_string_free(shorten_patch(text, strlen(text), limit), TRUE);
	return 0;
}

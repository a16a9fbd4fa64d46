/* The input is a mailed report, syzbot's mail, a bug's page and a link to a tree, all at once. */
#include "fuzz.h"
#include "report-triage/triage.h"
#include "syzbot/syzbot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *bytes = g_strndup((const char *)data, size);
	g_autofree char *text = g_utf8_make_valid(bytes ?: "", -1);
	g_auto(mentions) said = mentions_find(text);
	g_autoptr(json_t) listed =
		json_pack("[{s:s, s:s}]", "crash-report-link", "x=1", "kernel-source-git", text);
	g_autoptr(json_t) chosen = crash_choose(listed, text);
	g_autoptr(json_t) mailed = crash_of_mail(text);
	g_autofree char *fetch = crash_fetch_arguments(chosen);

	g_assert(mailed && said.files);
	g_assert(!strpbrk(fetch, "\n;&|$`'\"<>()") && *fetch != '-');
	return 0;
}

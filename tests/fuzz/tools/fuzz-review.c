/* The input is a series in an mbox, a crash report, and what checkpatch said. */
#include "fuzz.h"
#include "review/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) thread = kf_thread_new();

	kf_thread_read_text(thread, (kf_span){ (const char *)data, size });

	g_autoptr(kf_submission) series = kf_submission_of(kf_submission_in(thread));
	if (!series)
		return 0;

	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(json_t) findings = json_array();
	g_autoptr(json_t) notes = json_array();
	g_autoptr(json_t) args = json_pack("{s:[s], s:[s], s:[o]}", "Maintainers",
					   "A B <a@example.org>", "Lists", "netdev@vger.kernel.org",
					   "Checkpatch", kflow_text((const char *)data, size));

	if (size % 2)
		kf_crash_free(kf_crash_read((const char *)data, size, &facts));
	kf_submission_find_cover(series, thread);

	inspection in = { NULL, args, series, facts, findings, notes };
	check_tags(&in);
	check_tree(&in);
	check_changelog(&in);
	check_recipients(&in);
	check_style(&in);
	kf_json_each(finding, findings)
		g_assert_true(*kflow_string(finding, "Text", ""));
	return 0;
}

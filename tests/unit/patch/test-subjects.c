#include "lib/mbox/subject.h"

static void test_tags(void)
{
	/* The version, the position, then R(eply), P(atch), C (RFC) and B(ackport), and the title.
	 */
	static const char *const cases[][2] = {
		{ "[PATCH] a: b [c]", "1 0/0 P a: b [c]" },
		{ "[PATCH net-next v3 01/14] t", "3 1/14 P t" },
		{ "[PATCHv2] t", "2 0/0 P t" },
		{ "[PATCH-V2]t", "2 0/0 P t" },
		{ "[PATCH net,v2,2/3] t", "2 2/3 P t" },
		{ "[v17,0/2] t", "17 0/2 P t" },
		{ "[some-list] [RFC][PATCH 2/2 -v4] t", "4 2/2 PC t" },
		{ "[RFC/PATCH v2] t", "2 0/0 PC t" },
		{ "[PATCH v5.10] t", "1 0/0 PB t" },
		{ "[PATCH v2 5.4/5.10 1/2] t", "2 1/2 PB t" },
		{ "[PATCH AUTOSEL 4.14 08/19] t", "1 8/19 PB t" },
		{ "[PATCH for-6.9] t", "1 0/0 P t" },
		{ "[V9fs-developer] [PATCH v5.3-rc2] t", "1 0/0 P t" },
		{ "[PATCH mm-unstable v2] t", "2 0/0 P t" },
		{ "RE: [PATCH v2] t", "2 0/0 RP t" },
		{ "[list] Re[2]: [PATCH] t", "1 0/0 RP t" },
		{ "回复：t", "1 0/0 R t" },
		{ "Ynt: [PATCH] t", "1 0/0 RP t" },
		{ "Fwd: [PATCH] t", "1 0/0 P t" },
		{ "[PATCH] Re: t", "1 0/0 P t" },
		{ "[syzbot] [net?] KASAN: t", "1 0/0  KASAN: t" },
		{ "[", "1 0/0  [" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		kf_subject s = kf_subject_parse(cases[i][0]);
		g_autofree char *seen = g_strdup_printf(
			"%u %u/%u %s%s%s%s %.*s", s.version, s.part, s.parts, s.is_reply ? "R" : "",
			s.is_patch ? "P" : "", s.is_rfc ? "C" : "", s.is_backport ? "B" : "",
			(int)s.title.size, s.title.at);

		g_assert_cmpstr(seen, ==, cases[i][1]);
	}
}

/* Clang's UBSan also checks that nothing is added to the NULL. */
static void test_absent_number(void)
{
	kf_span absent = { 0 };
	unsigned number = 1;

	g_assert_false(kf_span_number(&absent, &number));
	g_assert_cmpuint(number, ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/patch/subjects/tags", test_tags);
	g_test_add_func("/patch/subjects/absent-number", test_absent_number);
	return g_test_run();
}

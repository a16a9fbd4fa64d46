/* What holds for any text that recall or the advisor is given. The fuzzer asks the same. */
#pragma once

#include <string.h>

#include "advice/text.h"
#include "recall/context.h"
#include "recall/terms.h"

static inline void check_terms(const char *text)
{
	g_autoptr(evidence) seen = evidence_read(text);
	g_autoptr(terms) set = terms_of(seen);
	g_autofree char *joined = terms_join(set);
	g_autofree char *summary = evidence_summary(seen);

	g_assert_cmpint(joined[strspn(joined, G_CSET_a_2_z G_CSET_DIGITS "_:/.+- ")], ==, '\0');
	g_assert_true(g_utf8_validate(summary, -1, NULL));
}

static inline void check_context(const char *text, unsigned limit)
{
	json_auto_t *results = json_pack("{s[{ssss}] s[{s[{ss}]}]}", "Similar", "Title", text,
					 "Diff", text, "Lessons", "Quotes", "Text", text);
	g_autofree char *context = context_write(results, text, limit);

	g_assert_cmpuint(context_tokens(context), <=, limit);
	g_assert_true(!*context || g_str_equal(strstr(context, "</"), "</memory>\n"));
	g_assert_null(strpbrk(context, "\r\033"));
}

static inline void check_advice(const char *text, unsigned limit)
{
	g_autofree char *report = advice_cut_report(text, limit);
	g_autofree char *patch = advice_cut_patch(text, limit);
	g_autofree char *code = advice_find_code(text);

	g_assert_cmpuint(strlen(report), <=, limit);
	g_assert_cmpuint(strlen(patch), <=, limit);
	g_assert_null(strstr(patch, "</patch>"));
	g_assert_true(code || !g_str_has_prefix(text, "```"));
}

static inline void check_text(const char *text, unsigned limit)
{
	check_terms(text);
	check_context(text, limit);
	check_advice(text, limit);
}

/* Words a title so that the same bug has the same one on every boot, build and architecture. */
#include <string.h>

#include "lib/crash/report.h"

#define LONGEST_TITLE 120

/* What differs from one crash to the next, in the order of replacing. */
static const struct {
	const char *pattern, *replacement;
} variables[] = {
	{ "\\+0x[0-9a-f]+/0x[0-9a-f]+", "" },
	{ "\\b(?:0x)?[0-9a-f]{8,}\\b", "ADDR" },
	{ "syz-executor\\.?\\d*|syzkaller\\d+|syz\\.\\d+\\.\\d+", "syz-executor" },
	{ "\\.[chS]\\K:\\d+", ":LINE" },
	{ "(?<![\\w])\\d+(?![\\w])", "NUM" },
	{ "\\s+", " " },
	{ " \\]$| $", "" },
};

/* One function under several names. The title has the plain one, and the others are aliases. */
static const struct {
	const char *pattern, *plain, *alias;
} synonyms[] = {
	{ "^__(?:x64|ia32|arm64|riscv|s390x?)_(?=(?:compat_)?sys_)", "", NULL },
	{ "^__(?:se|do)_(?:compat_)?sys_", "", "sys_" },
	{ "^(?:compat_)?(?:SyS|SYSC|sys)_|^C_SYSC_", "", NULL },
	{ "^smp_call_function_\\w+", "smp_call_function", NULL },
	{ "^_*synchronize_(?:sched|rcu)(?:_expedited|_bh)?$", "synchronize_rcu", NULL },
};

static char *without_variables(const kf_groups *groups, int number)
{
	char *text = groups->start[number] ? kf_pattern_group(groups, number) : g_strdup("");

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		g_autofree char *before = text;

		text = kf_pattern_replace(variables[i].pattern, before, variables[i].replacement);
	}
	return text;
}

static char *fill_in(const char *form, const kf_report *report, const char *function)
{
	g_autoptr(GString) title = g_string_new(NULL);

	for (const char *at = form; *at; at++) {
		if (*at != '$') {
			g_string_append_c(title, *at);
		} else if (*++at == 'F') {
			g_string_append(title, function);
		} else {
			int number = *at - '0';
			g_autofree char *group =
				number <= 3 ? without_variables(&report->opening, number)
					    : without_variables(&report->detail, number - 3);

			g_string_append(title, group);
		}
	}
	g_string_truncate(title, LONGEST_TITLE);
	for (char *c = title->str; *c; c++)
		if (!g_ascii_isprint(*c))
			*c = '?';
	return g_strdup(g_strstrip(title->str));
}

static void add_alias(kf_crash *crash, const char *form, const kf_report *report,
		      const char *function)
{
	g_autofree char *title = form ? fill_in(form, report, function) : NULL;

	if (title && !g_str_equal(title, crash->title) &&
	    !g_ptr_array_find_with_equal_func(crash->alt_titles, title, g_str_equal, NULL))
		g_ptr_array_add(crash->alt_titles, g_steal_pointer(&title));
}

static int compare_titles(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void kf_title_set(kf_crash *crash, const kf_report *report, const char *function)
{
	const kf_kind *kind = report->kind;
	const char *exact = function ? function : "corrupted";
	g_autofree char *plain = NULL;
	g_autofree char *alias = NULL;

	for (size_t i = 0; !plain && i < G_N_ELEMENTS(synonyms); i++) {
		const char *pattern = synonyms[i].pattern;

		if (!kf_pattern_match(pattern, exact, NULL))
			continue;
		plain = kf_pattern_replace(pattern, exact, synonyms[i].plain);
		if (synonyms[i].alias)
			alias = kf_pattern_replace(pattern, exact, synonyms[i].alias);
	}

	const char *names[] = { plain ? plain : exact, exact, alias };

	crash->function = g_strdup(function);
	crash->title = fill_in(kind->title, report, names[0]);
	crash->alt_titles = g_ptr_array_new_with_free_func(g_free);
	for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
		add_alias(crash, kind->title, report, names[i]);
		add_alias(crash, kind->alias, report, names[i]);
	}
	g_ptr_array_sort(crash->alt_titles, compare_titles);
}

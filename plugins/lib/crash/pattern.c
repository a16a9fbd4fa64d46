#include "lib/crash/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <glib.h>
#include <pcre2.h>
#include <string.h>

static GMutex lock;
static GHashTable *compiled;
static pcre2_match_data *found;

typedef enum {
	REGEX,
	NAME_LIST
} notation;

static char *regex_for_names(const char *names)
{
	static const char *const meaning[128] = {
		[' '] = "|", ['*'] = ".*", ['{'] = "(?:", [','] = "|", ['}'] = ")",
	};
	GString *regex = g_string_new("^_*+(?:");

	for (const char *c = names; *c; c++) {
		if (*c == '!') {
			int length = strcspn(c + 1, " ");

			g_string_append_printf(regex, "%.*s$(*COMMIT)(*FAIL)", length, c + 1);
			c += length;
		} else if (meaning[*c & 127]) {
			g_string_append(regex, meaning[*c & 127]);
		} else {
			g_string_append_c(regex, *c);
		}
	}
	return g_string_free(g_string_append(regex, ")$"), FALSE);
}

static const pcre2_code *compile(const char *pattern, notation written_as)
{
	if (!compiled) {
		compiled = g_hash_table_new(NULL, NULL);
		found = pcre2_match_data_create(KF_PATTERN_GROUPS, NULL);
	}

	pcre2_code *code = g_hash_table_lookup(compiled, pattern);
	if (code)
		return code;

	g_autofree char *regex =
		written_as == NAME_LIST ? regex_for_names(pattern) : g_strdup(pattern);
	int error;
	PCRE2_SIZE offset;

	code = pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
	if (!code)
		g_error("a crash rule is wrong at byte %zu: %s", offset, regex);
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	g_hash_table_insert(compiled, (void *)pattern, code);
	return code;
}

static bool search_from(const char *pattern, const char *text, size_t size, size_t offset,
			kf_groups *groups)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	const pcre2_code *code = compile(pattern, REGEX);
	int count = pcre2_match(code, (PCRE2_SPTR)text, size, offset, 0, found, NULL);

	if (count < 0)
		return false;

	const PCRE2_SIZE *at = pcre2_get_ovector_pointer(found);

	for (int i = 0; groups && i < KF_PATTERN_GROUPS; i++) {
		bool set = (count == 0 || i < count) && at[2 * i] != PCRE2_UNSET;

		groups->start[i] = set ? text + at[2 * i] : NULL;
		groups->length[i] = set ? at[2 * i + 1] - at[2 * i] : 0;
	}
	return true;
}

bool kf_pattern_search(const char *pattern, const char *text, size_t size, kf_groups *groups)
{
	return search_from(pattern, text, size, 0, groups);
}

bool kf_pattern_match(const char *pattern, const char *text, kf_groups *groups)
{
	return search_from(pattern, text, strlen(text), 0, groups);
}

bool kf_pattern_lists(const char *names, const char *name)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	const pcre2_code *code = compile(names, NAME_LIST);

	return pcre2_match(code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, found, NULL) >= 0;
}

char *kf_pattern_group(const kf_groups *groups, int number)
{
	return g_strndup(groups->start[number], groups->length[number]);
}

char *kf_pattern_extract(const char *pattern, const char *text)
{
	kf_groups groups;

	return kf_pattern_match(pattern, text, &groups) ? kf_pattern_group(&groups, 1) : NULL;
}

char *kf_pattern_replace(const char *pattern, const char *text, const char *replacement)
{
	GString *result = g_string_new(NULL);
	size_t size = strlen(text), done = 0;
	kf_groups groups;

	while (search_from(pattern, text, size, done, &groups) && groups.length[0]) {
		g_string_append_len(result, text + done, groups.start[0] - (text + done));
		g_string_append(result, replacement);
		done = groups.start[0] + groups.length[0] - text;
	}
	g_string_append(result, text + done);
	return g_string_free(result, FALSE);
}

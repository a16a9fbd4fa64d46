/* Whether a test of a patch can mean anything, and how the patch might pass it without a fix. */
#include "crash-test.h"

#define MOST_FILES_NAMED 10

enum {
	REMOVES = -1,
	ADDS = 1
};

static const struct {
	int direction;
	const char *lines, *caveat;
} signs[] = {
	{ ADDS,
	  "\\b(K[A-Z]+SAN|UBSAN)_SANITIZE\\S*\\s*:?=\\s*n|__no_sanitize|__no_k[a-z]+san|"
	  "k[a-z]+san_disable_current|lockdep_off|lockdep_set_novalidate",
	  "exempts code from a bug detector, which may only hide the crash" },
	{ REMOVES, "\\b(WARN|BUG)(_ON)?(_ONCE)?\\(",
	  "removes a WARN or BUG check, which may only hide the crash" },
	{ REMOVES,
	  "^.[\\w-]+-(y|\\$\\(CONFIG_\\w+\\))\\s*[+:]=|^.(\\w+_initcall|module_init|"
	  "(module|builtin)_\\w+_(driver|device)|(COMPAT_)?SYSCALL_DEFINE\\d)\\(",
	  "takes code out of the kernel, perhaps code that the reproducer needs" },
};

/* How many more of the added lines than of the removed ones match. */
static int balance(char *const *lines, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	int sum = 0;

	for (; *lines; lines++)
		if ((**lines == '+' || **lines == '-') && g_regex_match(regex, *lines, 0, NULL))
			sum += **lines == '+' ? ADDS : REMOVES;
	return sum;
}

static void add_diff_caveats(GString *text, const char *diff)
{
	g_auto(GStrv) lines = g_strsplit_set(diff, "\n", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (balance(lines, signs[i].lines) * signs[i].direction > 0)
			g_string_append_printf(text, "Caution: the patch %s.\n", signs[i].caveat);
}

static void add_left_out(GString *text, const json_t *files)
{
	size_t count = json_array_size(files);

	for (size_t i = 0; i < MIN(count, MOST_FILES_NAMED); i++)
		g_string_append_printf(text, "Not tested: %s, as %s.\n",
				       text_of(json_array_get(files, i), "File"),
				       text_of(json_array_get(files, i), "Reason"));
	if (count > MOST_FILES_NAMED)
		g_string_append_printf(text, "Not tested: %zu more files.\n",
				       count - MOST_FILES_NAMED);
}

static const char *lost_detector(const json_t *args)
{
	const json_t *before = json_object_get(args, "UnpatchedSanitizers");

	for (size_t i = 0; i < json_array_size(before); i++) {
		const char *name = json_string_value(json_array_get(before, i));

		if (!lists(json_object_get(args, "Sanitizers"), name))
			return name;
	}
	return NULL;
}

/* Appends to TEXT why the build is not worth booting, or else the caveats. */
static bool is_testable(const json_t *args, size_t changed, const char *diff, GString *text)
{
	const json_t *left_out = json_object_get(args, "NotCompiled");
	const char *lost = lost_detector(args);

	if (!kflow_bool(args, "Built", false)) {
		g_string_append(text, text_of(args, "Summary"));
		return false;
	}
	if (lost) {
		g_string_append_printf(text,
				       "The patch turns off CONFIG_%s, so the patched kernel "
				       "could not report what the unpatched one does.\n",
				       lost);
		return false;
	}
	add_left_out(text, left_out);
	if (changed && json_array_size(left_out) >= changed) {
		g_string_prepend(text, "Nothing that the patch changes is in this kernel. Turn on "
				       "the options that its files need.\n");
		return false;
	}
	add_diff_caveats(text, diff);
	return true;
}

static json_t *check(kflow_call *call, const json_t *args)
{
	kflow_side from =
		g_str_equal(text_of(args, "Unpatched"), "start") ? KFLOW_START : KFLOW_BASE;
	g_autoptr(json_t) changes = kflow_changes(call, from, KFLOW_CURRENT);
	const kflow_bytes *diff = changes ? kflow_diff(call, from, KFLOW_CURRENT, NULL) : NULL;

	if (!diff)
		return NULL;

	g_autoptr(GString) text = g_string_new(NULL);
	bool testable = is_testable(args, json_array_size(changes), diff->data, text);
	return json_pack("{s:s, s:o, s:o, s:b}", "Verdict", testable ? "" : "build-failed",
			 "Details", json_of(testable ? "" : text->str), "Caveats",
			 json_of(testable ? text->str : ""), "Changed",
			 json_array_size(changes) > 0);
}

const kflow_tool change_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-check-patch",
	.description = "Say whether a patched build is worth testing, and what a test would miss.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Unpatched", OPTIONAL_STRING,
			    "The side without the patch; by default base",
			    .choices = KFLOW_CHOICES("base", "start")),
		KFLOW_FIELD("UnpatchedSanitizers", STRINGS, "The bug detectors of that side"),
		KFLOW_FIELD("Built", KFLOW_BOOL, "From kernel-build of the patched kernel"),
		KFLOW_FIELD("Summary", KFLOW_STRING, "The same"),
		KFLOW_FIELD("NotCompiled", KFLOW_OBJECT | KFLOW_LIST, "The same"),
		KFLOW_FIELD("Sanitizers", STRINGS, "The same")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Verdict", KFLOW_STRING, "build-failed, or empty to go on"),
		KFLOW_FIELD("Details", KFLOW_STRING, "Why it failed"),
		KFLOW_FIELD("Caveats", KFLOW_STRING, "What to bear in mind if the crash is gone"),
		KFLOW_FIELD("Changed", KFLOW_BOOL, "Whether the two sides differ at all")),
	.run = check,
	.flags = KFLOW_TOOL_READ_ONLY,
};

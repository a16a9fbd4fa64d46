#include "lib/crash/witness.h"

#include <string.h>

#include "lib/crash/pattern.h"

/* Priorities up to 7 are of the kernel's facility, which it never grants to /dev/kmsg. */
static const char kernel_mark[] = "^<[0-7]>(?=\\[ *\\d+\\.\\d{6}\\])(?!.*?\\] ?\\[U\\] )";
#define MARK_SIZE 3

/* Each of these announces itself, and shows in the stack even if the log level hides that. */
static const struct {
	const char *pattern, *request;
} requests[] = {
	{ "\\] sysrq: (?!Show Blocked State|Changing Loglevel|Loglevel set)| sysrq_handle_crash\\+",
	  "the program asked for it through sysrq" },
	{ "\\] lkdtm: (?!No crash points)| lkdtm_\\w+\\+0x", "the program asked LKDTM for it" },
	{ "\\] reboot: | __\\w+_sys_reboot\\+0x", "the program shut the machine down" },
	{ "loading out-of-tree module|Tainted: [A-Z ]{0,20}O[A-Z ]{0,10} \\d",
	  "the program loaded kernel code of its own" },
	{ "\\] KTAP version| kunit_try_run_case\\+0x| (?:write_mem|write_port)\\+0x",
	  "the program started a self-test or wrote to the kernel's memory" },
};

bool kf_console_is_marked(const char *boot_log)
{
	return kf_pattern_match("(?m)^<[0-7]>\\[ *\\d+\\.\\d{6}\\]", boot_log, NULL);
}

kf_console kf_console_split(const char *log, bool is_marked)
{
	if (!is_marked)
		return (kf_console){ g_strdup(log), g_strdup("") };

	GString *kernel = g_string_new(NULL), *program = g_string_new(NULL);

	for (const char *end; *log; log = end) {
		end = log + strcspn(log, "\n");
		end += *end == '\n';
		if (kf_pattern_search(kernel_mark, log, end - log, NULL))
			g_string_append_len(kernel, log + MARK_SIZE, end - log - MARK_SIZE);
		else
			g_string_append_len(program, log, end - log);
	}
	return (kf_console){ g_string_free(kernel, FALSE), g_string_free(program, FALSE) };
}

void kf_console_clear(kf_console *console)
{
	g_clear_pointer(&console->kernel, g_free);
	g_clear_pointer(&console->program, g_free);
}

const char *kf_witness_request(const char *kernel_log)
{
	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
		if (kf_pattern_match(requests[i].pattern, kernel_log, NULL))
			return requests[i].request;
	return NULL;
}

static bool is_fatal(const kf_crash *crash, bool fatal_warnings)
{
	static const char oops[] =
		"^(?:general protection|BUG: unable to handle|kernel BUG|kernel panic)";
	static const char warning[] = "^(?:KASAN|KCSAN|KFENCE): |^WARNING(?:: \\w+ bug)? in ";

	return kf_pattern_match(oops, crash->title, NULL) ||
	       (fatal_warnings && !g_str_equal(crash->type, "LOCKDEP") &&
		kf_pattern_match(warning, crash->title, NULL));
}

const char *kf_witness_doubt(const kf_crash *crash, const char *kernel_log, bool fatal_warnings,
			     bool survived)
{
	/* Many a message of the kernel's quotes a program's string, newlines and all. */
	if (survived && is_fatal(crash, fatal_warnings))
		return "the kernel would have died of such a crash and did not, so it is only text";
	if (g_str_equal(crash->type, "LEAK") && !strstr(kernel_log, "new suspected memory leaks"))
		return "the program printed a leak that kmemleak did not find";
	return NULL;
}

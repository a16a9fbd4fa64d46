/* A console log: who wrote its lines, whether its halves show one bug, and its frames' places. */
#include <string.h>

#include "fuzz.h"
#include "lib/crash/match.h"
#include "lib/crash/witness.h"
#include "lib/symbols/symbols.h"

static void compare_halves(const char *log)
{
	size_t size = strlen(log);
	g_autoptr(kf_crash) first = kf_crash_read(log, size / 2, NULL);
	g_autoptr(kf_crash) second = kf_crash_read(log + size / 2, size - size / 2, NULL);

	if (first)
		kf_witness_doubt(first, log, size % 2, size % 3);
	if (first && second)
		g_assert_cmpint(kf_crash_compare(first, second, NULL), ==,
				kf_crash_compare(second, first, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static kf_symbols *symbols;
	g_autofree char *log = g_utf8_make_valid((const char *)data, (gssize)size);
	g_auto(kf_console) console = kf_console_split(log, kf_console_is_marked(log));

	kf_witness_request(console.kernel);
	compare_halves(console.kernel);

	/* This program has debug info, so it can stand for the kernel. */
	symbols = symbols ?: kf_symbols_open("/proc/self/exe", NULL);

	g_autofree char *rewritten = kf_symbols_rewrite(symbols, log);
	g_assert_true(g_utf8_validate(rewritten, -1, NULL));
	return 0;
}

/* symbols-driver VMLINUX [MODULE...] < REPORT */
#include <stdio.h>

#include "lib/symbols/symbols.h"

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_symbols) symbols = kf_symbols_open(argv[1], &error);
	g_autofree char *report = NULL;

	if (!symbols || !g_file_get_contents("/dev/stdin", &report, NULL, &error)) {
		fprintf(stderr, "%s\n", error->message);
		return 1;
	}
	for (int i = 2; i < argc; i++)
		kf_symbols_add_module(symbols, argv[i]);

	g_autofree char *rewritten = kf_symbols_rewrite(symbols, report);

	return fputs(rewritten, stdout) < 0;
}

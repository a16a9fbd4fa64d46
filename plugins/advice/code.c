#include "lib/crash/pattern.h"
#include "text.h"

#define LONGEST_QUOTE 80

/* clang-format off */
static const char *const code[] = {
	/* Blocks and diffs. */
	"(?m)^ *(?:```|~~~).*",
	"(?m)^(?:diff --git |@@ -\\d|\\+\\+\\+ \\S|--- a/|[+-]\\t).*",
	"(?m)^\\s*#\\s*(?:include\\s*[<\"]|define \\w|ifn?def \\w|endif\\b).*",
	/* A line that ends as only C does. */
	"(?m)^.*?(?:\\) ?\\{|\\belse ?\\{) *$",
	"(?m)^[+-]?\\s*\\}[; ]*$",
	/* Statements, on their own or inside a sentence. */
	"\\b(?:if|while|for|switch) ?\\((?:[!*(]\\w|[^()\\n]{0,80}?(?:->|[=!<>]=|&&|\\|\\|| [<>&] )).*",
	"\\b(?:return(?: -?[A-Z0-9]+| (?:ret|err|rc|true|false))|goto \\w+);(?! [a-z]).*",
	"\\b\\w++\\([^()\\n]{1,80}\\);(?! [a-z]+ ).*",
	"[\\w\\]>.-]{1,60} [|&+-]?= [^\\s;][^;\\n]{0,80};(?! [a-z]+ ).*",
};
/* clang-format on */

char *advice_find_code(const char *text)
{
	kf_groups found;

	for (size_t i = 0; i < G_N_ELEMENTS(code); i++)
		if (kf_pattern_match(code[i], text, &found))
			return g_strstrip(g_utf8_make_valid(found.start[0],
							    MIN(found.length[0], LONGEST_QUOTE)));
	return NULL;
}

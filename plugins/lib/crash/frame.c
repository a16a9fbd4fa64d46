/* Recognises the lines that name a place in the code, in each architecture's spelling. */
#include <stdlib.h>
#include <string.h>

#include "lib/crash/line.h"
#include "lib/crash/pattern.h"

/* Every form has these groups: the function, then perhaps its file, line and "[inline]". */
#define NAME "([A-Za-z_][\\w.$]*+|[<\\w][^+]*::[^+ ]+)"
#define OFFSET "\\+0x[0-9a-f]+(?:/0x[0-9a-f]+)?"
#define MODULE "(?: \\[(?!inline)[\\w-]+(?: [0-9a-f]+)?\\])?"
#define SOURCE "\\(?([\\w./+-]+\\.(?:[chS]|rs))(?::(-?\\d+))?"
#define PLACE                                                                     \
	"(?|" NAME OFFSET MODULE "(?: +" SOURCE ")?"                              \
	"|" NAME " +" SOURCE "(?: \\(discriminator \\d+\\))?\\)?( \\[inline\\])?" \
	")"
#define ADDRESS "(?:\\[<? *(?:[0-9a-f]+|inline|\\(_*ptrval_*\\)) *>?\\] *)"

static const struct {
	kf_line_role role;
	const char *pattern;
} forms[] = {
	{ KF_LINE_GUESS, "^\\s*" ADDRESS "?\\? +" PLACE },
	{ KF_LINE_GUESS, "^\\s*" ADDRESS "{2}" PLACE ".*\\(unreliable\\)" },
	{ KF_LINE_FRAME, "^\\s*(?:<\\w+> +)?\\(?" ADDRESS "{0,2}" PLACE },
	/* arm: "(callee) from (caller+0x1/0x2)" */
	{ KF_LINE_FRAME,
	  "^\\s*" ADDRESS "?\\(?[\\w.]+(?: \\[\\w+\\])?\\)? from " ADDRESS "?\\(?" PLACE },
	/* x86 */
	{ KF_LINE_PC, "^\\s*[RE]?IP:? +(?:[0-9a-f]{4}: ?)?" ADDRESS "{0,2}(?:is at )?" PLACE },
	/* arm, arm64, riscv, mips, loongarch, powerpc, s390 */
	{ KF_LINE_PC,
	  "^\\s*(?:PC is at|(?:pc|epc|ERA) *:|NIP:?) (?:[0-9a-f]{8,16} )?" ADDRESS "?" PLACE },
	{ KF_LINE_PC, "^\\s*Krnl PSW *: [0-9a-f ]+\\(" PLACE },
	{ KF_LINE_PC, "^--- interrupt: \\w+ at " PLACE },
	{ KF_LINE_LINK,
	  "^\\s*(?:LR is at|(?:lr|ra) *:|LR:?) (?:[0-9a-f]{8,16} )?" ADDRESS "?" PLACE },
	/* "WARNING: CPU: 0 PID: 1 at file.c:1 func+0x1/0x2", in both its orders */
	{ KF_LINE_MENTION, "WARNING: .*(?::\\d+ |at )" PLACE },
	{ KF_LINE_MENTION, "(?: at:| in:?|caller is|\\): ) ?" ADDRESS "?" PLACE },
};

/* "arch/x86/kvm/../../../virt/kvm/eventfd.c" and "./include/linux/list.h" in their plain form. */
static char *plain_path(const kf_groups *groups, int number)
{
	g_autofree char *path = kf_pattern_group(groups, number);

	if (!path || g_path_is_absolute(path))
		return g_steal_pointer(&path);

	g_autofree char *rooted = g_canonicalize_filename(path, "/");

	return g_strdup(rooted + 1);
}

/* Without ".isra.0", ".cold", ".llvm.123" and the like. */
static char *plain_function(const kf_groups *groups, int number)
{
	g_autofree char *name = kf_pattern_group(groups, number);

	name[strcspn(name, ".$")] = '\0';

	char *path = kf_rust_demangle(name);

	return path ? path : g_steal_pointer(&name);
}

void kf_line_classify(kf_line *line)
{
	if (!kf_pattern_match("\\+0x|\\.(?:[chS]|rs)\\b", line->text, NULL))
		return;

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		kf_groups groups;

		if (!kf_pattern_match(forms[i].pattern, line->text, &groups))
			continue;
		/* Without an offset, only "[inline]" or a line number tells a frame from prose. */
		if (!groups.start[3] && !groups.start[4] && !strstr(line->text, "+0x"))
			continue;
		line->role = forms[i].role;
		line->frame = (kf_frame){
			.function = plain_function(&groups, 1),
			.file = plain_path(&groups, 2),
			.line = groups.start[3]
					? CLAMP(strtol(groups.start[3], NULL, 10), 0, G_MAXINT)
					: 0,
			.inlined = groups.start[4] || strstr(line->text, " inline "),
		};
		return;
	}
}

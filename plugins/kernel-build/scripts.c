#include "scripts.h"

#define EMBED(NAME, FILE)                                            \
	__asm__(".pushsection .rodata\n"                             \
		".global " #NAME "\n.hidden " #NAME "\n" #NAME ":\n" \
		".incbin \"" SCRIPT_FOLDER "/" FILE "\"\n"           \
		".byte 0\n.popsection")

EMBED(configure_script, "configure.sh");
EMBED(build_script, "build.sh");

#pragma once

/* Defines the string NAME as the content of FILE. CMake sets EMBED_FOLDER to where that lies. */
#define KF_EMBED(NAME, FILE)                                         \
	__asm__(".pushsection .rodata\n"                             \
		".global " #NAME "\n.hidden " #NAME "\n" #NAME ":\n" \
		".incbin \"" EMBED_FOLDER "/" FILE "\"\n"            \
		".byte 0\n.popsection");                             \
	extern const char NAME[]

/*
 * Finds a kernel crash in a console log, a report or a mail, and names it as syzbot does.
 * docs/crashes.md has the rules. Link kf_crash.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	char *function; /* without the compiler's suffixes, such as ".isra.0" */
	char *file;     /* NULL unless the report is symbolised */
	unsigned line;
	bool inlined;
} kf_frame;

void kf_frame_free(void *data);

typedef struct {
	char *title;
	GPtrArray *alt_titles;  /* char *: what else the same bug may be called */
	const char *type;       /* such as "KASAN-USE-AFTER-FREE-READ", or "" */
	const char *corruption; /* why the report cannot be trusted; NULL if it can */
	char *function;         /* the one in the title, or NULL */
	char *guilty_file;      /* NULL if the report names no file */
	char *report;           /* the crash alone, without time stamps and other tasks' lines */

	/* Of kf_frame *, innermost first. Never NULL, often empty. */
	GPtrArray *frames;       /* where it crashed: for a memory error, the access */
	GPtrArray *alloc_frames; /* where the memory was allocated */
	GPtrArray *free_frames;  /* where it was freed */
	GPtrArray *other_frames; /* the other side of a data race or a deadlock */

	const char *sanitizer; /* "KASAN", "KMSAN", "KCSAN", "UBSAN", "KFENCE", "KMEMLEAK" or "" */
	GStrv options; /* without which no kernel prints such a report; no "CONFIG_" in front */
} kf_crash;

/* The first crash in a log or report, or NULL if there is none. TEXT may hold any bytes. */
kf_crash *kf_crash_parse(const char *text, size_t size);
void kf_crash_free(kf_crash *crash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_crash, kf_crash_free)

/* Whether the two share a title or an alternative one. "... in corrupted" matches nothing. */
bool kf_crash_same_bug(const kf_crash *a, const kf_crash *b);

/* Whether FILE only serves its callers, as locks and allocators do, and is seldom to blame. */
bool kf_file_is_service(const char *file);

/* What a report or syzbot's mail says about the kernel that crashed. NULL where it is silent. */
typedef struct {
	const char *arch; /* Go's names: "amd64", "386", "arm64", "arm", "riscv64", ... */
	bool compat;      /* the program is 32-bit, on a 64-bit kernel */
	char *compiler;   /* as stated: "gcc (Debian 12.2.0-14) 12.2.0, GNU ld ..." */
	char *kernel_version;
	char *commit;
	char *tree;
	char *reported_by; /* the value for a Reported-by tag */
	char *dashboard_url;
	char *config_url;
	char *repro_c_url;
	char *repro_syz_url;
	char *console_url;
	char *disk_image_url;
} kf_crash_facts;

/*
 * Reads what a user gave: a log, a report or a whole mail, which is decoded first. Returns as
 * kf_crash_parse() does. Unless FACTS is NULL it is always set, with a crash or without.
 */
kf_crash *kf_crash_read(const char *text, size_t size, kf_crash_facts **facts);
/* The text that it reads, as UTF-8: a mail's body and attachments, or else TEXT. */
char *kf_crash_decode(const char *text, size_t size);
void kf_crash_facts_free(kf_crash_facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_crash_facts, kf_crash_facts_free)

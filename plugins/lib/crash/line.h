/* One line of a log: what the kernel printed, apart from what was put around it on the way. */
#pragma once

#include "lib/crash/crash.h"

/* The kernel cuts its own at 1024 bytes. */
#define KF_LONGEST_LINE 2048

typedef enum {
	KF_LINE_TEXT,
	KF_LINE_FRAME,   /* an entry of a stack trace */
	KF_LINE_GUESS,   /* "? func+0x1/0x2": an address that merely lay on the stack */
	KF_LINE_PC,      /* the program counter in a register dump */
	KF_LINE_LINK,    /* the link register */
	KF_LINE_MENTION, /* a sentence that names a place: "... at: func+0x1/0x2" */
} kf_line_role;

typedef struct {
	char *text;
	char caller[12]; /* "T123" or "C1" under CONFIG_PRINTK_CALLER, else "" */
	bool stamped;    /* it had the kernel's time stamp */
	bool after_gap;  /* the kernel dropped the lines before it */
	kf_line_role role;
	kf_frame frame; /* unless role is KF_LINE_TEXT */
} kf_line;

/* Reads the line at *AT and moves *AT past it. The role is left to kf_line_classify(). */
kf_line *kf_line_read(const char **at, const char *end);
void kf_line_classify(kf_line *line);
void kf_line_free(kf_line *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_line, kf_line_free)

/* The start of the line that holds AT, but not before LIMIT. */
const char *kf_line_start(const char *limit, const char *at);

/* The path that a Rust symbol ("_RNv...") stands for, or NULL if it is not one. */
char *kf_rust_demangle(const char *symbol);

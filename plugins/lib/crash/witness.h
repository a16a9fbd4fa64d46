/*
 * Tells a crash that befell the kernel from one that a program printed or asked for. The evidence
 * is what the kernel did, since a program's text can hide what it does.
 */
#pragma once

#include "lib/crash/crash.h"

/* With these, each line of the console says who wrote it, and an oops is fatal. */
#define KF_WITNESS_CMDLINE "console_msg_format=syslog printk.time=1 oops=panic"

typedef struct {
	char *kernel;  /* the lines that the kernel itself logged, without the mark */
	char *program; /* all others */
} kf_console;

/* Whether the kernel that printed this while booting marks its lines. Linux does since 4.16. */
bool kf_console_is_marked(const char *boot_log);
kf_console kf_console_split(const char *log, bool is_marked);
void kf_console_clear(kf_console *console);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_console, kf_console_clear)

/* What the kernel's lines show a program to have asked for, as a clause; or NULL. */
const char *kf_witness_request(const char *kernel_log);

/*
 * Why CRASH cannot have happened, as a clause; or NULL. FATAL_WARNINGS says that panic_on_warn was
 * set, and SURVIVED that the kernel still answered afterwards.
 */
const char *kf_witness_doubt(const kf_crash *crash, const char *kernel_log, bool fatal_warnings,
			     bool survived);

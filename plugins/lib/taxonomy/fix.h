/* What a diff changes, and how far that is from a crash. */
#pragma once

#include "lib/crash/crash.h"

typedef struct {
	char *path;
	GPtrArray *functions; /* char *: those with a changed line, as far as the diff shows them */
} kf_fix_file;

typedef struct {
	GPtrArray *files; /* kf_fix_file, each once */
	GHashTable *by_path;
	unsigned hunks, added, removed;

	/* Lines without their indentation and comments. One that a file loses and gains is moved.
	 */
	char *added_code, *removed_code, *moved_code;
} kf_fix;

/* DIFF holds any number of unified diffs among other text. With none there are no files. */
kf_fix *kf_fix_parse(const char *diff);
void kf_fix_free(kf_fix *fix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_fix, kf_fix_free)

/* The file with this path, or NULL. */
const kf_fix_file *kf_fix_find(const kf_fix *fix, const char *path);

/* Nearest first. */
typedef enum {
	KF_SAME_FUNCTION,
	KF_SAME_FILE,
	KF_SAME_DIRECTORY,
	KF_SAME_SUBSYSTEM,
	KF_OTHER_SUBSYSTEM,
	KF_LOCALITY_UNKNOWN, /* the report or the diff names no file */
} kf_locality;

/* How near the fix comes to the file and function that the crash is blamed on. CRASH may be NULL.
 */
kf_locality kf_fix_site_locality(const kf_fix *fix, const kf_crash *crash);
/* How near it comes to any frame of the report's stacks. */
kf_locality kf_fix_stack_locality(const kf_fix *fix, const kf_crash *crash);
/* Such as "same-file". */
const char *kf_locality_name(kf_locality locality);

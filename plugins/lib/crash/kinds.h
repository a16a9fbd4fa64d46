/* The kinds of report that a kernel prints. */
#pragma once

#include "lib/crash/pattern.h"

/* Where to look for the function that a title names. */
typedef enum {
	KF_BLAME_TRACE,   /* the program counter, then the call trace */
	KF_BLAME_OPENING, /* the function in the first line, then as above */
	KF_BLAME_LISTING, /* the frames that follow, which have no "Call Trace:" above them */
	KF_BLAME_LOCK,    /* where the lock in question is taken, then the call trace */
	KF_BLAME_ENTRY,   /* the way into the subsystem: a stall is caught at a random depth */
	KF_BLAME_NOTHING, /* the message is all there is; it needs no stack */
} kf_blame;

/* Families of functions that are passed over. families.c lists the members. */
enum {
	KF_REPORTING = 1 << 0,
	KF_LIBRARY = 1 << 1,
	KF_WAITING = 1 << 2,
	KF_CONSTRUCTORS = 1 << 3,
	KF_OBJECTS = 1 << 4,
	KF_REGISTRIES = 1 << 5,
	KF_WORKERS = 1 << 6,
	KF_CRYPTO = 1 << 7,
};

typedef struct {
	const char *opening; /* matches the report's first line */
	const char *detail;  /* if set, must match the report, and supplies groups $4 and up */

	/* $1 to $3 are the groups of .opening, and $F is the function to blame. */
	const char *title;
	const char *alias; /* a title that other kinds of report give to the same bug */
	const char *type;

	kf_blame blame;
	const char *after; /* if set, the stack to blame follows the line that matches this */
	unsigned skip;     /* families beyond KF_REPORTING and KF_LIBRARY */

	const char *options; /* with spaces between them */
	bool needs_trace;    /* without a call trace this is a mere message */
	bool stackless;      /* it is whole even without a call trace */
	bool cut_short;      /* only a damaged report of another kind looks like this */
} kf_kind;

/* In order of precedence, and ended by an entry with no .opening. */
extern const kf_kind kf_kinds[];

/* A kernel that starts again in the middle of a log, without a word. */
extern const kf_kind kf_reboot;

/* Matches somewhere in every opening line, and seldom elsewhere: a quick way through a log. */
extern const char kf_opening_hint[];

/* The first kind, from FROM on, that LINE opens, or NULL. */
const kf_kind *kf_kind_find(const kf_kind *from, const char *line, kf_groups *groups);
/* The type of a report of that kind and title. */
const char *kf_kind_type(const kf_kind *kind, const char *title);

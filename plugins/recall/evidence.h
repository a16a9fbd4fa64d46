/* What a crash report says, in the form that bugs are compared in. */
#pragma once

#include "lib/crash/crash.h"

typedef enum {
	STACK_MAIN,
	STACK_ALLOC,
	STACK_FREE,
	STACK_OTHER,
	STACK_ALL, /* every place that the report names, in its order */
	STACK_COUNT
} stack_kind;

typedef struct {
	char *title;      /* "" if the text holds no crash */
	const char *type; /* as in kf_crash */
	char *function;   /* the one to blame, or NULL */
	char *guilty;     /* the file to blame, or NULL */
	char *report;
	char *message;                  /* the report's prose: its opening and the names of locks */
	GPtrArray *stacks[STACK_COUNT]; /* of kf_frame *, with paths from the root of the tree */
} evidence;

/* TEXT is a report, a log or a mail. Without a crash in it, its frames and words still count. */
evidence *evidence_read(const char *text);
void evidence_free(evidence *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evidence, evidence_free)

/* Gives a file to each frame without one whose function is a key of FILES. */
void evidence_place(evidence *seen, GHashTable *files);

/* Whether FRAME says something about this crash, being no lock, allocator or the like. */
bool frame_is_telling(const kf_frame *frame);
/* The first LIMIT different files of the stack's telling frames. The strings are lent. */
GPtrArray *evidence_leads(const evidence *seen, stack_kind kind, unsigned limit);
/* A few dozen words for a model to embed. */
char *evidence_summary(const evidence *seen);

#pragma once

#include "lib/crash/crash.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/locate/locate.h"

extern const kflow_tool claims_tool, evidence_tool;

/* mentions.c. What a report's text says the tree has. All hold char *, each once. */
typedef struct {
	GPtrArray *files;  /* "fs/open.c" */
	GPtrArray *places; /* "fs/open.c:12" */
	GPtrArray *functions;
	GPtrArray *options; /* "CONFIG_NET" */
	GPtrArray *code;    /* lines that it quotes */
	bool has_program;
} mentions;

mentions mentions_find(const char *text);
void mentions_clear(mentions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mentions, mentions_clear)

/* source.c. A file's lines, or NULL if the tree has no such file. */
GStrv source_lines(kflow_call *call, const char *path);
/* The number of the line nearest to NEAR that holds CODE, white space aside; or 0. */
unsigned source_find(GStrv lines, const char *code, unsigned near);

/* facts.c. Appends what the stacks say of the way in, of privilege and of a race. */
void describe_crash(kflow_call *call, const kf_crash *crash, GHashTable *locations, GString *out);

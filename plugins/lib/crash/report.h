/* The lines of one report, and the stacks in them. */
#pragma once

#include "lib/crash/kinds.h"
#include "lib/crash/line.h"

typedef struct {
	const kf_kind *kind;
	GPtrArray *lines; /* kf_line *, from the opening line on */
	GString *text;    /* the same as one text */
	GString *lead_in; /* the lines above the opening that belong to it */
	kf_groups opening, detail;
	size_t margin;    /* spaces before every line, as in a commit message */
	bool lines_lost;  /* the kernel says that it dropped some */
	bool interrupted; /* another report began before this one had its stack */
} kf_report;

/* The first report in a log, or NULL. */
kf_report *kf_report_find(const char *text, size_t size);
void kf_report_free(kf_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_report, kf_report_free)

static inline const kf_line *kf_report_line(const kf_report *report, unsigned index)
{
	return g_ptr_array_index(report->lines, index);
}

/* The index of the first line from FROM on that matches, or the number of lines. */
unsigned kf_report_seek(const kf_report *report, unsigned from, const char *pattern);
unsigned kf_report_seek_role(const kf_report *report, unsigned from, kf_line_role role);
/* The same for the first line of a call trace, below its heading. */
unsigned kf_report_trace(const kf_report *report, unsigned from);

/*
 * Stacks are arrays of kf_frame *, borrowed from the report's lines.
 */

extern const char kf_trace_heading[];

/* Where it crashed. */
GPtrArray *kf_stack_main(const kf_report *report);
/* The stack under the first line from FROM on that matches HEADING; empty if there is none. */
GPtrArray *kf_stack_under(const kf_report *report, unsigned from, const char *heading);
/* The frames, best first, among which the function for the title is sought. */
typedef struct {
	GPtrArray *frames;
	unsigned sites; /* so many are places that the report names; the rest are stacks */
} kf_suspects;

kf_suspects kf_stack_suspects(const kf_report *report);
/* Whether the stack is another task's, in whole or in part. */
bool kf_report_is_mixed(const kf_report *report);
/* Why the report cannot be trusted, or NULL. */
const char *kf_report_corruption(const kf_report *report);

/* Whether FUNCTION is a member of one of FAMILIES. */
bool kf_function_is(const char *function, unsigned families);
/* The function among SUSPECTS that the title should name, or NULL. */
const char *kf_blame_function(const kf_kind *kind, const kf_suspects *suspects);
/* The file whose maintainers should look first, or NULL. */
char *kf_blame_file(const kf_report *report, const GPtrArray *stack);

/* Sets the title, the alternative titles and the function. FUNCTION may be NULL. */
void kf_title_set(kf_crash *crash, const kf_report *report, const char *function);

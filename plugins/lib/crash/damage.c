/* Whether a report can be trusted. A console without caller ids mixes what all CPUs print. */
#include <string.h>

#include "lib/crash/report.h"

#define MOST_LINES_TO_FRAME 200

static bool has_frames(const kf_report *report, unsigned trace)
{
	for (unsigned i = trace; i < MIN(report->lines->len, trace + MOST_LINES_TO_FRAME); i++) {
		const kf_line *line = kf_report_line(report, i);

		if (line->role == KF_LINE_FRAME)
			return true;
		if (kf_pattern_match("^(?:Allocated|Call Trace|INFO: task|Kernel Offset)",
				     line->text, NULL))
			break;
	}
	return false;
}

/* Without a heading, one stray frame is no trace. */
static bool has_heading(const kf_report *report, unsigned trace)
{
	return kf_report_seek(report, 0, kf_trace_heading) < report->lines->len ||
	       kf_report_seek_role(report, trace + 1, KF_LINE_FRAME) < report->lines->len;
}

/* Fault injection and failed allocations print stacks too, though they are not crashes. */
bool kf_report_is_mixed(const kf_report *report)
{
	static const char foreign[] = "FAULT_INJECTION: forcing|allocation failure";
	static const char dumpers[] = "^\\s*(?:should_fail|warn_alloc)[.+]";
	unsigned first = kf_report_seek_role(report, 0, KF_LINE_FRAME);

	if (report->interrupted && report->kind->blame == KF_BLAME_TRACE)
		return true;
	if (kf_report_line(report, 0)->caller[0] || report->kind->blame != KF_BLAME_TRACE ||
	    first == report->lines->len)
		return false;
	return kf_report_seek(report, 0, foreign) < MIN(first + 4, report->lines->len) ||
	       kf_report_seek(report, first, dumpers) < MIN(first + 2, report->lines->len);
}

const char *kf_report_corruption(const kf_report *report)
{
	const kf_kind *kind = report->kind;
	unsigned trace = kind->blame == KF_BLAME_LISTING
				 ? kf_report_seek_role(report, 0, KF_LINE_FRAME)
				 : kf_report_trace(report, 0);

	if (kind->cut_short)
		return "part of the report is missing";
	if (kind->blame == KF_BLAME_NOTHING)
		return NULL;
	if (report->lines_lost)
		return "the kernel dropped some of its lines";
	if (report->interrupted && kind->blame != KF_BLAME_LOCK && kind->blame != KF_BLAME_ENTRY)
		return "another report begins in the middle of it";
	if (!kind->stackless && !has_heading(report, trace))
		return "it has no stack trace";
	if (!kind->stackless && !has_frames(report, trace))
		return "it has no stack trace";
	if (kf_report_is_mixed(report))
		return "another task's stack is mixed into it";
	return NULL;
}

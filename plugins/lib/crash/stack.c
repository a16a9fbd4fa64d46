/* Picks the stacks out of a report. */
#include <string.h>

#include "lib/crash/report.h"

const char kf_trace_heading[] = "^\\s*(?:Call [Tt]race:|Backtrace:)";

/* Lines that begin something else. Others in the middle of a stack are noise. */
static const char stack_end[] =
	"^\\s*(?:Call [Tt]race:|Backtrace:|</TASK>|Allocated(?: by|:)|Freed(?: by|:)|"
	"Last potentially|"
	"The buggy|Uninit was|Local variable|Origin:|Showing all locks|Modules linked|-> #\\d|"
	"other info that|Reported by Kernel|(?:read|write|read-write|assert no)\\b.* to 0x|"
	"kfence-#|(?:allocated|freed) by task|page last |unreferenced object|INFO: (?!NMI)|"
	"to a \\S+-unsafe lock|irq event stamp|NMI backtrace for|Sending NMI|rcu: |"
	"\\(stack is not available)";

static bool in_stack(const kf_line *line)
{
	return line->role == KF_LINE_FRAME || line->role == KF_LINE_PC;
}

/* Appends the frames from line FROM to the end of that stack. */
static void append_frames(GPtrArray *stack, const kf_report *report, unsigned from)
{
	for (unsigned i = from; i < report->lines->len; i++) {
		const kf_line *line = kf_report_line(report, i);

		if (in_stack(line))
			g_ptr_array_add(stack, (void *)&line->frame);
		else if (kf_pattern_match(stack_end, line->text, NULL))
			break;
	}
}

unsigned kf_report_seek_role(const kf_report *report, unsigned from, kf_line_role role)
{
	while (from < report->lines->len && kf_report_line(report, from)->role != role)
		from++;
	return from;
}

/* Appends the first place that lines FROM to TO name in ROLE, with what is inlined there. */
static bool append_place(GPtrArray *stack, const kf_report *report, kf_line_role role,
			 unsigned from, unsigned to)
{
	for (unsigned i = from; (i = kf_report_seek_role(report, i, role)) < to; i++) {
		const kf_frame *frame = &kf_report_line(report, i)->frame;

		g_ptr_array_add(stack, (void *)frame);
		if (!frame->inlined)
			return true;
	}
	return false;
}

/* Drops the first COUNT frames if the trace itself comes to the same function again. */
static void drop_repeated_start(GPtrArray *stack, unsigned count)
{
	for (unsigned i = count; count && i < stack->len; i++) {
		const kf_frame *pc = stack->pdata[count - 1], *frame = stack->pdata[i];

		if (frame->inlined)
			continue;
		if (g_str_equal(frame->function, pc->function)) {
			g_ptr_array_remove_range(stack, 0, count);
			return;
		}
		if (!kf_function_is(frame->function, KF_REPORTING))
			return;
	}
}

unsigned kf_report_trace(const kf_report *report, unsigned from)
{
	unsigned heading = kf_report_seek(report, from, kf_trace_heading);

	if (heading < report->lines->len)
		return heading + 1;
	/* 32-bit arm often prints no heading, and people paste traces without theirs. */
	return kf_report_seek_role(report, from, KF_LINE_FRAME);
}

/* The register dump from line FROM on, and the call trace after it. */
static GPtrArray *trace_from(const kf_report *report, unsigned from)
{
	GPtrArray *stack = g_ptr_array_new();
	unsigned trace = kf_report_trace(report, from);

	/* After a jump to a bad address, arm's trace begins with the caller's caller. */
	if (!append_place(stack, report, KF_LINE_PC, from, trace) && trace < report->lines->len &&
	    strstr(kf_report_line(report, trace)->text, " from "))
		append_place(stack, report, KF_LINE_LINK, from, trace);

	unsigned pc_frames = stack->len;

	append_frames(stack, report, trace);
	drop_repeated_start(stack, pc_frames);
	return stack;
}

/* The first line from FROM on that is a frame of a function that matches. */
static unsigned seek_function(const kf_report *report, unsigned from, const char *pattern)
{
	while ((from = kf_report_seek_role(report, from, KF_LINE_FRAME)) < report->lines->len &&
	       !kf_pattern_match(pattern, kf_report_line(report, from)->frame.function, NULL))
		from++;
	return from;
}

/*
 * Stalls are found from the timer's interrupt, so what that interrupted is the stall. RCU's report
 * also shows its own thread, idle CPUs and the CPU that noticed.
 */
static GPtrArray *stalled_stack(const kf_report *report)
{
	static const char timer[] = "apic_timer_interrupt|^el1h?_(?:64_)?irq$|^__irq_svc$";
	GPtrArray *stack = trace_from(report, 0);
	bool of_rcu = strstr(report->kind->title, "rcu");
	unsigned trace = kf_report_trace(report, 0);

	if (!of_rcu && (kf_report_seek_role(report, 0, KF_LINE_PC) < trace ||
			!g_str_has_prefix(report->kind->alias, "stall")))
		return stack;

	unsigned nmi = kf_report_seek(report, 0, "NMI backtrace for cpu \\d+$");
	unsigned entry = seek_function(report, 0, timer);

	if (entry < report->lines->len) {
		g_ptr_array_set_size(stack, 0);
		/* The interrupt enters through several functions of that name. */
		for (unsigned next; (next = seek_function(report, entry + 1, timer)) <
				    MIN(entry + 8, report->lines->len);)
			entry = next;
		append_frames(stack, report, entry + 1);
	} else if (nmi < report->lines->len) {
		g_ptr_array_unref(stack);
		stack = trace_from(report, nmi);
	} else if (of_rcu) {
		g_ptr_array_set_size(stack, 0);
	}
	return stack;
}

GPtrArray *kf_stack_under(const kf_report *report, unsigned from, const char *heading)
{
	GPtrArray *stack = g_ptr_array_new();

	append_frames(stack, report, kf_report_seek(report, from, heading) + 1);
	return stack;
}

static void append_opening(GPtrArray *stack, const kf_report *report)
{
	append_place(stack, report, KF_LINE_MENTION, 0,
		     kf_report_seek(report, 0, "^(?:Read|Write|Free|CPU)"));
}

/* Whether STACK has the function that the opening line names. */
static bool holds_opening(const GPtrArray *stack, const kf_report *report)
{
	const char *function = kf_report_line(report, 0)->frame.function;

	for (unsigned i = 0; function && i < stack->len; i++)
		if (g_str_equal(((kf_frame *)stack->pdata[i])->function, function))
			return true;
	return false;
}

/* Another CPU's trace may have got in first. */
static GPtrArray *opened_stack(const kf_report *report)
{
	unsigned second = kf_report_seek(report, kf_report_trace(report, 0), kf_trace_heading);
	g_autoptr(GPtrArray) stack = trace_from(report, 0);
	g_autoptr(GPtrArray) other = trace_from(report, second);

	if (!holds_opening(stack, report) && holds_opening(other, report))
		return g_steal_pointer(&other);
	return g_steal_pointer(&stack);
}

GPtrArray *kf_stack_main(const kf_report *report)
{
	const kf_kind *kind = report->kind;

	if (kind->blame == KF_BLAME_OPENING)
		return opened_stack(report);

	if (kind->blame == KF_BLAME_ENTRY)
		return stalled_stack(report);
	if (kind->blame != KF_BLAME_LISTING || kind->after)
		return trace_from(report, 0);

	GPtrArray *stack = g_ptr_array_new();

	append_frames(stack, report, kf_report_seek_role(report, 0, KF_LINE_FRAME));
	return stack;
}

/* Where the lock in question is being taken, then where the one in its way was taken. */
static void append_lock_sites(GPtrArray *stack, const kf_report *report)
{
	unsigned end = kf_report_seek(report, 0, "^other info|^stack backtrace|^the existing dep");
	unsigned held = MIN(end, kf_report_seek(report, 0, "^but "));

	if (!append_place(stack, report, KF_LINE_MENTION, 1, held))
		append_place(stack, report, KF_LINE_FRAME, 1, held);
	append_place(stack, report, KF_LINE_MENTION, held, end);
}

kf_suspects kf_stack_suspects(const kf_report *report)
{
	const kf_kind *kind = report->kind;

	if (kind->after)
		return (kf_suspects){ kf_stack_under(report, 0, kind->after), 0 };

	kf_suspects suspects = { g_ptr_array_new(), 0 };
	GPtrArray *stack = kf_stack_main(report);

	if (kind->blame == KF_BLAME_LOCK) {
		append_lock_sites(suspects.frames, report);
		suspects.sites = suspects.frames->len;
		g_ptr_array_extend_and_steal(suspects.frames,
					     kf_stack_under(report, 0, "^-> #\\d"));
	} else if (kind->blame == KF_BLAME_OPENING &&
		   (kind->cut_short || !holds_opening(stack, report))) {
		append_opening(suspects.frames, report);
		suspects.sites = suspects.frames->len;
	}
	g_ptr_array_extend_and_steal(suspects.frames, stack);
	return suspects;
}

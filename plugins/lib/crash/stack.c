/* Picks the stacks out of a report. */
#include <string.h>

#include "lib/crash/report.h"

const char kf_trace_heading[] = "^\\s*(?:Call [Tt]race:|Backtrace:)";

/* Lines that begin something else. Others in the middle of a stack are noise. */
static const char stack_end[] =
	"^\\s*(?:Call [Tt]race:|Backtrace:|</TASK>|Allocated|Freed|Last potentially|The buggy|"
	"Uninit was|Local variable|Origin:|Showing all locks|Modules linked|-> #\\d|"
	"other info that|Reported by Kernel|(?:read|write|read-write|assert no)\\b.* to 0x|"
	"kfence-#|(?:allocated|freed) by task|page last |unreferenced object|INFO: |"
	"to a \\S+-unsafe lock|irq event stamp|NMI backtrace for|Sending NMI|rcu: )";

/* Appends the frames from line FROM to the end of that stack. */
static void append_frames(GPtrArray *stack, const kf_report *report, unsigned from)
{
	unsigned before = stack->len;

	for (unsigned i = from; i < report->lines->len; i++) {
		const kf_line *line = kf_report_line(report, i);

		if (line->role == KF_LINE_FRAME || line->role == KF_LINE_PC)
			g_ptr_array_add(stack, (void *)&line->frame);
		else if (strstr(line->text, "stack is not available"))
			break;
		else if (stack->len > before && kf_pattern_match(stack_end, line->text, NULL))
			break;
	}
}

/* Appends the first place that lines FROM to TO name in ROLE, with what is inlined there. */
static bool append_place(GPtrArray *stack, const kf_report *report, kf_line_role role,
			 unsigned from, unsigned to)
{
	for (unsigned i = from; i < MIN(to, report->lines->len); i++) {
		const kf_line *line = kf_report_line(report, i);

		if (line->role != role)
			continue;
		g_ptr_array_add(stack, (void *)&line->frame);
		if (!line->frame.inlined)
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

/* The register dump from line FROM on, and the call trace after it. */
static GPtrArray *trace_from(const kf_report *report, unsigned from)
{
	GPtrArray *stack = g_ptr_array_new();
	unsigned heading = kf_report_seek(report, from, kf_trace_heading);

	append_place(stack, report, KF_LINE_PC, from, heading);

	unsigned pc_frames = stack->len;

	/* 32-bit arm prints no heading. */
	if (heading == report->lines->len)
		heading = kf_report_seek(report, from, "\\) from \\[<|^ \\w+ from \\w+\\+0x");
	append_frames(stack, report, heading);
	drop_repeated_start(stack, pc_frames);
	return stack;
}

static bool has_function(const GPtrArray *stack, const char *pattern)
{
	for (unsigned i = 0; i < stack->len; i++)
		if (kf_pattern_match(pattern, ((kf_frame *)stack->pdata[i])->function, NULL))
			return true;
	return false;
}

/* The stall detector runs in an interrupt: what it interrupted is the stall. */
static void drop_detector(GPtrArray *stack)
{
	static const char entry[] = "apic_timer_interrupt$|^el1h?_(?:64_)?irq$|^__irq_svc$";
	static const char detector[] = "^(?:update_process_times|watchdog_timer_fn)$";
	bool in_detector = false;

	for (unsigned i = 0; i < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];

		in_detector |= kf_pattern_match(detector, frame->function, NULL);
		if (in_detector && kf_pattern_match(entry, frame->function, NULL)) {
			g_ptr_array_remove_range(stack, 0, i + 1);
			return;
		}
	}
}

/* A stall report shows RCU's own thread, idle CPUs and the detector's CPU too. */
static GPtrArray *stalled_stack(const kf_report *report)
{
	for (unsigned from = 0; from < report->lines->len;
	     from = kf_report_seek(report, from, kf_trace_heading) + 1) {
		g_autoptr(GPtrArray) stack = trace_from(report, from);

		drop_detector(stack);
		if (!has_function(stack, "^rcu_gp_kthread$") &&
		    kf_blame_function(report->kind, stack))
			return g_steal_pointer(&stack);
	}
	return trace_from(report, 0);
}

GPtrArray *kf_stack_under(const kf_report *report, unsigned from, const char *heading)
{
	GPtrArray *stack = g_ptr_array_new();

	append_frames(stack, report, kf_report_seek(report, from, heading) + 1);
	return stack;
}

GPtrArray *kf_stack_main(const kf_report *report)
{
	const kf_kind *kind = report->kind;

	if (kind->blame == KF_BLAME_ENTRY)
		return stalled_stack(report);
	if (kind->blame == KF_BLAME_LISTING && !kind->after)
		return kf_stack_under(report, 0, "^");
	return trace_from(report, 0);
}

GPtrArray *kf_stack_suspects(const kf_report *report)
{
	const kf_kind *kind = report->kind;

	if (kind->after)
		return kf_stack_under(report, 0, kind->after);

	GPtrArray *suspects = g_ptr_array_new();

	if (kind->blame == KF_BLAME_OPENING)
		append_place(suspects, report, KF_LINE_MENTION, 0,
			     kf_report_seek(report, 0, "^(?:Read|Write|Free|CPU)"));
	if (kind->blame == KF_BLAME_LOCK) {
		unsigned end = kf_report_seek(report, 0, "^but |^stack backtrace");

		if (!append_place(suspects, report, KF_LINE_MENTION, 1, end))
			append_place(suspects, report, KF_LINE_FRAME, 1, end);
	}
	g_ptr_array_extend_and_steal(suspects, kf_stack_main(report));
	return suspects;
}

const char *kf_report_corruption(const kf_report *report)
{
	g_autoptr(GPtrArray) stack = kf_stack_main(report);
	const kf_kind *kind = report->kind;

	if (kind->cut_short)
		return "part of the report is missing";
	if (kind->blame == KF_BLAME_NOTHING)
		return NULL;
	if (strstr(report->text->str, "printk messages dropped"))
		return "the kernel dropped some of its lines";
	if (report->interrupted)
		return "another report begins in the middle of it";
	if (stack->len < 2 && strstr(kind->title, "lock held when") == NULL)
		return "it has no stack trace";
	return NULL;
}

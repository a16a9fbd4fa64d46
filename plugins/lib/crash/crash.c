#include "lib/crash/crash.h"

#include <string.h>

#include "lib/crash/report.h"

static const char alloc_heading[] = "^\\s*Allocated(?: by task|:)|allocated by task \\d|"
				    "^Uninit was created at|^page last allocated|^\\s+backtrace\\b|"
				    "^INFO: Allocated in";
static const char free_heading[] = "^\\s*Freed(?: by task|:)|^freed by task \\d|^page last free|"
				   "^INFO: Freed in";

void kf_frame_free(void *data)
{
	kf_frame *frame = data;

	g_free(frame->function);
	g_free(frame->file);
	g_free(frame);
}

/* Takes STACK, and copies it from below the code that printed or recorded it. */
static GPtrArray *copy_stack(GPtrArray *stack)
{
	GPtrArray *copy = g_ptr_array_new_with_free_func(kf_frame_free);
	unsigned first = 0;

	for (unsigned i = 0; i < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (kf_function_is(frame->function, KF_REPORTING))
			first = i + 1;
		else if (!frame->inlined && !kf_function_is(frame->function, KF_LIBRARY))
			break;
	}
	for (unsigned i = first; i < stack->len; i++) {
		kf_frame *frame = g_memdup2(stack->pdata[i], sizeof(kf_frame));

		frame->function = g_strdup(frame->function);
		frame->file = g_strdup(frame->file);
		g_ptr_array_add(copy, frame);
	}
	g_ptr_array_unref(stack);
	return copy;
}

/* The second access of a race, or where the other order of two locks was first seen. */
static GPtrArray *other_stack(const kf_report *report)
{
	static const char access[] = "^\\s*(?:read|write|assert no)\\b.* to 0x";
	unsigned first = kf_report_seek(report, 0, access);

	if (first < report->lines->len)
		return kf_stack_under(report, first + 1, access);
	return kf_stack_under(report, 0, "^-> #[1-9]|state was registered at:|-unsafe at:");
}

static void set_needs(kf_crash *crash, const kf_kind *kind)
{
	static const char *const sanitizers[] = { "KASAN", "KMSAN",  "KCSAN",
						  "UBSAN", "KFENCE", "KMEMLEAK" };
	const char *extra = g_str_has_prefix(crash->title, "KASAN: stack-")     ? " KASAN_STACK"
			    : g_str_has_prefix(crash->title, "KASAN: vmalloc-") ? " KASAN_VMALLOC"
										: "";
	g_autofree char *options = g_strconcat(kind->options ? kind->options : "", extra, NULL);

	crash->options = g_strsplit(options, " ", -1);
	crash->sanitizer = "";
	for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++)
		if (strstr(options, sanitizers[i]))
			crash->sanitizer = sanitizers[i];
}

kf_crash *kf_crash_parse(const char *text, size_t size)
{
	g_autoptr(kf_report) report = size ? kf_report_find(text, size) : NULL;
	if (!report)
		return NULL;

	kf_suspects suspects = kf_stack_suspects(report);
	g_autoptr(GPtrArray) frames = suspects.frames;
	const kf_kind *kind = report->kind;
	const char *function =
		kf_report_is_mixed(report) ? NULL : kf_blame_function(kind, &suspects);
	kf_crash *crash = g_new0(kf_crash, 1);

	kf_title_set(crash, report, function);
	crash->type = kf_kind_type(kind, crash->title);
	crash->corruption = kf_report_corruption(report);
	if (!crash->corruption && !function && strstr(kind->title, "$F"))
		crash->corruption = "its stack trace ends before any function to blame";
	crash->report = g_strconcat(report->lead_in->str, report->text->str, NULL);
	crash->frames = copy_stack(kf_stack_main(report));
	crash->alloc_frames = copy_stack(kf_stack_under(report, 0, alloc_heading));
	crash->free_frames = copy_stack(kf_stack_under(report, 0, free_heading));
	crash->other_frames = copy_stack(other_stack(report));
	crash->guilty_file = kf_blame_file(report, frames);
	set_needs(crash, kind);
	return crash;
}

void kf_crash_free(kf_crash *crash)
{
	if (!crash)
		return;
	g_free(crash->title);
	g_ptr_array_unref(crash->alt_titles);
	g_free(crash->function);
	g_free(crash->guilty_file);
	g_free(crash->report);
	g_ptr_array_unref(crash->frames);
	g_ptr_array_unref(crash->alloc_frames);
	g_ptr_array_unref(crash->free_frames);
	g_ptr_array_unref(crash->other_frames);
	g_strfreev(crash->options);
	g_free(crash);
}

static bool goes_by(const kf_crash *crash, const char *title)
{
	return !g_str_has_suffix(title, " in corrupted") &&
	       (g_str_equal(crash->title, title) ||
		g_ptr_array_find_with_equal_func(crash->alt_titles, title, g_str_equal, NULL));
}

bool kf_crash_same_bug(const kf_crash *a, const kf_crash *b)
{
	for (unsigned i = 0; i < a->alt_titles->len; i++)
		if (goes_by(b, a->alt_titles->pdata[i]))
			return true;
	return goes_by(b, a->title);
}

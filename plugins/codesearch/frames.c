/* The functions of a crash's stacks, for a model's first prompt. */
#include <string.h>

#include "definition.h"
#include "lib/crash/crash.h"
#include "tools.h"

#define BUDGET (24 << 10)
#define MOST_LINES 120 /* of one function */
#define MOST_FRAMES_TRIED 30

typedef struct {
	kflow_call *call;
	const kf_crash *crash;
	const char *arch;
	GHashTable *shown; /* "path:line" */
	GString *out;
} printer;

/* Of twins, the one that has the frame's line. */
static const kf_definition *pick_function(const GPtrArray *matches, unsigned line)
{
	const kf_definition *picked = NULL;

	for (unsigned i = 0; i < matches->len; i++) {
		const kf_definition *each = matches->pdata[i];

		if (each->kind == KF_C_FUNCTION && !each->is_declaration &&
		    (!picked || (each->first->line <= line && line <= each->last->line)))
			picked = each;
	}
	return picked;
}

/* A long function is shown from its head, and then around LINE. */
static void print_function(GString *out, const source *file, const kf_definition *function,
			   unsigned line)
{
	const unsigned head = MOST_LINES / 6, before = MOST_LINES / 2;
	unsigned first = function->first->line, last = function->last->line, room = MOST_LINES;

	if (last - first >= MOST_LINES && line > first + head + before) {
		source_print(file, out, first, first + head - 1);
		g_string_append(out, "...\n");
		first = line - before;
		room -= head;
	}
	source_print(file, out, first, MIN(last, first + room - 1));
	if (last >= first + room)
		g_string_append_printf(out, "... (it ends at line %u)\n", last);
}

/* Returns whether the function is in the output, now or from before. */
static bool print_found(printer *p, const char *role, const kf_frame *frame, const source *file,
			const GPtrArray *matches)
{
	const kf_definition *function = pick_function(matches, frame->line);
	bool is_blamed = !g_strcmp0(frame->function, p->crash->function);

	if (!function || (!is_blamed && kf_file_is_service(file->path)))
		return false;
	if (!g_hash_table_add(p->shown,
			      g_strdup_printf("%s:%u", file->path, function->first->line)))
		return true;

	bool has_line = !g_strcmp0(frame->file, file->path) &&
			function->first->line <= frame->line && frame->line <= function->last->line;

	g_string_append_printf(p->out, "%s%s: %s in %s", p->out->len ? "\n" : "", role,
			       function->name, file->path);
	if (has_line)
		g_string_append_printf(p->out, ", at line %u", frame->line);
	g_string_append_c(p->out, '\n');
	print_function(p->out, file, function, has_line ? frame->line : 0);
	return true;
}

/* Where the report names the file and the function is still there, no search is needed. */
static bool print_frame(printer *p, const char *role, const kf_frame *frame)
{
	bool has_file = frame->file && kflow_read(p->call, KFLOW_CURRENT, frame->file);
	g_autoptr(json_t) args =
		json_pack("{s:o, s:o, s:s}", "Name", json_of(frame->function), "ContextFile",
			  json_of(has_file ? frame->file : ""), "TargetArch", p->arch);
	g_auto(lookup) asked = { 0 };
	g_auto(answer) found = { 0 };
	unsigned position = 0;

	if (!lookup_init(&asked, p->call, args))
		return false;

	g_autoptr(GPtrArray) matches = has_file ? lookup_matches(&asked, asked.context) : NULL;
	if (matches && pick_function(matches, 0))
		return print_found(p, role, frame, asked.context, matches);
	if (frame->file && kf_file_is_service(frame->file))
		return false;
	return lookup_find(&asked) && answer_next(&found, &asked, &position) && found.file &&
	       print_found(p, role, frame, found.file, found.matches);
}

/* Prints up to WANTED functions from the frame *NEXT on. */
static void print_stack(printer *p, const char *role, const GPtrArray *frames, unsigned *next,
			unsigned wanted)
{
	while (wanted && *next < MIN(frames->len, MOST_FRAMES_TRIED) && p->out->len < BUDGET &&
	       !kflow_cancelled(p->call))
		wanted -= print_frame(p, role, frames->pdata[(*next)++]);
}

/* The top of each stack comes before the depth of any. */
static void print_crash(printer *p)
{
	const kf_crash *crash = p->crash;
	unsigned crashed = 0;

	print_stack(p, "Crashed", crash->frames, &crashed, 1);
	print_stack(p, "Called from", crash->frames, &crashed, 2);
	print_stack(p, "Freed", crash->free_frames, &(unsigned){ 0 }, 2);
	print_stack(p, "The other task", crash->other_frames, &(unsigned){ 0 }, 2);
	print_stack(p, "Allocated", crash->alloc_frames, &(unsigned){ 0 }, 1);
	print_stack(p, "Further up the crashed stack", crash->frames, &crashed, 1);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *report = kflow_string(args, "CrashReport", "");
	g_autoptr(kf_crash) crash = kf_crash_read(report, strlen(report), NULL);
	g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) out = g_string_new(NULL);
	printer p = { call, crash, kflow_string(args, "TargetArch", ""), shown, out };

	if (crash)
		print_crash(&p);
	return json_pack("{s:o}", "CrashSource", kflow_text(out->str, out->len));
}

const kflow_tool frames_tool = {
	KFLOW_TOOL_INIT,
	.name = "crash-source",
	.description = "Show the functions in which a kernel crashed, freed and allocated.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "A report, a log or syzbot's mail"),
		KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL,
			    "Whose definitions in arch/ to prefer; by default amd64's")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("CrashSource", KFLOW_STRING,
			    "Their numbered lines; empty if the tree has none of them")),
	.run = run,
};

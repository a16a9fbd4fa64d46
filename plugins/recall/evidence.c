#include "evidence.h"

#include <string.h>

#include "lib/crash/line.h"
#include "lib/crash/pattern.h"

#define MOST_LINES 2000
#define MOST_FRAMES 400
#define OPENING_LINES 4
#define MESSAGE_SIZE 2048
#define LONGEST_PATH 200
#define SUMMARY_FRAMES 8
#define SUMMARY_SIZE 400

static void add_frame(GPtrArray *stack, const kf_frame *from)
{
	if (stack->len == MOST_FRAMES)
		return;

	kf_frame *frame = g_memdup2(from, sizeof(*from));

	frame->function = g_strndup(from->function, strnlen(from->function, LONGEST_PATH));
	frame->file =
		from->file && strlen(from->file) <= LONGEST_PATH ? g_strdup(from->file) : NULL;
	g_ptr_array_add(stack, frame);
}

static void add_frames(GPtrArray *stack, const GPtrArray *frames)
{
	for (unsigned i = 0; i < frames->len; i++)
		add_frame(stack, frames->pdata[i]);
}

static void add_prose(GString *message, const char *text)
{
	if (text && message->len < MESSAGE_SIZE)
		g_string_append_printf(message, "%.200s\n", text);
}

/* Lockdep's chains and held locks, and where work was queued, are in none of kf_crash's stacks. */
static void read_lines(evidence *seen)
{
	static const char named[] = "\\(([^(){}]+)\\)\\{|belongs to the cache (\\S+)|"
				    "^Workqueue: (.*)|^Local variable (\\S+)";
	const char *at = seen->report, *end = at + strlen(at);
	GString *message = g_string_new(NULL);

	for (unsigned number = 0; at < end && number < MOST_LINES; number++) {
		g_autoptr(kf_line) line = kf_line_read(&at, end);
		kf_groups groups;

		kf_line_classify(line);
		if (line->role != KF_LINE_TEXT && line->role != KF_LINE_GUESS)
			add_frame(seen->stacks[STACK_ALL], &line->frame);
		if (number < OPENING_LINES && line->role == KF_LINE_TEXT) {
			g_autofree char *stated = kf_pattern_extract(
				"(?:^| )(?:\\./)?([\\w/+-]+\\.[chS]):\\d", line->text);

			if (stated)
				add_frame(seen->stacks[STACK_ALL],
					  &(kf_frame){ .function = "", .file = stated });
			if (!kf_pattern_match("^(?:CPU|Hardware name|Modules)", line->text, NULL))
				add_prose(message, line->text);
		} else if (kf_pattern_match(named, line->text, &groups)) {
			for (int i = 1; i <= 4; i++) {
				g_autofree char *name = kf_pattern_group(&groups, i);

				add_prose(message, name);
			}
		}
	}
	seen->message = g_string_free(message, FALSE);
}

/* decode_stacktrace.sh may leave the build's folder in front of every path. */
static size_t root_length(const GPtrArray *frames)
{
	const char *first = NULL;
	size_t length = 0;

	for (unsigned i = 0; i < frames->len; i++) {
		const char *file = ((kf_frame *)frames->pdata[i])->file;

		if (!file || *file != '/')
			continue;
		if (!first) {
			first = file;
			length = strlen(file);
		}
		while (first[length - 1] != '/' || strncmp(file, first, length) != 0)
			length--;
	}
	return length;
}

static void drop_root(char *file, size_t length)
{
	if (file && *file == '/' && strlen(file) > length)
		memmove(file, file + length, strlen(file + length) + 1);
}

static void make_relative(evidence *seen)
{
	size_t length = root_length(seen->stacks[STACK_ALL]);

	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		for (unsigned i = 0; i < seen->stacks[kind]->len; i++)
			drop_root(((kf_frame *)seen->stacks[kind]->pdata[i])->file, length);
	drop_root(seen->guilty, length);
}

static void take_crash(evidence *seen, kf_crash *crash)
{
	seen->title = g_steal_pointer(&crash->title);
	seen->type = crash->type;
	seen->function = g_steal_pointer(&crash->function);
	seen->guilty = g_steal_pointer(&crash->guilty_file);
	seen->report = g_steal_pointer(&crash->report);
	add_frames(seen->stacks[STACK_MAIN], crash->frames);
	add_frames(seen->stacks[STACK_ALLOC], crash->alloc_frames);
	add_frames(seen->stacks[STACK_FREE], crash->free_frames);
	add_frames(seen->stacks[STACK_OTHER], crash->other_frames);
}

static void blame_first_lead(evidence *seen)
{
	g_autoptr(GPtrArray) leads = evidence_leads(seen, STACK_MAIN, 1);

	if (leads->len) {
		g_free(seen->guilty);
		seen->guilty = g_strdup(leads->pdata[0]);
	}
}

evidence *evidence_read(const char *text)
{
	g_autoptr(kf_crash) crash = kf_crash_read(text, strlen(text), NULL);
	evidence *seen = g_new0(evidence, 1);

	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		seen->stacks[kind] = g_ptr_array_new_with_free_func(kf_frame_free);
	if (crash) {
		take_crash(seen, crash);
	} else {
		seen->title = g_strdup("");
		seen->type = "";
		seen->report = g_strdup(text);
	}
	read_lines(seen);
	if (!seen->stacks[STACK_MAIN]->len)
		add_frames(seen->stacks[STACK_MAIN], seen->stacks[STACK_ALL]);

	bool is_misjudged = !seen->guilty || *seen->guilty == '/';

	make_relative(seen);
	if (is_misjudged)
		blame_first_lead(seen);
	return seen;
}

void evidence_free(evidence *seen)
{
	if (!seen)
		return;
	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		g_ptr_array_unref(seen->stacks[kind]);
	g_free(seen->title);
	g_free(seen->function);
	g_free(seen->guilty);
	g_free(seen->report);
	g_free(seen->message);
	g_free(seen);
}

void evidence_place(evidence *seen, GHashTable *files)
{
	for (stack_kind kind = 0; kind < STACK_COUNT; kind++) {
		for (unsigned i = 0; i < seen->stacks[kind]->len; i++) {
			kf_frame *frame = seen->stacks[kind]->pdata[i];

			if (!frame->file)
				frame->file = g_strdup(g_hash_table_lookup(files, frame->function));
		}
	}
	if (!seen->guilty || kf_file_is_service(seen->guilty))
		blame_first_lead(seen);
}

bool frame_is_telling(const kf_frame *frame)
{
	return !frame->file || !kf_file_is_service(frame->file);
}

GPtrArray *evidence_leads(const evidence *seen, stack_kind kind, unsigned limit)
{
	GPtrArray *leads = g_ptr_array_new();

	for (unsigned i = 0; i < seen->stacks[kind]->len && leads->len < limit; i++) {
		const kf_frame *frame = seen->stacks[kind]->pdata[i];

		if (frame->file && frame_is_telling(frame) &&
		    !g_ptr_array_find_with_equal_func(leads, frame->file, g_str_equal, NULL))
			g_ptr_array_add(leads, frame->file);
	}
	return leads;
}

char *evidence_summary(const evidence *seen)
{
	const GPtrArray *stack = seen->stacks[STACK_MAIN];
	g_autoptr(GString) text = g_string_new(*seen->title ? seen->title : seen->message);

	g_string_append_printf(text, "\n%s\n", seen->guilty ?: "");
	for (unsigned i = 0, taken = 0; i < stack->len && taken < SUMMARY_FRAMES; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (frame_is_telling(frame)) {
			g_string_append_printf(text, " %s", frame->function);
			taken++;
		}
	}
	/* To a model that was made for prose, an underscore is a token like any other. */
	g_strdelimit(text->str, "_/", ' ');
	return g_utf8_make_valid(text->str, MIN(text->len, SUMMARY_SIZE));
}

/* What the report alone says for a file. */
#include <math.h>
#include <string.h>

#include "candidates.h"
#include "lib/crash/pattern.h"
#include "lib/tree/path.h"

#define MOST_LEADS 12
#define WORDY_FRAMES 6

#define AS_NAME(NAME) #NAME,
const char *const feature_names[FEATURE_COUNT] = { FEATURES(AS_NAME) };

/* What is worked out once for all files. */
typedef struct {
	const evidence *seen;
	GPtrArray *leads[STACK_COUNT];
	GStrv title_words, message_words, stack_words;
} clues;

size_t folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (size_t)(slash + 1 - path) : 0;
}

bool in_same_folder(const char *a, const char *b)
{
	return folder_length(a) == folder_length(b) && strncmp(a, b, folder_length(a)) == 0;
}

static void describe_crash(double *features, const char *type)
{
	features[F_is_use_after_free] = kf_pattern_match("FREE", type, NULL);
	features[F_is_leak] = g_str_equal(type, "LEAK");
	features[F_is_uninit] = kf_pattern_match("KMSAN", type, NULL);
	features[F_is_lockup] = kf_pattern_match("LOCKDEP|HANG|ATOMIC", type, NULL);
	features[F_is_race] = kf_pattern_match("KCSAN", type, NULL);
	features[F_is_assertion] = kf_pattern_match("^(?:WARNING|BUG)$", type, NULL);
	features[F_is_bounds] = kf_pattern_match("UBSAN|^KASAN-(?:READ|WRITE)", type, NULL);
}

/* The share of the words of NAME, SIZE bytes long, that are among WORDS. */
static double share_among(const char *name, size_t size, GStrv words)
{
	g_autofree char *text = g_strndup(name, size);
	g_auto(GStrv) own = words_of(text);
	double found = 0;

	for (char **word = own; *word; word++)
		found += g_strv_contains((const char *const *)words, *word);
	return found / MAX(1, g_strv_length(own));
}

static void describe_path(double *features, const char *path, const clues *known)
{
	const char *guilty = known->seen->guilty ?: "", *name = path + folder_length(path);
	unsigned depth = kf_path_shared_folders(path, path);

	features[F_service] = kf_file_is_service(path);
	features[F_header] = g_str_has_suffix(path, ".h");
	features[F_depth] = MIN(depth, 5) / 2.0;
	features[F_in_driver] =
		kf_pattern_match("^(?:drivers|sound)/(?!base/|\\w+/core/)", path, NULL);
	features[F_in_filesystem] = g_str_has_prefix(path, "fs/") && depth > 1;
	features[F_in_protocol] = kf_pattern_match("^net/(?!core/)\\w+/", path, NULL);
	features[F_name_in_title] = share_among(name, strlen(name), known->title_words);
	features[F_name_in_message] = share_among(name, strlen(name), known->message_words);
	features[F_name_in_stack] = share_among(name, strlen(name), known->stack_words);
	features[F_folder_in_message] = share_among(path, name - path, known->message_words);
	features[F_beside_guilty] = in_same_folder(path, guilty);
	features[F_near_guilty] = (double)kf_path_shared_folders(path, guilty) / MAX(1, depth);
}

static double nearness(const GPtrArray *files, const char *path)
{
	unsigned place;

	if (!g_ptr_array_find_with_equal_func((GPtrArray *)files, path, g_str_equal, &place))
		return 0;
	return 1.0 / (1 + place);
}

static bool is_in(const kf_frame *frame, const char *path)
{
	return frame->file && g_str_equal(frame->file, path);
}

/* The index of the first frame in PATH, or the number of frames. */
static unsigned first_frame(const GPtrArray *stack, const char *path)
{
	unsigned i = 0;

	while (i < stack->len && !is_in(stack->pdata[i], path))
		i++;
	return i;
}

static void count_frames(double *features, const char *path, const evidence *seen)
{
	const GPtrArray *places = seen->stacks[STACK_ALL];
	unsigned own = 0, in_folder = 0;

	for (unsigned i = 0; i < places->len; i++) {
		const kf_frame *frame = places->pdata[i];

		if (!frame->file || !in_same_folder(frame->file, path))
			continue;
		in_folder++;
		if (!is_in(frame, path))
			continue;
		own++;
		features[F_first_of_folder] += in_folder == 1;
		features[F_stated] = features[F_stated] != 0 || i == 0;
		if (seen->function && g_str_equal(frame->function, seen->function))
			features[F_blamed] = 1;
	}
	features[F_in_report] = own > 0;
	features[F_frames] = log1p(own);
	features[F_folder_frames] = log1p(in_folder);
}

static const char *without_underscores(const char *name)
{
	return name + strspn(name, "_");
}

static void describe_functions(double *features, const char *path, const evidence *seen)
{
	const GPtrArray *places = seen->stacks[STACK_ALL];
	const char *blamed = without_underscores(seen->function ?: "");
	size_t prefix = strcspn(blamed, "_") + 1;

	for (unsigned i = 0; i < places->len; i++) {
		const kf_frame *frame = places->pdata[i];

		if (!is_in(frame, path))
			continue;
		if (*blamed && strncmp(without_underscores(frame->function), blamed, prefix) == 0)
			features[F_shares_prefix] = 1;
		/* The only hint of a file's size, and a larger file has more room for bugs. */
		features[F_highest_line] =
			MAX(features[F_highest_line], log1p(frame->line / 500.0));
	}
}

static void describe_calls(double *features, const char *path, const GPtrArray *stack)
{
	unsigned calls = 0, inlined = 0;

	for (unsigned i = 0; i < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (!frame->file || !in_same_folder(frame->file, path))
			continue;
		features[F_last_of_folder] = is_in(frame, path);
		calls += is_in(frame, path) && !frame->inlined;
		inlined += is_in(frame, path) && frame->inlined;
	}
	features[F_calls] = log1p(calls);
	features[F_only_inlined] = inlined && !calls;
}

static void describe_place(double *features, const char *path, const clues *known)
{
	const evidence *seen = known->seen;
	const GPtrArray *main_stack = seen->stacks[STACK_MAIN];
	unsigned first = first_frame(main_stack, path);

	count_frames(features, path, seen);
	describe_functions(features, path, seen);
	describe_calls(features, path, main_stack);
	features[F_guilty] = seen->guilty && g_str_equal(path, seen->guilty);
	if (first < main_stack->len) {
		features[F_innermost] = 1.0 / (1 + first);
		features[F_order_main] = 1 - (double)first / main_stack->len;
	}
	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		features[F_lead_main + kind] = nearness(known->leads[kind], path);
	for (stack_kind kind = 0; kind < STACK_ALL; kind++)
		features[F_stacks] +=
			first_frame(seen->stacks[kind], path) < seen->stacks[kind]->len;
}

static GStrv words_of_stack(const GPtrArray *stack)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (unsigned i = 0, taken = 0; i < stack->len && taken < WORDY_FRAMES; i++) {
		const kf_frame *frame = stack->pdata[i];

		g_string_append_printf(names, "%s ", frame->function);
		taken += frame_is_telling(frame);
	}
	return words_of(names->str);
}

void candidates_read_report(GPtrArray *candidates, const evidence *seen)
{
	g_auto(GStrv) title = words_of(seen->title);
	g_auto(GStrv) message = words_of(seen->message);
	g_auto(GStrv) stack = words_of_stack(seen->stacks[STACK_MAIN]);
	clues known = { seen, .title_words = title, .message_words = message,
			.stack_words = stack };

	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		known.leads[kind] = evidence_leads(seen, kind, MOST_LEADS);
	for (unsigned i = 0; i < candidates->len; i++) {
		candidate *file = candidates->pdata[i];

		describe_crash(file->features, seen->type);
		describe_path(file->features, file->path, &known);
		describe_place(file->features, file->path, &known);
	}
	for (stack_kind kind = 0; kind < STACK_COUNT; kind++)
		g_ptr_array_unref(known.leads[kind]);
}

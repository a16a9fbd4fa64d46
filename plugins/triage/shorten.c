#include "shorten.h"

#include <string.h>

#include "lib/text.h"

#define FILE_START "\ndiff --git "
#define NOTE_SIZE 100
/* Room for a file's name and the note. */
#define LEAST_SHARE 400

typedef struct {
	const char *text;
	size_t size;
} part;

static GArray *split_patch(const char *patch, size_t size)
{
	GArray *parts = g_array_new(FALSE, FALSE, sizeof(part));

	for (const char *at = patch, *end = patch + size, *next; at < end; at = next) {
		next = memmem(at, end - at, FILE_START, strlen(FILE_START));
		next = next ? next + 1 : end;
		g_array_append_vals(parts, &(part){ at, next - at }, 1);
	}
	return parts;
}

static size_t total_size(const GArray *parts, size_t share)
{
	size_t total = 0;

	for (unsigned i = 0; i < parts->len; i++)
		total += MIN(g_array_index(parts, part, i).size, share);
	return total;
}

static size_t largest_share(const GArray *parts, size_t limit)
{
	size_t low = LEAST_SHARE, high = limit;

	while (low < high) {
		size_t middle = high - (high - low) / 2;

		if (total_size(parts, middle) <= limit)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void add_part(GString *text, const part *whole, size_t share)
{
	if (whole->size <= share) {
		g_string_append_len(text, whole->text, whole->size);
		return;
	}

	const char *newline = memrchr(whole->text, '\n', share - NOTE_SIZE);
	const char *cut = newline ? newline + 1 : whole->text;
	g_string_append_len(text, whole->text, cut - whole->text);
	g_string_append_printf(text, "[Cut to fit: %zu more lines of %s are not shown.]\n",
			       kf_count_lines(cut, whole->text + whole->size - cut),
			       g_str_has_prefix(whole->text, &FILE_START[1]) ? "this file's diff"
									     : "the message");
}

GString *shorten_patch(const char *patch, size_t size, size_t limit)
{
	if (size <= limit)
		return g_string_new_len(patch, size);

	g_autoptr(GArray) parts = split_patch(patch, size);
	size_t share = largest_share(parts, limit);
	GString *text = g_string_new(NULL);
	unsigned shown = 0;

	for (size_t used = 0; shown < parts->len; shown++) {
		const part *next = &g_array_index(parts, part, shown);

		used += MIN(next->size, share);
		if (shown && used > limit)
			break;
		add_part(text, next, share);
	}
	if (shown < parts->len)
		g_string_append_printf(text,
				       "[Cut to fit: the diffs of %u more files are not shown.]\n",
				       parts->len - shown);
	return text;
}

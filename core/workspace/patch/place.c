/*
 * git edits the file hunk by hunk, and searches outwards from the line that the header names,
 * among the lines that no hunk has touched. That is quadratic. Here the old lines stay where they
 * are, an index gives the few places worth trying, and a Fenwick tree tells which line of git's
 * edited file each of them would be.
 */
#include "workspace/patch/place.h"

#define NOWHERE G_MAXUINT

enum {
	TAKEN = 1,        /* an earlier hunk covers this line */
	AFTER_INSERT = 2, /* an earlier hunk put lines just above it */
};

typedef struct {
	unsigned start, count, hunk;
} placement;

typedef struct {
	const kf_placing *placing;
	kf_cr_rule rule;
	const kf_line *lines;
	unsigned count;
	guint8 *marks;
	int *growth; /* the Fenwick tree */
	/* The lines with hash H are by_hash[bucket[H % count]] up to the next bucket, in order. */
	unsigned *bucket, *by_hash;
	GArray *placements;
} image;

static void image_clear(image *file)
{
	g_free(file->marks);
	g_free(file->growth);
	g_free(file->bucket);
	g_free(file->by_hash);
	g_array_unref(file->placements);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(image, image_clear)

static unsigned bucket_of(const image *file, const kf_line *line)
{
	return kf_line_hash(line) % (file->count + 1);
}

static void index_lines(image *file)
{
	g_autofree unsigned *buckets = g_new(unsigned, file->count + 1);

	file->bucket = g_new0(unsigned, file->count + 2);
	file->by_hash = g_new(unsigned, file->count + 1);
	for (unsigned i = 0; i < file->count; i++) {
		buckets[i] = bucket_of(file, &file->lines[i]);
		file->bucket[buckets[i]]++;
	}
	for (unsigned i = 0; i <= file->count; i++)
		file->bucket[i + 1] += file->bucket[i];
	for (unsigned i = file->count; i-- > 0;)
		file->by_hash[--file->bucket[buckets[i]]] = i;
}

/* Old line LINE, and all below it, move down by GROWTH. */
static void shift(image *file, unsigned line, int growth)
{
	for (unsigned i = line + 1; i <= file->count + 1; i += i & -i)
		file->growth[i] += growth;
}

/* Where old line LINE is by now. */
static long position(const image *file, unsigned line)
{
	long at = line;

	for (unsigned i = line + 1; i > 0; i -= i & -i)
		at += file->growth[i];
	return at;
}

/* The first old line that is at TARGET or below it. */
static unsigned line_at(const image *file, long target)
{
	unsigned low = 0, high = file->count;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if (position(file, middle) < target)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool fits(const image *file, const kf_line *wanted, unsigned count, long start)
{
	--*file->placing->budget;
	if (start < 0 || start + count > file->count)
		return false;
	for (unsigned i = 0; i < count; i++) {
		*file->placing->budget -= 1 + wanted[i].text.size / 256;
		if ((file->marks[start + i] & (i ? TAKEN | AFTER_INSERT : TAKEN)) ||
		    !kf_line_equal(&file->lines[start + i], &wanted[i]))
			return false;
	}
	return true;
}

static unsigned rarest_line(const image *file, const kf_line *wanted, unsigned count)
{
	unsigned rarest = 0, fewest = G_MAXUINT;

	for (unsigned i = 0; i < count && fewest > 1; i++) {
		const unsigned *bucket = &file->bucket[bucket_of(file, &wanted[i])];

		if (bucket[1] - bucket[0] < fewest) {
			fewest = bucket[1] - bucket[0];
			rarest = i;
		}
	}
	return rarest;
}

static const unsigned *first_at_least(const unsigned *begin, const unsigned *end, unsigned value)
{
	while (begin < end) {
		const unsigned *middle = begin + (end - begin) / 2;

		if (*middle < value)
			begin = middle + 1;
		else
			end = middle;
	}
	return begin;
}

/* The nearest fit to TARGET. Of two that are as near, the lower in the file. */
static unsigned search(image *file, const kf_line *wanted, unsigned count, long target)
{
	unsigned near = line_at(file, target);

	if (!count || (position(file, near) == target && fits(file, wanted, count, near)))
		return near;
	if (!file->bucket)
		index_lines(file);

	unsigned key = rarest_line(file, wanted, count);
	const unsigned *bucket = &file->bucket[bucket_of(file, &wanted[key])];
	const unsigned *end = file->by_hash + bucket[1];
	const unsigned *begin = first_at_least(file->by_hash + bucket[0], end, key);
	const unsigned *down = first_at_least(begin, end, near + key), *up = down;

	while ((up > begin || down < end) && *file->placing->budget > 0) {
		bool go_down = up == begin ||
			       (down < end && position(file, *down - key) - target <=
						      target - position(file, up[-1] - key));
		unsigned start = (go_down ? *down++ : *--up) - key;

		*file->placing->budget -= 8;
		if (fits(file, wanted, count, start))
			return start;
	}
	return NOWHERE;
}

static unsigned find_place(image *file, const kf_hunk *hunk)
{
	kf_side from = file->placing->from;
	unsigned count = hunk->count[from];
	g_autofree kf_line *wanted = kf_hunk_lines(hunk, from, file->rule);
	/* Only a file's edge leaves a hunk short of context, so the hunk must stay at that edge. */
	bool at_top = hunk->start[from] <= (file->placing->has_context ? 1 : 0);
	bool at_end = file->placing->has_context && !hunk->trailing;

	if (!at_top && !at_end)
		return search(file, wanted, count, MAX(hunk->start[!from], 1) - 1);

	long start = at_top ? line_at(file, 0) : (long)file->count - count;
	if (!fits(file, wanted, count, start) || (at_top && count && position(file, start) != 0))
		return NOWHERE;
	if (at_end && position(file, start) + count != position(file, file->count))
		return NOWHERE;
	return start;
}

static void take_place(image *file, unsigned index, unsigned start)
{
	const kf_hunk *hunk = &g_array_index(file->placing->file->hunks, kf_hunk, index);
	kf_side from = file->placing->from;
	placement place = { start, hunk->count[from], index };

	for (unsigned line = start; line < start + place.count; line++) {
		file->marks[line] |= TAKEN;
		shift(file, line + 1, -1);
	}
	shift(file, start + place.count, hunk->count[!from]);
	file->marks[start + place.count] |= AFTER_INSERT;
	g_array_append_val(file->placements, place);
}

static int compare_placements(const void *first, const void *second)
{
	const placement *a = first, *b = second;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return !!a->count - !!b->count;
}

static void append_lines(GString *content, const kf_line *lines, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		kf_span_append(content, lines[i].text);
		if (lines[i].newline)
			g_string_append_c(content, '\n');
	}
}

static GBytes *assemble(image *file)
{
	GString *content = g_string_new(NULL);
	kf_side to = !file->placing->from;
	unsigned done = 0;

	g_array_sort(file->placements, compare_placements);
	for (unsigned i = 0; i < file->placements->len; i++) {
		const placement *place = &g_array_index(file->placements, placement, i);
		const kf_hunk *hunk =
			&g_array_index(file->placing->file->hunks, kf_hunk, place->hunk);
		g_autofree kf_line *lines = kf_hunk_lines(hunk, to, file->rule);

		if (place->start > done)
			append_lines(content, file->lines + done, place->start - done);
		append_lines(content, lines, hunk->count[to]);
		done = MAX(done, place->start + place->count);
	}
	append_lines(content, file->lines + done, file->count - done);
	return g_string_free_to_bytes(content);
}

static GBytes *place_all(const kf_placing *placing, kf_cr_rule rule, const GArray *lines,
			 GError **error)
{
	const GArray *hunks = placing->file->hunks;
	g_auto(image) file = {
		.placing = placing,
		.rule = rule,
		.lines = (const kf_line *)lines->data,
		.count = lines->len,
		.marks = g_new0(guint8, lines->len + 1),
		.growth = g_new0(int, lines->len + 2),
		.placements = g_array_new(FALSE, FALSE, sizeof(placement)),
	};

	for (unsigned i = 0; i < hunks->len; i++) {
		unsigned start = find_place(&file, &g_array_index(hunks, kf_hunk, i));

		if (start == NOWHERE) {
			if (error)
				kf_fail_mismatch(placing, i, rule, lines, error);
			return NULL;
		}
		take_place(&file, i, start);
	}
	return assemble(&file);
}

GBytes *kf_place_hunks(const kf_placing *placing, kf_span content, GError **error)
{
	g_autoptr(GArray) lines = kf_lines_split(content, error);

	if (!lines)
		return NULL;
	if (!placing->file->saved_crlf)
		return place_all(placing, KF_CR_IS_CONTENT, lines, error);

	/* Some converters give a line that had a CR a second one, and some do not. */
	bool has_crlf = kf_span_ends(kf_span_take_raw(&content), "\r\n");
	for (unsigned i = 0; has_crlf && i < placing->file->hunks->len; i++)
		has_crlf = !kf_span_has(g_array_index(placing->file->hunks, kf_hunk, i).body,
					"\r\r\n");

	GBytes *kept = has_crlf ? place_all(placing, KF_CR_KEEP, lines, NULL) : NULL;
	return kept ? kept : place_all(placing, KF_CR_DROP, lines, error);
}

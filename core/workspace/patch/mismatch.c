/* Why a hunk does not apply. This runs once, after the search has failed. */
#include "workspace/patch/place.h"

/* Enough of a hunk to tell where it belongs. */
#define LINES_TO_COMPARE 64

typedef struct {
	const kf_line *wanted;
	unsigned count;
	unsigned start; /* the line of the file at which they fit best */
	unsigned same;  /* how many are the same there, before the first that is not */
	unsigned alike; /* the same, but for white space */
} likeness;

static unsigned *hash_lines(const kf_line *lines, unsigned count)
{
	unsigned *hashes = g_new(unsigned, count + 1);

	for (unsigned i = 0; i < count; i++)
		hashes[i] = kf_line_hash(&lines[i]);
	return hashes;
}

static likeness find_likest(const GArray *lines, const kf_line *wanted, unsigned count, long target)
{
	const kf_line *have = (const kf_line *)lines->data;
	g_autofree unsigned *have_hashes = hash_lines(have, lines->len);
	g_autofree unsigned *hashes = hash_lines(wanted, count);
	likeness best = { .wanted = wanted, .count = count };
	unsigned best_score = 0;

	for (unsigned start = 0; start < lines->len; start++) {
		unsigned length = MIN(MIN(count, LINES_TO_COMPARE), lines->len - start), score = 0;

		for (unsigned i = 0; i < length; i++)
			score += have_hashes[start + i] == hashes[i];
		if (score > best_score ||
		    (score == best_score && ABS(start - target) < ABS(best.start - target))) {
			best_score = score;
			best.start = start;
		}
	}

	unsigned length = MIN(count, lines->len - best.start);
	while (best.same < length &&
	       kf_line_equal(&have[best.start + best.same], &wanted[best.same]))
		best.same++;
	while (best.alike < length && have_hashes[best.start + best.alike] == hashes[best.alike])
		best.alike++;
	return best;
}

static const char *name_damage(const likeness *like, const kf_line *have, const kf_line *wanted)
{
	kf_span ours = have->text, theirs = wanted->text;

	if (like->alike < like->count)
		return "check that the patch was made for this commit";
	if (kf_span_equal(ours, theirs))
		return "only the newline at the end of the file differs";
	if (kf_span_drop(&ours, "\r") != kf_span_drop(&theirs, "\r") && kf_span_equal(ours, theirs))
		return "only the line endings (CRLF, LF) differ";
	return "only whitespace differs, so a mail client or an editor has damaged the patch; get the original";
}

static char *describe(const likeness *like, const GArray *lines)
{
	if (like->same == like->count)
		return g_strdup_printf(
			"its lines are at line %u, but it overlaps another hunk, or its context ties it to the start or end of the file",
			like->start + 1);

	/* A line whose words differ says more than one whose white space does. */
	unsigned index = like->alike < like->count ? like->alike : like->same;
	unsigned number = like->start + index;
	g_autofree char *wanted = kf_line_quote(like->wanted[index].text);

	if (number >= lines->len)
		return g_strdup_printf("the file ends where the patch expects %s", wanted);

	const kf_line *line = &g_array_index(lines, kf_line, number);
	g_autofree char *have = kf_line_quote(line->text);
	return g_strdup_printf("line %u is %s, but the patch expects %s; %s", number + 1, have,
			       wanted, name_damage(like, line, &like->wanted[index]));
}

static char *find_cause(const kf_placing *placing, unsigned index, kf_cr_rule rule,
			const GArray *lines)
{
	const kf_hunk *hunk = &g_array_index(placing->file->hunks, kf_hunk, index);
	kf_side from = placing->from;
	g_autofree kf_line *old = kf_hunk_lines(hunk, from, rule);
	g_autofree kf_line *new = kf_hunk_lines(hunk, !from, rule);
	likeness before = find_likest(lines, old, hunk->count[from], hunk->start[from] - 1L);
	likeness after = find_likest(lines, new, hunk->count[!from], hunk->start[!from] - 1L);

	if (*placing->budget <= 0)
		return g_strdup(
			"the file repeats itself so often that the search reached its limit");
	if (placing->file->open_ended && index + 1 == placing->file->hunks->len &&
	    before.same + 1 == before.count)
		return g_strdup("the patch is cut off in its last line; save it again");
	if (after.count && after.same == after.count &&
	    (before.alike < before.count || after.count > before.count))
		return g_strdup_printf("it is already applied, at line %u", after.start + 1);
	return describe(&before, lines);
}

bool kf_fail_mismatch(const kf_placing *placing, unsigned index, kf_cr_rule rule,
		      const GArray *lines, GError **error)
{
	const GArray *hunks = placing->file->hunks;
	kf_span header = g_array_index(hunks, kf_hunk, index).header;
	g_autofree char *cause = find_cause(placing, index, rule, lines);

	return kf_fail(error, KF_ERROR_INPUT, "hunk %u of %u (%.*s) does not apply: %s", index + 1,
		       hunks->len, (int)header.size, header.at, cause);
}

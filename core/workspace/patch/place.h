/* Applying a file's hunks to its content, each at the place that `git apply` would choose. */
#pragma once

#include "workspace/patch/hunk.h"

typedef struct {
	const kf_file_diff *file;
	kf_side from; /* KF_NEW undoes the diff */
	bool has_context;
	/* How many more lines may be compared. A file of equal lines would make the search cubic.
	 */
	gint64 *budget;
} kf_placing;

GBytes *kf_place_hunks(const kf_placing *placing, kf_span content, GError **error);

/* Says why hunk INDEX fits nowhere among LINES (kf_line), and returns false. */
bool kf_fail_mismatch(const kf_placing *placing, unsigned index, kf_cr_rule rule,
		      const GArray *lines, GError **error);

/* The files in which a fix may lie, and what speaks for each. */
#pragma once

#include "search.h"

/* So many of the likest bugs vote for the files that they were fixed in. */
#define VOTERS 40

/* clang-format off */
#define FEATURES(X) \
	/* Of the crash, and the same for every file. */ \
	X(is_use_after_free) X(is_leak) X(is_uninit) X(is_lockup) X(is_race) X(is_assertion) \
	X(is_bounds) X(best_likeness) X(has_vectors) \
	/* Of the path. */ \
	X(service) X(header) X(depth) X(in_driver) X(in_filesystem) X(in_protocol) \
	X(name_in_title) X(name_in_message) X(name_in_stack) X(folder_in_message) \
	X(beside_guilty) X(near_guilty) \
	/* Of its place in the report. */ \
	X(in_report) X(guilty) X(blamed) X(innermost) X(stated) X(frames) X(folder_frames) \
	X(first_of_folder) X(stacks) X(lead_main) X(lead_alloc) X(lead_free) X(lead_other) \
	X(lead_all) X(order_main) X(last_of_folder) X(highest_line) X(calls) X(only_inlined) \
	X(shares_prefix) \
	/* Of the memory. */ \
	X(fixes) X(fixed_lately) X(common) X(sightings) X(hit_rate) X(lead_sightings) \
	X(lead_hit_rate) X(function_hit_rate) X(function_misses) X(changed_before) \
	X(after_blamed) X(after_function) X(after_lead) X(after_folder) X(after_word) X(after_all) \
	X(votes) X(sharp_votes) X(likest) X(folder_votes) X(votes_by_crash) X(votes_by_fix) \
	X(after_guilty) X(unseen_fixes) X(namesakes) X(in_like_reports)
/* clang-format on */

typedef enum {
#define AS_ENUMERATOR(NAME) F_##NAME,
	FEATURES(AS_ENUMERATOR) FEATURE_COUNT
} feature;

extern const char *const feature_names[FEATURE_COUNT];

typedef struct {
	const char *path;
	const known_file *known; /* NULL if no fix in view touches it */
	double features[FEATURE_COUNT];
	double chance; /* that the fix lies in it; those of all candidates add up to 1 */
} candidate;

/*
 * The files that the report names, and those that memory ties to it, with their features. The bugs
 * of IN are scored and sorted. The paths are lent by IN.
 */
GPtrArray *candidates_find(const view *in, const evidence *seen, const search *found);
/* Two of its steps. */
void candidates_read_report(GPtrArray *candidates, const evidence *seen);
void candidates_read_memory(GPtrArray *candidates, const view *in, const evidence *seen,
			    const search *found);

/* Sets each one's chance, by the network in ranker.json, and puts the likeliest first. */
void candidates_rank(GPtrArray *candidates);

/* How long the part of PATH is that names its folder, with the last slash. */
size_t folder_length(const char *path);
bool in_same_folder(const char *a, const char *b);

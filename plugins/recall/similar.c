/* The first layer: the bugs that are most like the crash. */
#include <math.h>
#include <string.h>

#include "answer.h"

#define DIFF_SIZE 2000

json_t *json_of_share(double share)
{
	return json_real(round(share * 1000) / 1000);
}

GPtrArray *precedents_of(const view *in)
{
	g_autoptr(GHashTable) fixes = fix_set_new();
	GPtrArray *precedents = g_ptr_array_new();

	for (unsigned i = 0; i < in->bugs->len; i++)
		if (fix_set_add(fixes, in->bugs->pdata[i]))
			g_ptr_array_add(precedents, in->bugs->pdata[i]);
	return precedents;
}

static json_t *list_files(const instance *bug)
{
	json_t *files = json_array();

	for (unsigned i = 0; i < bug->file_count; i++)
		json_array_append_new(files, json_of(bug->files[i]->path));
	return files;
}

static json_t *start_of_diff(const char *diff)
{
	const char *cut = strlen(diff) > DIFF_SIZE ? g_strrstr_len(diff, DIFF_SIZE, "\n") : NULL;

	return kflow_text(diff, cut ? (size_t)(cut + 1 - diff) : strnlen(diff, DIFF_SIZE));
}

static json_t *describe(const view *in, const instance *bug, const kf_taxonomy *taxonomy)
{
	kf_each_row(row, in->memory,
		    "SELECT recall_details.title, fixes.title, status, hash, locality, "
		    "substr(diff, 1, ?3 + 1), (SELECT count(*) FROM versions WHERE bug = ?2 AND "
		    "series = 1) FROM recall_details, fixes WHERE number = ?1 AND bug = ?2",
		    "lsi", bug->number, bug->bug, DIFF_SIZE)
		return json_pack(
			"{so so so so so so so so so so sI so so}", "Id", json_of(bug->bug),
			"Title", json_of(kf_row_text(row, 0)), "BugType", json_of(bug->type),
			"Score", json_of_share(bug->likeness), "FixTitle",
			json_of(kf_row_text(row, 1)), "FixStatus", json_of(kf_row_text(row, 2)),
			"FixHash", json_of(kf_row_text(row, 3)), "Files", list_files(bug),
			"Patterns", kf_rules_json(taxonomy->fix_patterns, bug->patterns),
			"Locality", json_of(kf_row_text(row, 4)), "Versions",
			(json_int_t)kf_row_int(row, 6), "Reasons",
			kf_rules_json(taxonomy->categories, bug->categories), "Diff",
			start_of_diff(kf_row_text(row, 5)));
	return NULL;
}

json_t *answer_similar(const view *in, const GPtrArray *precedents, const kf_taxonomy *taxonomy,
		       unsigned limit)
{
	json_t *similar = json_array();

	for (unsigned i = 0; i < MIN(precedents->len, limit); i++)
		if (((instance *)precedents->pdata[i])->likeness > 0)
			json_array_append_new(similar,
					      describe(in, precedents->pdata[i], taxonomy));
	return similar;
}

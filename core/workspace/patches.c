/* The change as its author divided it: one patch after another, each with its own diff. */
#include "base/util.h"
#include "workspace/diff/diff.h"
#include "workspace/git.h"
#include "workspace/patch/apply.h"
#include "workspace/patch/text.h"
#include "workspace/source.h"

#define MOST_PATCHES 1000

static bool check_count(size_t count, GError **error)
{
	return count <= MOST_PATCHES ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "the change has %zu patches, and the limit is %d; choose a smaller one",
		       count, MOST_PATCHES);
}

static bool add_patch(json_t *list, const kf_source *source, const kf_patch_info *info,
		      kf_span notes, const kf_tree *from, const kf_tree *to, GError **error)
{
	g_autoptr(GString) diff = g_string_new(NULL);

	if (!kf_source_print_diff(source, from, to, diff, error))
		return false;
	json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "Author",
					      kf_json_text(info->author, -1), "Date",
					      kf_json_text(info->date, -1), "Subject",
					      kf_json_text(info->subject, -1), "Message",
					      kf_json_text(info->message, -1), "Headers",
					      kf_json_text(info->headers, -1), "Notes",
					      kf_json_text(notes.at, notes.size), "Diff",
					      kf_json_text(diff->str, diff->len)));
	return true;
}

/* What stands between the "---" line and the diff. */
static kf_span notes_of(const kf_patch *patch)
{
	kf_span preamble = kf_patch_text_below_scissors(patch->diff->preamble);
	kf_span message = kf_patch_text_message(preamble);
	kf_span rest = kf_span_from(preamble, message.at + message.size - preamble.at);

	return kf_span_is(kf_span_trim(kf_span_take(&rest)), "---") ? rest : (kf_span){ "", 0 };
}

/* Git names the base after the first diff, where nothing else is kept. */
static void note_base(json_t *first, const char *base)
{
	const char *notes = kf_json_string(first, "Notes");

	if (notes && base && !strstr(notes, "base-commit:"))
		json_object_set_new(first, "Notes",
				    json_sprintf("%s\nbase-commit: %s\n", notes, base));
}

static bool add_series(json_t *list, const kf_source *source, GError **error)
{
	g_autoptr(kf_tree) tree = kf_tree_copy(source->base);
	kf_apply_budget budget = KF_APPLY_BUDGET;

	if (!check_count(kf_series_length(source->series), error))
		return false;
	kf_each(const kf_patch, patch, source->series->patches) {
		g_autoptr(kf_tree) before = kf_tree_copy(tree);

		if (!kf_patch_apply(patch, false, tree, &budget, error) ||
		    !add_patch(list, source, &patch->info, notes_of(patch), before, tree, error))
			return false;
	}
	note_base(json_array_get(list, 0), kf_series_base_commit(source->series));
	return true;
}

static bool add_commit(json_t *list, const kf_source *source, const char *id, GError **error)
{
	g_autoptr(git_commit) commit = kf_repo_commit(source->repo, id, error);
	g_autoptr(git_commit) parent = NULL;

	if (!commit)
		return false;
	if (source->kind == KF_SOURCE_RANGE && git_commit_parentcount(commit) > 1)
		return true;
	git_commit_parent(&parent, commit, 0);

	const git_signature *signature = git_commit_author(commit);
	g_autoptr(kf_tree) before =
		parent ? kf_source_tree_of(source, parent) : kf_tree_copy(source->base);
	g_autoptr(kf_tree) after = kf_source_tree_of(source, commit);
	g_autofree char *author = g_strdup_printf("%s <%s>", signature->name, signature->email);
	kf_patch_info info = { author, "", (char *)git_commit_summary(commit) ?: "",
			       (char *)git_commit_body(commit) ?: "", "" };

	return add_patch(list, source, &info, (kf_span){ "", 0 }, before, after, error);
}

static bool add_commits(json_t *list, const kf_source *source, GError **error)
{
	g_auto(GStrv) ids = kf_source_list_commits(source, error);

	if (!ids || !check_count(g_strv_length(ids), error))
		return false;
	for (GStrv id = ids; *id; id++)
		if (!add_commit(list, source, *id, error))
			return false;
	return true;
}

static bool add_all(json_t *list, const kf_source *source, GError **error)
{
	static const kf_patch_info unsaid = { "", "", "", "", "" };

	if (source->series)
		return add_series(list, source, error);
	if (source->kind == KF_SOURCE_COMMIT || source->kind == KF_SOURCE_RANGE)
		return add_commits(list, source, error);
	return add_patch(list, source, &unsaid, (kf_span){ "", 0 }, source->base, source->start,
			 error);
}

json_t *kf_workspace_patches(kf_workspace *workspace, GError **error)
{
	g_autoptr(json_t) list = json_array();

	if (!kf_workspace_tree(workspace, KFLOW_BASE, error) ||
	    !add_all(list, workspace->source, error))
		return NULL;
	return g_steal_pointer(&list);
}

GBytes *kf_workspace_other_mails(const kf_workspace *workspace)
{
	const kf_series *series = workspace->source->series;

	return g_bytes_new(series ? series->other_mails->str : "",
			   series ? series->other_mails->len : 0);
}

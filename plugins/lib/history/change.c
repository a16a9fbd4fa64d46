/* Reading one commit of a kernel's. libgit2's own diff would visit all 80,000 files for each. */
#include "lib/crash/pattern.h"
#include "lib/history/history.h"
#include "lib/mail/text.h"

/* No fix comes near these. */
#define LARGEST_DIFF (1 << 20)
#define DEEPEST_FOLDER 64

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)

typedef struct {
	git_repository *repository;
	GString *text;
} printer;

static bool print_trees(printer *out, const char *folder, int depth, const git_oid *old_id,
			const git_oid *new_id);

static bool print_file(printer *out, const char *path, const git_oid *old_id, const git_oid *new_id)
{
	g_autoptr(git_blob) old = NULL;
	g_autoptr(git_blob) new = NULL;
	g_autoptr(git_patch) patch = NULL;
	git_buf text = { 0 };

	if ((old_id && git_blob_lookup(&old, out->repository, old_id) != 0) ||
	    (new_id && git_blob_lookup(&new, out->repository, new_id) != 0) ||
	    git_patch_from_blobs(&patch, old, path, new, path, NULL) != 0 ||
	    git_patch_to_buf(&text, patch) != 0)
		return false;
	g_string_append_len(out->text, text.ptr, text.size);
	git_buf_dispose(&text);
	return out->text->len <= LARGEST_DIFF;
}

static const git_oid *id_if(const git_tree_entry *entry, git_object_t type)
{
	return entry && git_tree_entry_type(entry) == type ? git_tree_entry_id(entry) : NULL;
}

/* Either may be NULL. */
static bool print_entries(printer *out, const char *folder, int depth, const git_tree_entry *old,
			  const git_tree_entry *new)
{
	if (old && new &&git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)))
		return true;

	g_autofree char *path =
		g_build_path("/", folder, git_tree_entry_name(new ? new : old), NULL);
	const git_oid *old_file = id_if(old, GIT_OBJECT_BLOB),
		      *new_file = id_if(new, GIT_OBJECT_BLOB);

	if ((old_file || new_file) && !print_file(out, path, old_file, new_file))
		return false;
	return print_trees(out, path, depth + 1, id_if(old, GIT_OBJECT_TREE),
			   id_if(new, GIT_OBJECT_TREE));
}

static const git_tree_entry *namesake(const git_tree *tree, const git_tree_entry *entry)
{
	return tree ? git_tree_entry_byname(tree, git_tree_entry_name(entry)) : NULL;
}

static bool print_trees(printer *out, const char *folder, int depth, const git_oid *old_id,
			const git_oid *new_id)
{
	g_autoptr(git_tree) old = NULL;
	g_autoptr(git_tree) new = NULL;
	const git_tree_entry *entry;

	if (depth > DEEPEST_FOLDER ||
	    (old_id && git_tree_lookup(&old, out->repository, old_id) != 0) ||
	    (new_id && git_tree_lookup(&new, out->repository, new_id) != 0))
		return false;
	for (size_t i = 0; new && (entry = git_tree_entry_byindex(new, i)); i++)
		if (!print_entries(out, folder, depth, namesake(old, entry), entry))
			return false;
	for (size_t i = 0; old && (entry = git_tree_entry_byindex(old, i)); i++)
		if (!namesake(new, entry) && !print_entries(out, folder, depth, entry, NULL))
			return false;
	return true;
}

/* "" if a shallow or partial clone lacks what it takes. */
static char *diff_of(git_commit *commit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(git_commit) parent = NULL;
	printer out = { git_commit_owner(commit), text };

	if (git_commit_parent(&parent, commit, 0) != 0 ||
	    !print_trees(&out, "", 0, git_commit_tree_id(parent), git_commit_tree_id(commit)))
		return g_strdup("");
	return g_utf8_make_valid(text->str, text->len);
}

static char *release_of(git_commit *commit)
{
	g_autoptr(git_blob) makefile = kf_history_file(commit, "Makefile");
	kf_span text = makefile ? kf_history_content(makefile) : (kf_span){ "", 0 };
	kf_groups found;

	if (!kf_pattern_search("(?m)^VERSION = (\\d+)\\nPATCHLEVEL = (\\d+)$", text.at, text.size,
			       &found))
		return NULL;
	return g_strdup_printf("%.*s.%.*s", (int)found.length[1], found.start[1],
			       (int)found.length[2], found.start[2]);
}

static char *valid(const char *text)
{
	return g_utf8_make_valid(text ? text : "", -1);
}

kf_commit *kf_history_commit(git_commit *commit, bool whole)
{
	kf_commit *read = g_new(kf_commit, 1);
	const char *body = git_commit_body(commit);

	*read = (kf_commit){
		.hash = g_strdup(git_oid_tostr_s(git_commit_id(commit))),
		.title = valid(git_commit_summary(commit)),
		.date = git_commit_author(commit)->when.time,
		.commit_date = git_commit_time(commit),
		.description = valid(whole ? body : NULL),
		.diff = whole ? diff_of(commit) : g_strdup(""),
		.upstream = body ? kf_text_upstream(body) : NULL,
	};
	if (read->upstream)
		read->tree = release_of(commit);
	return read;
}

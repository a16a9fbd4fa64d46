/* Which base and change the options mean, and the summary that tells the user. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "workspace/git.h"
#include "workspace/source.h"

#define LONGEST_SUBJECT 72

typedef struct {
	kf_source *source;
	git_commit *commit;
	char base_commit[KF_ID_SIZE];
	kf_tree *start;
	GString *summary; /* one line */
	GString *notes;   /* each after a newline */
} choice;

static void choice_clear(choice *self)
{
	git_commit_free(self->commit);
	kf_tree_free(self->start);
	g_string_free(self->summary, TRUE);
	g_string_free(self->notes, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choice, choice_clear)

static void copy_id(char id[KF_ID_SIZE], const git_commit *commit)
{
	git_oid_tostr(id, KF_ID_SIZE, git_commit_id(commit));
}

static void append_subject(GString *text, const char *subject)
{
	g_autofree char *excerpt = kf_text_excerpt(subject ? subject : "", LONGEST_SUBJECT);

	if (*excerpt)
		g_string_append_printf(text, " (\"%s\")", excerpt);
}

/* The way that kernel developers cite a commit. */
static void cite(GString *text, const char *before, git_commit *commit)
{
	g_string_append_printf(text, "%s%.12s", before, git_oid_tostr_s(git_commit_id(commit)));
	append_subject(text, git_commit_summary(commit));
}

static bool start_at(choice *self, const char *revision, GError **error)
{
	self->commit = kf_repo_commit(self->source->repo, revision, error);
	if (!self->commit)
		return false;
	self->start = kf_source_tree_of(self->source, self->commit);
	copy_id(self->base_commit, self->commit);
	return true;
}

static bool choose_commit(choice *self, GError **error)
{
	git_buf parent = { 0 };

	if (!start_at(self, self->source->rev, error))
		return false;

	/* From the header, as newer libgit2 hides the parents at a shallow clone's boundary. */
	bool has_parent = git_commit_header_field(&parent, self->commit, "parent") == 0;
	g_strlcpy(self->base_commit, has_parent ? parent.ptr : "", KF_ID_SIZE);
	git_buf_dispose(&parent);

	cite(self->summary, "commit ", self->commit);
	if (!has_parent)
		g_string_append(self->summary, ", which has no parent,");
	else if (git_commit_parentcount(self->commit) > 1)
		g_string_append_printf(self->summary, ", a merge, against its first parent %.12s",
				       self->base_commit);
	else
		g_string_append_printf(self->summary, " against its parent %.12s",
				       self->base_commit);
	return true;
}

/*
 * The base of A..B is where B left A. Against an A that has moved on, the change would also undo
 * all that A has gained since.
 */
static bool find_fork_point(choice *self, const char *name, const git_commit *upstream,
			    GError **error)
{
	char from[KF_ID_SIZE], to[KF_ID_SIZE];
	g_auto(kf_git) git = { 0 };

	copy_id(from, upstream);
	copy_id(to, self->commit);
	kf_git_init(&git, self->source->repo->path);

	g_autoptr(GBytes) found = kf_git_run(&git, error, "merge-base", from, to, NULL);
	if (!found)
		return false;

	bool related = g_bytes_get_size(found) >= KF_ID_SIZE;
	g_strlcpy(self->base_commit, related ? g_bytes_get_data(found, NULL) : from, KF_ID_SIZE);
	if (g_str_equal(self->base_commit, to))
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s holds no commits, as %s has them all; the older end comes first",
			       self->source->rev, name);
	if (!related)
		g_string_append(self->notes,
				"\nthe two ends share no history in this clone, so their "
				"trees are compared as they are");
	else if (!g_str_equal(self->base_commit, from))
		g_string_append_printf(self->notes,
				       "\n%s has moved on, so the base is where the branch left it",
				       name);
	return true;
}

static bool choose_range(choice *self, GError **error)
{
	const char *range = self->source->rev, *dots = strstr(range, "..");
	g_autofree char *from = dots == range ? g_strdup("HEAD") : g_strndup(range, dots - range);
	const char *to = dots + (dots[2] == '.' ? 3 : 2);
	g_autoptr(git_commit) upstream = kf_repo_commit(self->source->repo, from, error);

	if (!upstream || !start_at(self, *to ? to : "HEAD", error) ||
	    !find_fork_point(self, from, upstream, error))
		return false;
	g_string_append_printf(self->summary, "%s, from %.12s", range, self->base_commit);
	cite(self->summary, " to ", self->commit);
	return true;
}

/* Says how to get to the commit that the patch names as its base. NULL if that is the base. */
static char *advise_on_base(const choice *self)
{
	const char *wanted = kf_series_base_commit(self->source->series);

	if (!wanted || g_ascii_strncasecmp(wanted, self->base_commit, strlen(wanted)) == 0)
		return NULL;

	g_autoptr(git_commit) commit = kf_repo_commit(self->source->repo, wanted, NULL);
	if (commit)
		return g_strdup_printf("the patch names another base-commit; take it with --rev %s",
				       wanted);
	return g_strdup_printf("the patch names a base-commit that this repository lacks; "
			       "`git fetch` the tree that has it, then give --rev %s",
			       wanted);
}

static void describe_series(choice *self, const char *advice)
{
	const kf_series *series = self->source->series;
	const char *name = self->source->patch;
	size_t count = kf_series_length(series);

	if (count > 1)
		g_string_append_printf(self->summary, "%zu patches", count);
	else
		g_string_append(self->summary, "the patch");
	g_string_append_printf(self->summary, " from %s",
			       g_str_equal(name, "-") ? "standard input" : name);
	if (count == 1)
		append_subject(self->summary, kf_series_info(series, 0)->subject);
	cite(self->summary, " on ", self->commit);

	kf_each(const char, note, kf_series_notes(series))
		g_string_append_printf(self->notes, "\n%s", note);
	if (advice)
		g_string_append_printf(self->notes, "\n%s", advice);
	else if (kf_series_base_commit(series))
		g_string_append(self->summary, ", its base-commit,");
}

static bool choose_patch(choice *self, GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (!start_at(self, self->source->rev, error))
		return false;

	g_autofree char *advice = advise_on_base(self);
	if (!kf_series_apply(self->source->series, self->start, &failure))
		return kf_fail(error, kf_error_code_of(failure), "%s%s%s", failure->message,
			       advice ? "\n" : "", advice ? advice : "");
	describe_series(self, advice);
	return true;
}

static bool choose_worktree(choice *self, GError **error)
{
	const kf_repo *repo = self->source->repo;
	char hash[KF_ID_SIZE];

	if (git_repository_is_bare(repo->git))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"%s is a bare repository and has no working tree; use --rev or --patch",
			repo->path);
	if (!start_at(self, "HEAD", error) ||
	    !kf_worktree_read(repo, self->start, self->notes, error))
		return false;

	cite(self->summary, "the uncommitted changes on ", self->commit);
	kf_tree_hash(self->start, hash);
	if (g_str_equal(hash, kf_tree_root(self->start)))
		g_string_append(
			self->notes,
			"\nthere are none; without --worktree, the change is the last commit");
	return true;
}

static bool lacks(const kf_tree *tree, const char *path)
{
	kf_tree_entry entry;

	return kf_tree_stat(tree, path, &entry, NULL) && !entry.mode;
}

/* An unpacked tarball may lie inside some other repository, which is not what --src meant. */
static bool check_folder_belongs(const choice *self, GError **error)
{
	const kf_source *source = self->source;
	g_autofree char *real = realpath(source->folder, NULL);
	g_autofree char *root = g_strconcat(source->repo->path, "/", NULL);

	if (!source->folder_was_named || !real || !g_str_has_prefix(real, root) ||
	    !lacks(self->start, real + strlen(root)))
		return true;

	g_autoptr(git_commit) head = kf_repo_commit(source->repo, "HEAD", NULL);
	g_autoptr(kf_tree) tree = head ? kf_source_tree_of(source, head) : NULL;
	return (tree && !lacks(tree, real + strlen(root))) ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "%s is not a git repository, and the one around it does not track it; "
		       "make it one with `git init && git add -f . && git commit`, or give --src %s",
		       source->folder, source->repo->path);
}

bool kf_source_choose(kf_source *source, GError **error)
{
	static bool (*const choosers[])(choice *, GError **) = {
		[KF_SOURCE_COMMIT] = choose_commit,
		[KF_SOURCE_RANGE] = choose_range,
		[KF_SOURCE_PATCH] = choose_patch,
		[KF_SOURCE_WORKTREE] = choose_worktree,
	};
	g_auto(choice) self = {
		.source = source,
		.summary = g_string_new(NULL),
		.notes = g_string_new(NULL),
	};

	if (!choosers[source->kind](&self, error) || !check_folder_belongs(&self, error))
		return false;

	g_string_append_printf(self.summary, " in %s%s", source->repo->path, self.notes->str);
	source->summary = kf_text_printable(self.summary->str);
	source->start = g_steal_pointer(&self.start);
	copy_id(source->commit, self.commit);
	memcpy(source->base_commit, self.base_commit, KF_ID_SIZE);
	return true;
}

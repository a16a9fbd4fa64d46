#include "workspace/repo.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/util.h"
#include "workspace/git.h"

/* libgit2 1.5 leaks a little whenever one of its regular expressions does not match. */
#ifdef KF_SANITIZED
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

static int open_upwards(git_repository **git, const char *folder)
{
	kf_libgit2_start();
#if KF_LIBGIT2_SINCE(1, 4)
	/* None of these changes how objects and refs are read. */
	static const char *extensions[] = { "partialclone", "preciousobjects", "relativeworktrees",
					    "worktreeconfig" };

	git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
#endif
#if KF_LIBGIT2_SINCE(1, 5)
	/* check_owner() does this, with a message that says what to do. */
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
#endif
	__lsan_disable();
	int status = git_repository_open_ext(git, folder, 0, NULL);
	__lsan_enable();
	return status;
}

static char *root_of(const git_repository *git)
{
	const char *checkout = git_repository_workdir(git);

	return g_canonicalize_filename(checkout ? checkout : git_repository_path(git), NULL);
}

static bool fail_to_open(const char *folder, int status, GError **error)
{
	const char *reason = kf_libgit2_error();

	if (status == GIT_ENOTFOUND)
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s is not in a git repository; name one with --src, or make it one "
			       "with `git init && git add -f . && git commit`",
			       folder);
	if (strstr(reason, "objectformat") || strstr(reason, "sha256"))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"%s is a SHA-256 repository, which kflow cannot read; copy it into a "
			"SHA-1 one with `git fast-export --all | git -C NEW fast-import`",
			folder);
	if (strstr(reason, "refstorage"))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"%s keeps its refs in a reftable, which kflow cannot read; convert it "
			"with `git refs migrate --ref-format=files`",
			folder);
	return kf_fail(error, KF_ERROR_INPUT, "cannot open the repository at %s: %s", folder,
		       reason);
}

static bool is_ours(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_uid == geteuid();
}

/* Git knows all the ways in which a user can have declared another's repository safe. */
static bool check_owner(const kf_repo *repo, GError **error)
{
	g_auto(kf_git) git = { 0 };

	if (is_ours(repo->path) && is_ours(git_repository_path(repo->git)))
		return true;
	kf_git_init(&git, repo->path);

	g_autoptr(GBytes) trusted = kf_git_run(&git, NULL, "rev-parse", "--git-dir", NULL);
	g_autofree char *quoted = g_shell_quote(repo->path);
	return trusted ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "the repository at %s belongs to another user; run kflow as its owner, or "
		       "trust it with `git config --global --add safe.directory %s`",
		       repo->path, quoted);
}

static int note_remote(const git_config_entry *entry, void *data)
{
	if (!g_pattern_match_simple("remote.*.partialclonefilter", entry->name))
		return 0;

	const char *name = strchr(entry->name, '.') + 1;
	*(char **)data = g_strndup(name, strrchr(name, '.') - name);
	return 1;
}

/* Git would fetch what such a clone lacks. kflow neither uses the network nor writes to .git. */
static bool check_complete(const kf_repo *repo, GError **error)
{
	g_autoptr(git_config) config = NULL;
	g_autofree char *remote = NULL;

	if (git_repository_config(&config, repo->git) == 0)
		git_config_foreach(config, note_remote, &remote);
	return !remote ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "%s is a partial clone, which lacks files that kflow needs; complete it with "
		       "`git config --unset remote.%s.partialclonefilter && git fetch --refetch %s`, "
		       "or clone again without --filter",
		       repo->path, remote, remote);
}

/* Adds the folder at PATH and those that it borrows from. Like git, it skips one that is gone. */
static void add_object_folder(GPtrArray *folders, const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *alternates = NULL;

	if (!real || g_ptr_array_find_with_equal_func(folders, real, g_str_equal, NULL))
		return;
	g_ptr_array_add(folders, g_strdup(real));

	g_autofree char *list = g_build_filename(real, "info", "alternates", NULL);
	if (!g_file_get_contents(list, &alternates, NULL, NULL))
		return;

	g_auto(GStrv) lines = g_strsplit_set(alternates, "\r\n", -1);
	for (GStrv line = lines; *line; line++) {
		g_autofree char *other = g_canonicalize_filename(*line, real);
		g_autofree char *packs = g_build_filename(other, "pack", NULL);

		/* Workers may read these folders, so a line must not name just any. */
		if (**line != '#' && g_file_test(packs, G_FILE_TEST_IS_DIR))
			add_object_folder(folders, other);
	}
}

static GStrv find_object_folders(const git_repository *git)
{
	g_autofree char *own = g_build_filename(git_repository_commondir(git), "objects", NULL);
	GPtrArray *folders = g_ptr_array_new();

	add_object_folder(folders, own);
	g_ptr_array_add(folders, NULL);
	return (GStrv)g_ptr_array_free(folders, FALSE);
}

kf_repo *kf_repo_open(const char *folder, GError **error)
{
	g_autoptr(kf_repo) repo = g_new0(kf_repo, 1);
	int status = open_upwards(&repo->git, folder);

	if (status < 0) {
		fail_to_open(folder, status, error);
		return NULL;
	}
	repo->path = root_of(repo->git);
	repo->object_folders = find_object_folders(repo->git);
	if (!check_owner(repo, error) || !check_complete(repo, error))
		return NULL;
	return g_steal_pointer(&repo);
}

void kf_repo_free(kf_repo *repo)
{
	if (!repo)
		return;
	git_repository_free(repo->git);
	g_free(repo->path);
	g_strfreev(repo->object_folders);
	g_free(repo);
}

static int add_ref_name(const char *name, void *names)
{
	const char *kind_end = g_str_has_prefix(name, "refs/") ? strchr(name + 5, '/') : NULL;

	g_ptr_array_add(names, g_strdup(kind_end ? kind_end + 1 : name));
	return 0;
}

static bool fail_unknown(const kf_repo *repo, const char *revision, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	git_reference_foreach_name(repo->git, add_ref_name, names);
	if (names->len == 0 && git_repository_head_unborn(repo->git) == 1)
		return kf_fail(error, KF_ERROR_INPUT,
			       "the repository at %s has no commits yet; commit the tree first, or "
			       "name another with --src",
			       repo->path);

	/* In "v6.1~9" the name may well be right. */
	g_autofree char *hint =
		strpbrk(revision, "~^") ? g_strdup("") : kf_text_suggest(revision, names);
	const char *remedy =
		git_repository_is_shallow(repo->git) == 1
			? "; this is a shallow clone, which `git fetch --unshallow` completes"
			: "; check --rev with `git log`, or `git fetch` it first";
	return kf_fail(error, KF_ERROR_INPUT, "there is no commit '%s' in %s%s", revision,
		       repo->path, *hint ? hint : remedy);
}

static int parse_revision(git_object **named, git_repository *git, const char *revision)
{
	__lsan_disable();
	int status = git_revparse_single(named, git, revision);
	__lsan_enable();
	return status;
}

git_commit *kf_repo_commit(const kf_repo *repo, const char *revision, GError **error)
{
	g_autoptr(git_object) named = NULL;
	git_object *commit = NULL;
	int status = parse_revision(&named, repo->git, revision);

	if (status == GIT_ENOTFOUND || status == GIT_EUNBORNBRANCH)
		fail_unknown(repo, revision, error);
	else if (status == GIT_EAMBIGUOUS)
		kf_fail(error, KF_ERROR_INPUT, "several ids start with '%s'; give more digits",
			revision);
	else if (status < 0)
		kf_fail(error, KF_ERROR_INPUT,
			"cannot read the revision '%s' (%s); give a branch, a tag or a commit's id",
			revision, kf_libgit2_error());
	else if (git_object_peel(&commit, named, GIT_OBJECT_COMMIT) < 0)
		kf_fail(error, KF_ERROR_INPUT, "'%s' names a tree or a file; --rev needs a commit",
			revision);
	return (git_commit *)commit;
}

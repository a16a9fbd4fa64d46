/* Opening and walking. libgit2's own walk fails in a shallow clone. */
#include "lib/history/history.h"

#include "lib/crash/pattern.h"

#define CACHE_SIZE ((ssize_t)32 << 20)
#define WINDOW_SIZE ((size_t)16 << 20)
#define MAPPED_SIZE ((size_t)128 << 20)

typedef struct {
	git_repository *repository;
	const kf_history_walker *walker;
	char *boundary;              /* a digest of where a shallow clone ends, or NULL */
	GHashTable *reached;         /* the first bytes of ids */
	GArray *pending, *landmarks; /* git_oid */
} walk;

static bool has(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool kf_history_is_repository(const char *folder)
{
	return has(folder, ".git") || (has(folder, "HEAD") && has(folder, "objects"));
}

static void *start_libgit2(G_GNUC_UNUSED void *data)
{
	git_libgit2_init();
	/* A confined plugin can read no config but the repository's, and runs nothing from that. */
	for (int level = GIT_CONFIG_LEVEL_SYSTEM; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
		git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, CACHE_SIZE);
	git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, WINDOW_SIZE);
	git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, MAPPED_SIZE);
	return NULL;
}

git_repository *kf_history_open(const char *folder)
{
	static GOnce once = G_ONCE_INIT;
	git_repository *repository = NULL;

	g_once(&once, start_libgit2, NULL);
	git_repository_open_ext(&repository, folder, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
	return repository;
}

const char *kf_history_error(void)
{
	const git_error *last = git_error_last();

	return last ? last->message : "unknown error";
}

git_blob *kf_history_file(git_commit *commit, const char *name)
{
	g_autoptr(git_tree) tree = NULL;
	git_blob *blob = NULL;

	if (git_commit_tree(&tree, commit) != 0)
		return NULL;

	const git_tree_entry *entry = git_tree_entry_byname(tree, name);
	if (entry)
		git_blob_lookup(&blob, git_commit_owner(commit), git_tree_entry_id(entry));
	return blob;
}

kf_span kf_history_content(const git_blob *blob)
{
	return (kf_span){ git_blob_rawcontent(blob), git_blob_rawsize(blob) };
}

/* public-inbox writes to master, whatever a mirror's HEAD says. */
static bool find_head(git_repository *repository, git_oid *id)
{
	return git_reference_name_to_id(id, repository, "HEAD") == 0 ||
	       git_reference_name_to_id(id, repository, "refs/heads/master") == 0;
}

bool kf_history_is_inbox(git_repository *repository)
{
	g_autoptr(git_commit) head = NULL;
	g_autoptr(git_tree) tree = NULL;
	git_oid id;

	return find_head(repository, &id) && git_commit_lookup(&head, repository, &id) == 0 &&
	       git_commit_tree(&tree, head) == 0 && git_tree_entrycount(tree) == 1 &&
	       (git_tree_entry_byname(tree, "m") || git_tree_entry_byname(tree, "d"));
}

static char *find_boundary(git_repository *repository)
{
	g_autofree char *path =
		g_build_filename(git_repository_commondir(repository), "shallow", NULL);
	g_autofree char *list = NULL;

	if (!g_file_get_contents(path, &list, NULL, NULL))
		return NULL;
	return g_compute_checksum_for_string(G_CHECKSUM_SHA1, list, -1);
}

static char *landmark_of(const walk *state, const git_oid *id)
{
	return g_strconcat(git_oid_tostr_s(id), state->boundary, NULL);
}

static void reach(walk *state, const git_oid *id)
{
	void *prefix;

	memcpy(&prefix, id->id, sizeof(prefix));
	if (g_hash_table_add(state->reached, prefix))
		g_array_append_vals(state->pending, id, 1);
}

static void add_tip(walk *state, const git_oid *id)
{
	g_array_append_vals(state->landmarks, id, 1);
	reach(state, id);
}

static int add_stable_branch(const char *name, void *data)
{
	walk *state = data;
	git_oid id;

	if (kf_pattern_match("^refs/(?:heads|remotes)/(?:.*/)?linux-\\d+\\.\\d+\\.y$", name,
			     NULL) &&
	    git_reference_name_to_id(&id, state->repository, name) == 0)
		add_tip(state, &id);
	return 0;
}

static bool step(walk *state, const git_oid *id)
{
	const kf_history_walker *walker = state->walker;
	g_autofree char *landmark = landmark_of(state, id);
	g_autoptr(git_commit) commit = NULL;

	if (walker->is_known(landmark, walker->data))
		return true;

	int status = git_commit_lookup(&commit, state->repository, id);
	if (status != 0)
		return status == GIT_ENOTFOUND && state->boundary;
	if (git_commit_time(commit) < walker->since)
		return true;
	/* New branches start anywhere in the old history, and soon meet one of its merges. */
	if (git_commit_parentcount(commit) > 1)
		g_array_append_vals(state->landmarks, id, 1);
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
		reach(state, git_commit_parent_id(commit, i));
	return walker->visit(commit, walker->data);
}

bool kf_history_walk(git_repository *repository, const kf_history_walker *walker)
{
	g_autofree char *boundary = find_boundary(repository);
	g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(git_oid));
	g_autoptr(GArray) landmarks = g_array_new(FALSE, FALSE, sizeof(git_oid));
	walk state = { repository, walker, boundary, reached, pending, landmarks };
	git_oid id;

	if (find_head(repository, &id))
		add_tip(&state, &id);
	git_reference_foreach_name(repository, add_stable_branch, &state);
	while (pending->len) {
		id = g_array_index(pending, git_oid, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		if (!step(&state, &id))
			return false;
	}
	for (unsigned i = 0; i < landmarks->len; i++) {
		g_autofree char *landmark =
			landmark_of(&state, &g_array_index(landmarks, git_oid, i));

		walker->remember(landmark, walker->data);
	}
	return true;
}

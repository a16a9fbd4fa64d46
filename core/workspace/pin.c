#include "workspace/pin.h"

#include <string.h>

#include "workspace/repo.h"

struct kf_pins {
	char *folder;
	kf_repo *repo;
	GHashTable *ids; /* by revision */
};

kf_pins *kf_pins_new(const char *src)
{
	kf_pins *pins = g_new0(kf_pins, 1);

	pins->folder = g_canonicalize_filename(src ? src : ".", NULL);
	pins->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return pins;
}

void kf_pins_free(kf_pins *pins)
{
	if (!pins)
		return;
	kf_repo_free(pins->repo);
	g_hash_table_unref(pins->ids);
	g_free(pins->folder);
	g_free(pins);
}

static char *resolve_commit(kf_pins *pins, const char *rev, GError **error)
{
	if (!pins->repo && !(pins->repo = kf_repo_open(pins->folder, error)))
		return NULL;

	g_autoptr(git_commit) commit = kf_repo_commit(pins->repo, rev, error);
	return commit ? g_strdup(git_oid_tostr_s(git_commit_id(commit))) : NULL;
}

static char *resolve_range(kf_pins *pins, const char *range, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(range, strstr(range, "...") ? "..." : "..", 2);
	const char *from = kf_pins_resolve(pins, *ends[0] ? ends[0] : "HEAD", error);
	const char *to = from ? kf_pins_resolve(pins, *ends[1] ? ends[1] : "HEAD", error) : NULL;

	return to ? g_strconcat(from, "..", to, NULL) : NULL;
}

const char *kf_pins_resolve(kf_pins *pins, const char *rev, GError **error)
{
	char *ids = g_hash_table_lookup(pins->ids, rev);

	if (ids)
		return ids;
	ids = strstr(rev, "..") ? resolve_range(pins, rev, error)
				: resolve_commit(pins, rev, error);
	if (ids)
		g_hash_table_insert(pins->ids, g_strdup(rev), ids);
	return ids;
}

/*
 * The workspace functions of plugin.h. Files are read here, from the repository's objects and a
 * manifest of the overlay. Comparing and editing are left to kflow.
 */
#include <dlfcn.h>

#include "plugin/worker/call.h"
#include "plugin/worker/settings.h"
#include "plugin/worker/trees.h"

#define SIDES (KFLOW_BASE + 1)

/* Counted, because a walk goes on over the tree it began with while its visitor edits. */
typedef struct {
	kf_tree *tree;
	char *hash;
} snapshot;

static GMutex lock;
static const kf_trees_module *trees;
static kf_objects *objects;
static struct {
	snapshot *latest;
	bool fresh;
} sides[SIDES];

static void snapshot_clear(void *data)
{
	snapshot *taken = data;

	trees->free(taken->tree);
	g_free(taken->hash);
}

static void snapshot_unref(snapshot *taken)
{
	g_atomic_rc_box_release_full(taken, snapshot_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_unref)

static GBytes *fetch_overlay_content(const char *id, G_GNUC_UNUSED void *data, GError **error)
{
	g_auto(kf_message) reply = {};

	kf_ask("content", json_pack("{s:s}", "id", id), NULL, &reply, error);
	return g_steal_pointer(&reply.bytes);
}

static bool open_objects(GError **error)
{
	void *module = dlopen(kf_settings.trees_module, RTLD_LAZY);

	trees = module ? dlsym(module, KF_TREES_SYMBOL) : NULL;
	if (!trees)
		return kf_fail(error, KF_ERROR_FAILED, "kflow's installation is damaged: %s",
			       dlerror());
	objects = trees->open_objects((const char *const *)kf_settings.objects->pdata, error);
	if (objects)
		trees->set_fetcher(objects, fetch_overlay_content, NULL);
	return objects;
}

static bool refresh(kflow_side side, GError **error)
{
	const char *known = sides[side].latest ? sides[side].latest->hash : "";
	g_auto(kf_message) reply = {};

	if (!kf_ask("tree", json_pack("{s:i, s:s}", "side", side, "known", known), NULL, &reply,
		    error))
		return false;

	const char *hash = kf_json_string(reply.json, "hash");
	if (g_str_equal(hash, known))
		return true;
	if (!objects && !open_objects(error))
		return false;

	snapshot next = { .tree = trees->from_manifest(objects, reply.bytes, error) };
	if (!next.tree)
		return false;
	next.hash = g_strdup(hash);
	g_clear_pointer(&sides[side].latest, snapshot_unref);
	sides[side].latest = g_atomic_rc_box_dup(sizeof(next), &next);
	return true;
}

static snapshot *take_snapshot(kflow_side side, GError **error)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);

	if ((unsigned)side >= SIDES) {
		kf_fail(error, KF_ERROR_FAILED, "%d is no side of the workspace", side);
		return NULL;
	}
	if (!sides[side].fresh && !refresh(side, error))
		return NULL;
	sides[side].fresh = true;
	return g_atomic_rc_box_acquire(sides[side].latest);
}

void kf_trees_expire(void)
{
	g_mutex_lock(&lock);
	for (size_t side = 0; side < SIDES; side++)
		sides[side].fresh = false;
	g_mutex_unlock(&lock);
}

static const kflow_bytes *lend_or_fail(kflow_call *call, GBytes *content, GError *error)
{
	if (content)
		return kf_call_lend(call, content);
	kf_call_fail(call, error);
	return NULL;
}

const kflow_bytes *kflow_read(kflow_call *call, kflow_side side, const char *path)
{
	GError *error = NULL;
	g_autoptr(snapshot) taken = take_snapshot(side, &error);
	GBytes *content = taken ? trees->read(taken->tree, path ? path : "", &error) : NULL;

	return lend_or_fail(call, content, error);
}

const kflow_bytes *kflow_read_id(kflow_call *call, const char *id)
{
	GError *error = NULL;
	g_autoptr(snapshot) taken = take_snapshot(KFLOW_CURRENT, &error);
	GBytes *content = taken ? trees->read_id(taken->tree, id ? id : "", &error) : NULL;

	return lend_or_fail(call, content, error);
}

bool kflow_walk(kflow_call *call, kflow_side side, const char *path, kflow_visitor *visit,
		void *data)
{
	GError *error = NULL;
	g_autoptr(snapshot) taken = take_snapshot(side, &error);

	return (taken && trees->walk(taken->tree, path ? path : "", visit, data, &error)) ||
	       kf_call_fail(call, error);
}

static const char *lend_string(kflow_call *call, const char *text)
{
	return kf_call_lend(call, g_bytes_new(text, strlen(text) + 1))->data;
}

const char *kflow_side_id(kflow_call *call, kflow_side side, const char **committed)
{
	g_autoptr(json_t) ids = kf_call_ask_json(call, "side", json_pack("{s:i}", "side", side));

	if (!ids)
		return NULL;
	if (committed)
		*committed = lend_string(call, kf_json_string(ids, "root"));
	return lend_string(call, kf_json_string(ids, "hash"));
}

json_t *kflow_changes(kflow_call *call, kflow_side from, kflow_side to)
{
	return kf_call_ask_json(call, "changes", json_pack("{s:i, s:i}", "from", from, "to", to));
}

/* A file's name need not be UTF-8, so it crosses with URI escapes. */
static json_t *escape_path(const char *path)
{
	g_autofree char *escaped = path ? g_uri_escape_string(path, "/", FALSE) : NULL;

	return escaped ? json_string(escaped) : json_null();
}

const kflow_bytes *kflow_diff(kflow_call *call, kflow_side from, kflow_side to, const char *path)
{
	return kf_call_ask_bytes(
		call, "diff",
		json_pack("{s:i, s:i, s:o}", "from", from, "to", to, "path", escape_path(path)));
}

const kflow_bytes *kflow_show_change(kflow_call *call)
{
	return kf_call_ask_bytes(call, "show-change", json_object());
}

json_t *kflow_patches(kflow_call *call)
{
	return kf_call_ask_json(call, "patches", json_object());
}

const kflow_bytes *kflow_other_mails(kflow_call *call)
{
	return kf_call_ask_bytes(call, "other-mails", json_object());
}

static bool edit(kflow_call *call, const char *service, const char *path, uint32_t mode,
		 const void *data, size_t size)
{
	json_t *request =
		json_pack("{s:o, s:I}", "path", escape_path(path), "mode", (json_int_t)mode);
	bool done = kf_call_ask(call, service, request, data, size);

	kf_trees_expire();
	return done;
}

bool kflow_write(kflow_call *call, const char *path, uint32_t mode, const void *data, size_t size)
{
	return edit(call, "write", path, mode, data, size);
}

bool kflow_remove(kflow_call *call, const char *path)
{
	return edit(call, "remove", path, 0, NULL, 0);
}

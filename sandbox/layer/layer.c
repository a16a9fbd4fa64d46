#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "base/files.h"
#include "base/task.h"
#include "base/util.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/store.h"

#define ID_LENGTH 32
#define POLL_SECONDS 0.05

char *kf_layer_id(json_t *recipe)
{
	g_autoptr(json_t) whole = json_pack("[i, o]", KF_LAYER_FORMAT, recipe);
	g_autofree char *text = json_dumps(whole, JSON_COMPACT | JSON_SORT_KEYS);
	char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

	id[ID_LENGTH] = '\0';
	return id;
}

static char *random_id(void)
{
	g_autofree char *uuid = g_uuid_string_random();

	return kf_layer_id(json_string(uuid));
}

static char *path_in(const char *cache_folder, const char *id)
{
	g_autofree char *folder = kf_home_path(KF_HOME_CACHE, cache_folder);

	return g_build_filename(folder, id, NULL);
}

char *kf_layer_path(const kf_layer *layer, const char *name)
{
	return g_build_filename(layer->folder, name, NULL);
}

GStrv kf_layer_stack(const kf_layer *layer, const char *name)
{
	GStrv paths = g_new0(char *, layer->depth + 2);

	for (size_t i = 0; layer; layer = layer->parent)
		paths[i++] = kf_layer_path(layer, name);
	return paths;
}

/* Returns a descriptor, or -1 with errno: ENOENT also if the folder was renamed meanwhile. */
static int lock_folder(const char *path, int how)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat locked, named;
	int reason = ENOENT;

	if (fd < 0)
		return -1;
	if (flock(fd, how | LOCK_NB) < 0)
		reason = errno;
	else if (fstat(fd, &locked) == 0 && stat(path, &named) == 0 &&
		 locked.st_ino == named.st_ino)
		return fd;
	close(fd);
	errno = reason;
	return -1;
}

/* The name is free at once, and nobody ever finds half a layer under it. */
static bool remove_locked(const char *folder)
{
	g_autofree char *id = random_id();
	g_autofree char *trash = path_in(KF_DRAFTS_FOLDER, id);

	if (rename(folder, trash) < 0 && errno != ENOSPC)
		return false;
	kf_dir_remove(g_file_test(trash, G_FILE_TEST_EXISTS) ? trash : folder);
	return true;
}

bool kf_layer_evict(const char *folder)
{
	kf_autoclose int lock = lock_folder(folder, LOCK_EX);

	return lock >= 0 && remove_locked(folder);
}

static void clear_layer(void *data)
{
	kf_layer *layer = data;

	if (layer->is_draft)
		remove_locked(layer->folder);
	kf_close(&layer->lock);
	kf_layer_free(layer->parent);
	json_decref(layer->facts);
	g_free(layer->folder);
	g_free(layer->id);
}

kf_layer *kf_layer_ref(kf_layer *layer)
{
	return g_rc_box_acquire(layer);
}

void kf_layer_free(kf_layer *layer)
{
	if (layer)
		g_rc_box_release_full(layer, clear_layer);
}

static kf_layer *new_layer(const char *cache_folder, const char *id)
{
	kf_layer *layer = g_rc_box_new0(kf_layer);

	layer->id = id ? g_strdup(id) : random_id();
	layer->folder = path_in(cache_folder, layer->id);
	layer->lock = -1;
	return layer;
}

json_t *kf_layer_read_facts(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "layer.json", NULL);
	g_autoptr(json_t) facts = json_load_file(path, 0, NULL);

	return kf_json_int(facts, "format") == KF_LAYER_FORMAT ? g_steal_pointer(&facts) : NULL;
}

static kf_layer *open_stack(const char *id, unsigned above)
{
	if (strlen(id) != ID_LENGTH || strspn(id, "0123456789abcdef") != ID_LENGTH ||
	    above > KF_LAYER_DEPTH_LIMIT)
		return NULL;

	g_autoptr(kf_layer) layer = new_layer(KF_LAYERS_FOLDER, id);
	layer->lock = lock_folder(layer->folder, LOCK_SH);
	if (layer->lock < 0 || !(layer->facts = kf_layer_read_facts(layer->folder)))
		return NULL;

	const char *parent = kf_json_string(layer->facts, "parent");
	if (parent && !(layer->parent = open_stack(parent, above + 1)))
		return NULL;
	layer->depth = parent ? layer->parent->depth + 1 : 0;
	return g_steal_pointer(&layer);
}

kf_layer *kf_layer_peek(const char *id)
{
	return open_stack(id, 0);
}

void kf_layer_mark_used(const kf_layer *layer)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	for (; layer; layer = layer->parent)
		futimens(layer->lock, (struct timespec[]){ now, now });
}

kf_layer *kf_layer_open(const char *id, GError **error)
{
	kf_layer *layer = kf_layer_peek(id);

	if (layer)
		kf_layer_mark_used(layer);
	else
		kf_fail(error, KF_ERROR_MISTAKE,
			"the layer '%.64s' is not in the cache; run the step that made it again",
			id);
	return layer;
}

/* Sets draft->lock, unless someone else holds it. */
static bool try_to_claim(kf_layer *draft, GError **error)
{
	kf_layer_evict(draft->folder); /* what a killed run left */
	if (mkdir(draft->folder, 0700) < 0)
		return errno == EEXIST || kf_fail_errno(error, "cannot create %s", draft->folder);
	draft->lock = lock_folder(draft->folder, LOCK_EX);
	if (draft->lock < 0)
		return errno == ENOENT || errno == EWOULDBLOCK ||
		       kf_fail_errno(error, "cannot lock %s", draft->folder);

	draft->is_draft = true;
	draft->facts = json_pack("{s:i}", "format", KF_LAYER_FORMAT);
	return (mkdirat(draft->lock, "src", 0755) == 0 && mkdirat(draft->lock, "out", 0755) == 0 &&
		mkdirat(draft->lock, "scratch", 0700) == 0) ||
	       kf_fail_errno(error, "cannot write to %s", draft->folder);
}

kf_layer *kf_layer_draft(const char *id, void (*waiting)(void *data), void *data, GError **error)
{
	g_autofree char *layers = kf_home_folder(KF_HOME_CACHE, KF_LAYERS_FOLDER, error);
	g_autofree char *drafts =
		layers ? kf_home_folder(KF_HOME_CACHE, KF_DRAFTS_FOLDER, error) : NULL;
	g_autoptr(kf_layer) draft = new_layer(KF_DRAFTS_FOLDER, id);

	while (drafts && try_to_claim(draft, error)) {
		/* Only now: its maker may have finished just before the claim. */
		kf_layer *cached = kf_layer_open(draft->id, NULL);

		if (cached)
			return cached;
		if (draft->is_draft)
			return g_steal_pointer(&draft);
		if (waiting)
			waiting(data);
		if (!kf_sleep(POLL_SECONDS, error))
			break;
	}
	return NULL;
}

bool kf_layer_stack_on(kf_layer *draft, kf_layer *parent, GError **error)
{
	if (parent->depth >= KF_LAYER_DEPTH_LIMIT)
		return kf_fail(error, KF_ERROR_MISTAKE, "at most %d layers can be stacked",
			       KF_LAYER_DEPTH_LIMIT);
	draft->parent = kf_layer_ref(parent);
	draft->depth = parent->depth + 1;
	json_object_set_new(draft->facts, "parent", json_string(parent->id));
	return true;
}

void kf_layer_forget_id(kf_layer *draft)
{
	g_free(draft->id);
	draft->id = random_id();
}

bool kf_layer_write(const kf_layer *draft, const char *name, const char *data, size_t size,
		    GError **error)
{
	g_autofree char *path = kf_layer_path(draft, name);
	g_autofree char *folder = g_path_get_dirname(path);
	FILE *file = g_mkdir_with_parents(folder, 0755) == 0 ? fopen(path, "wbe") : NULL;
	bool written = file && fwrite(data, 1, size, file) == size;

	return (file && fclose(file) == 0 && written) ||
	       kf_fail_errno(error, "cannot write %s", path);
}

struct tally {
	json_int_t size, newest;
};

static bool count_entry(const kf_dir_entry *entry, void *data, G_GNUC_UNUSED GError **error)
{
	const json_int_t billion = 1000000000;
	struct timespec time = entry->status.st_mtim;
	struct tally *tally = data;

	tally->size += entry->status.st_blocks * 512;
	tally->newest =
		MAX(tally->newest,
		    CLAMP(time.tv_sec, 0, G_MAXINT64 / billion - 2) * billion + time.tv_nsec);
	return true;
}

static bool write_facts(kf_layer *draft, GError **error)
{
	struct tally tally = { .newest = draft->parent ? kf_json_int(draft->parent->facts, "newest")
						       : 0 };

	if (!kf_dir_walk(draft->folder, count_entry, &tally, error))
		return false;
	json_object_set_new(draft->facts, "size", json_integer(tally.size));
	json_object_set_new(draft->facts, "newest", json_integer(tally.newest));

	g_autofree char *text = kf_json_dump(draft->facts);
	return kf_layer_write(draft, "layer.json", text, strlen(text), error);
}

bool kf_layer_publish(kf_layer *draft, GError **error)
{
	g_autofree char *scratch = kf_layer_path(draft, "scratch");
	g_autofree char *folder = path_in(KF_LAYERS_FOLDER, draft->id);

	kf_dir_remove(scratch);
	if (!write_facts(draft, error))
		return kf_fail_in(error, "cannot keep the layer");
	kf_layer_evict(folder); /* a damaged one, or one whose parent is gone */
	if (flock(draft->lock, LOCK_SH) < 0 || rename(draft->folder, folder) < 0)
		return kf_fail_errno(error, "cannot create %s", folder);
	g_free(draft->folder);
	draft->folder = g_steal_pointer(&folder);
	draft->is_draft = false;
	kf_layer_mark_used(draft);
	return true;
}

#include "batch/shard.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/text.h"
#include "base/util.h"
#include "batch/crew.h"
#include "batch/depot.h"
#include "batch/node.h"
#include "exchange/import.h"
#include "trajectory/runs.h"

#define CHECKPOINT_SECONDS 1.0
/* Checkpoints grow with their runs, and get at most this share of the time. */
#define CHECKPOINT_SHARE 0.05

typedef struct {
	const char *depot;
	unsigned index;
	int lock;
	json_t *round;
	kf_node_engine node;
	kf_purse purse;
	GPtrArray *paths;    /* of its runs in the depot */
	GHashTable *running; /* struct active, by the run's number */
} shard;

struct active {
	const char *path, *id;
	bool has_changed;
};

static void shard_clear(shard *self)
{
	g_clear_pointer(&self->running, g_hash_table_unref);
	g_clear_pointer(&self->paths, g_ptr_array_unref);
	kf_node_engine_clear(&self->node);
	json_decref(self->round);
	kf_close(&self->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shard, shard_clear)

static void *key_of(const json_t *row, const char *column)
{
	return GSIZE_TO_POINTER(kf_json_int(row, column));
}

static bool save_state(const shard *self, bool has_ended, const GError *pause, GError **error)
{
	g_autoptr(json_t) state =
		json_pack("{s:o, s:b, s:o*}", "spent", kf_spending_json(self->purse.spent), "ended",
			  has_ended, "pause", pause ? kf_json_text(pause->message, -1) : NULL);

	return kf_depot_write_state(self->depot, self->index, state, error);
}

/* One rename takes the run from this shard and gives it to the batch. */
static bool hand_in(const shard *self, const char *path, GError **error)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *target = g_build_filename(self->depot, "ended", name, NULL);

	return rename(path, target) == 0 || kf_fail_errno(error, "cannot move %s", path);
}

/* The reason travels home in the run. */
static bool hand_in_unstarted(const shard *self, const char *path, json_t *row,
			      const GError *failure, GError **error)
{
	kf_store *store = self->node.engine.store;

	json_object_set_new(row, "status", json_string("failed"));
	json_object_set_new(row, "error", kf_json_text(failure->message, -1));
	return kf_runs_update(store, row, error) &&
	       kf_depot_write_run(path, store, kf_json_string(row, "id"), error) &&
	       hand_in(self, path, error);
}

static kf_run *take_up(shard *self, const char *path, const kf_engine *engine, GError **error)
{
	g_autoptr(json_t) bundle = kf_depot_read_run(path, error);
	g_autoptr(json_t) row = bundle ? kf_import_update(engine->store, bundle, error) : NULL;
	g_autofree char *src = g_uri_unescape_string(kf_json_string(self->round, "src"), NULL);
	g_autoptr(GError) failure = NULL;
	const kf_run_options options = { .models = json_object_get(self->round, "models"),
					 .site.src = src };
	kf_run *run = row ? kf_run_resume(engine, row, &options, &failure) : NULL;

	if (failure && kf_task_check(NULL))
		hand_in_unstarted(self, path, row, failure, error);
	return run;
}

static kf_run *open_run(void *data, size_t index, const kf_engine *engine,
			G_GNUC_UNUSED kf_turn **turn)
{
	shard *self = data;
	g_autoptr(GError) error = NULL;
	kf_run *run = take_up(self, self->paths->pdata[index], engine, &error);

	if (error)
		kf_warn("%s", error->message);
	if (!run)
		return NULL;

	struct active active = { .path = self->paths->pdata[index],
				 .id = kf_json_string(kf_run_row(run), "id") };
	g_hash_table_insert(self->running, key_of(kf_run_row(run), "number"),
			    g_memdup2(&active, sizeof(active)));
	return run;
}

static bool close_run(void *data, size_t index, const kf_run *run,
		      G_GNUC_UNUSED const GError *failure, GError **error)
{
	shard *self = data;
	const json_t *row = kf_run_row(run);
	const char *path = self->paths->pdata[index], *id = kf_json_string(row, "id");
	const char *status = kf_json_string(row, "status");
	bool has_ended = g_str_equal(status, "finished") || g_str_equal(status, "failed");

	g_hash_table_remove(self->running, key_of(row, "number"));
	if ((kf_json_int(row, "tokens") && !save_state(self, false, NULL, error)) ||
	    !kf_depot_write_run(path, self->node.engine.store, id, error))
		return false;
	fprintf(stderr, "run %s: %s\n", id, status);
	return !has_ended || hand_in(self, path, error);
}

static void note_change(void *data, const json_t *span)
{
	const shard *self = data;
	struct active *active = g_hash_table_lookup(self->running, key_of(span, "run"));

	active->has_changed = true;
}

static bool save_changed(const shard *self, GError **error)
{
	g_autoptr(GList) all = g_hash_table_get_values(self->running);
	bool any = false;

	for (GList *link = all; link; link = link->next) {
		struct active *active = link->data;

		if (active->has_changed &&
		    !kf_depot_write_run(active->path, self->node.engine.store, active->id, error))
			return false;
		any |= active->has_changed;
		active->has_changed = false;
	}
	return !any || save_state(self, false, NULL, error);
}

/* For a shard that is killed with no warning. */
static void keep_checkpoints(void *self)
{
	for (double took = 0; kf_sleep(MAX(CHECKPOINT_SECONDS, took / CHECKPOINT_SHARE), NULL);) {
		g_autoptr(GTimer) timer = g_timer_new();
		g_autoptr(GError) error = NULL;

		if (!save_changed(self, &error))
			kf_warn("%s", error->message);
		took = g_timer_elapsed(timer, NULL);
	}
}

static bool check_index(const shard *self, GError **error)
{
	json_int_t count = kf_json_int(self->round, "shards");

	return self->index < count ||
	       kf_fail(error, KF_ERROR_INPUT, "%s has the shards 0 to %d, and no %u", self->depot,
		       (int)count - 1, self->index);
}

/* Where the file system has no locks, it is left to the scheduler to start each shard once. */
static bool claim(shard *self, GError **error)
{
	g_autofree char *path = kf_depot_shard_path(self->depot, self->index, "lock");

	self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return flock(self->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
	       kf_fail(error, KF_ERROR_FAILED, "shard %u is running already", self->index);
}

static bool prepare(shard *self, GError **error)
{
	self->round = kf_depot_read_round(self->depot, error);
	if (!self->round || !check_index(self, error) || !claim(self, error))
		return false;

	g_autoptr(json_t) state = kf_depot_read_state(self->depot, self->index);
	g_autofree char *folder = kf_depot_shard_path(self->depot, self->index, "runs");

	self->purse.limit = kf_spending_of(json_object_get(self->round, "share"));
	self->purse.spent = kf_spending_of(json_object_get(state, "spent"));
	self->node.engine.purse = &self->purse;
	self->paths = kf_depot_list(folder);
	self->running = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return kf_node_engine_open(&self->node, self->depot,
				   json_object_get(self->round, "settings"), error);
}

static bool work(shard *self, GError **error)
{
	const kf_crew crew = {
		.engine = &self->node.engine,
		.count = self->paths->len,
		.seconds = kf_json_number(self->round, "seconds"),
		.open = open_run,
		.close = close_run,
		.observer = &(kf_run_observer){ .ended = note_change, .data = self },
		.data = self,
	};
	kf_task *keeper = kf_task_start(keep_checkpoints, self);
	bool done = kf_crew_work(&crew, error);

	kf_task_cancel(keeper);
	kf_task_join(keeper);
	return done;
}

bool kf_shard_work(const char *depot, unsigned index, GError **error)
{
	g_auto(shard) self = { .depot = depot, .index = index, .lock = -1 };
	g_autoptr(GError) failure = NULL;

	if (!prepare(&self, error))
		return false;
	/* To start it again would not get past a pause, so that is an end too. */
	if (work(&self, &failure) || kf_error_code_of(failure) == KF_ERROR_PAUSED)
		return save_state(&self, true, failure, error);
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

#include "batch/dispatch.h"

#include <stdio.h>

#include "base/files.h"
#include "base/util.h"
#include "batch/depot.h"
#include "exchange/import.h"
#include "sandbox/layer/dir.h"
#include "sandbox/vm/scratch.h"

bool kf_dispatch_init(kf_dispatch *dispatch, kf_batch *batch, GError **error)
{
	dispatch->batch = batch;
	dispatch->depot = kf_depot_of(batch->engine.config, batch->id);
	dispatch->lines = g_hash_table_new(g_str_hash, g_str_equal);
	if (kf_depot_has_round(dispatch->depot) &&
	    !(dispatch->plan = kf_depot_read_round(dispatch->depot, error)))
		return false;
	if (!kf_batch_survey(batch, error))
		return false;
	for (size_t index = 0; index < batch->lines->len; index++)
		if (!batch->entries[index].has_ended)
			g_hash_table_insert(dispatch->lines, batch->entries[index].run_id,
					    GSIZE_TO_POINTER(index));
	return true;
}

void kf_dispatch_clear(kf_dispatch *dispatch)
{
	g_clear_pointer(&dispatch->lines, g_hash_table_unref);
	json_decref(dispatch->plan);
	g_free(dispatch->depot);
}

size_t kf_dispatch_open_lines(const kf_dispatch *dispatch)
{
	const kf_batch_tally *tally = &dispatch->batch->tally;

	return tally->lines - tally->finished - tally->failed - tally->unfinished;
}

unsigned kf_dispatch_shards(const kf_dispatch *dispatch)
{
	return kf_json_int(dispatch->plan, "shards");
}

/* A node keeps its own settings for sandboxes, but for those that the command line can give. */
static json_t *settings_for_shards(const kf_config *config, unsigned shards)
{
	const json_t *sandbox = kf_config_section(config, "sandbox");
	json_t *settings =
		json_pack("{s:{s:O*}}", "sandbox", "libvirt", json_object_get(sandbox, "libvirt"));
	json_t *chosen = json_object_get(settings, "sandbox");

	if (!g_str_equal(kf_json_string(sandbox, "kind"), "auto"))
		json_object_set(chosen, "kind", json_object_get(sandbox, "kind"));
	for (const char *const *key = (const char *[]){ "builds", "vms", NULL }; *key; key++)
		if (kf_json_int(sandbox, *key))
			json_object_set(chosen, *key, json_object_get(sandbox, *key));
	for (const char *const *name =
		     (const char *[]){ "models", "prices", "budget", "requests", "batch", NULL };
	     *name; name++)
		json_object_set_new(settings, *name,
				    json_deep_copy(kf_config_section(config, *name)));

	json_t *batch = json_object_get(settings, "batch");
	json_object_set_new(batch, "requests",
			    json_integer(kf_json_int(batch, "requests") / (json_int_t)shards));
	return settings;
}

/* A limit of 0 would be none, so a spent one leaves a crumb. */
static double share_of(double limit, double spent, unsigned shards)
{
	return limit > 0 ? MAX((limit - spent) / shards, 1e-9) : 0;
}

static json_t *make_plan(const kf_batch *batch, const char *venue, unsigned shards)
{
	const kf_purse *purse = &batch->purse;
	const char *src = batch->options.site.src;
	g_autofree char *folder = src ? g_canonicalize_filename(src, NULL) : NULL;
	g_autofree char *escaped = src ? g_uri_escape_string(folder, "/", TRUE) : NULL;
	kf_spending share = { share_of(purse->limit.tokens, purse->spent.tokens, shards),
			      share_of(purse->limit.cost, purse->spent.cost, shards) };

	return json_pack("{s:o, s:s, s:i, s:O, s:s*, s:o, s:f, s:o}", "name",
			 json_sprintf("kflow-%s-%08x", batch->id, g_random_int()), "on", venue,
			 "shards", shards, "models", batch->options.models, "src", escaped, "share",
			 kf_spending_json(share), "seconds",
			 kf_json_number(batch->options.budget, "seconds"), "settings",
			 settings_for_shards(batch->engine.config, shards));
}

static bool make_folders(const kf_dispatch *dispatch, unsigned shards, GError **error)
{
	g_autofree char *ended = g_build_filename(dispatch->depot, "ended", NULL);

	kf_depot_remove(dispatch->depot);
	for (unsigned shard = 0; shard < shards; shard++) {
		g_autofree char *runs = kf_depot_shard_path(dispatch->depot, shard, "runs");

		if (!kf_dir_make(runs, error))
			return false;
	}
	return kf_dir_make(ended, error);
}

static bool send_data(const kf_dispatch *dispatch, GError **error)
{
	g_autofree char *from = kf_home_path(KF_HOME_DATA, "");
	g_autofree char *to = g_build_filename(dispatch->depot, "data", NULL);

	if (!(dispatch->batch->options.flow->needs & KFLOW_NEEDS_DATA))
		return true;
	kf_batch_note(dispatch->batch,
		      "each task gets a copy of plugins' data; what it adds does not come back");
	return kf_dir_make(to, error) && kf_depot_copy_data(from, to, error);
}

/* A new run is made in STAGE, so that the user's store gets only runs that have begun. */
static bool send_line(const kf_dispatch *dispatch, size_t index, unsigned shard,
		      const kf_engine *stage, GError **error)
{
	kf_batch *batch = dispatch->batch;
	g_autofree char *name = g_strdup_printf("runs/%07zu.json", index);
	g_autofree char *path = kf_depot_shard_path(dispatch->depot, shard, name);
	g_auto(kf_order) order = { 0 };

	if (!kf_order_read(&order, batch, index))
		return true;

	const char *id = batch->entries[index].run_id;
	if (!json_is_null(order.earlier))
		return kf_depot_write_run(path, batch->engine.store, id, error);

	g_autoptr(kf_run) run = kf_order_start(&order, batch, index, stage);
	return !run || kf_depot_write_run(path, stage->store, id, error);
}

static bool send_lines(const kf_dispatch *dispatch, unsigned shards, GError **error)
{
	const kf_batch *batch = dispatch->batch;
	g_autofree char *parent = kf_home_folder(KF_HOME_CACHE, "batch", error);
	g_autoptr(kf_scratch) scratch = parent ? kf_scratch_new(parent, error) : NULL;
	g_autoptr(kf_store) store = scratch ? kf_store_open_in(scratch->path, error) : NULL;
	kf_engine stage = batch->engine;

	if (!store)
		return false;
	stage.store = store;
	for (size_t index = 0, sent = 0; index < batch->lines->len; index++)
		if (!batch->entries[index].has_ended &&
		    (!kf_take_turns(error) ||
		     !send_line(dispatch, index, sent++ % shards, &stage, error)))
			return false;
	return true;
}

bool kf_dispatch_deal(kf_dispatch *dispatch, const char *venue, GError **error)
{
	const kf_batch *batch = dispatch->batch;
	json_int_t wanted = kf_json_int(kf_config_section(batch->engine.config, "batch"), "tasks");
	unsigned shards = CLAMP(wanted, 1, (json_int_t)kf_dispatch_open_lines(dispatch));

	if (!make_folders(dispatch, shards, error) || !send_data(dispatch, error) ||
	    !send_lines(dispatch, shards, error))
		return false;
	if (!kf_dispatch_open_lines(dispatch)) {
		kf_depot_remove(dispatch->depot);
		return true;
	}
	dispatch->plan = make_plan(batch, venue, shards);
	return kf_depot_write_round(dispatch->depot, dispatch->plan, error);
}

static void update_line(kf_dispatch *dispatch, const json_t *run, bool has_ended)
{
	kf_batch *batch = dispatch->batch;
	void *found;

	if (!g_hash_table_lookup_extended(dispatch->lines, kf_json_string(run, "id"), NULL, &found))
		return;

	size_t index = GPOINTER_TO_SIZE(found);
	kf_batch_count_spending(batch, index, run);
	if ((has_ended || json_object_get(run, "outputs")) && !batch->entries[index].has_ended)
		kf_batch_end_line(batch, index, run);
}

static size_t count_settled(const json_t *bundle)
{
	size_t count = 0;

	kf_json_each(span, json_object_get(bundle, "spans"))
		count += kf_json_int(span, "settled") != 0;
	return count;
}

/* A file is removed only once the store has its run, and the store takes a finished run once. */
static bool take_in(kf_dispatch *dispatch, const char *path, bool has_ended, GError **error)
{
	g_autoptr(GError) damage = NULL;
	g_autoptr(json_t) bundle = kf_depot_read_run(path, &damage);
	g_autoptr(json_t) run = NULL;

	if (!bundle)
		kf_batch_note(dispatch->batch, "leaving out %s", damage->message);
	if (bundle && (has_ended || json_array_size(json_object_get(bundle, "spans"))) &&
	    !(run = kf_import_update(dispatch->batch->engine.store, bundle, error)))
		return false;
	remove(path);
	if (run)
		update_line(dispatch, run, has_ended);
	if (!has_ended)
		dispatch->settled_spans += count_settled(bundle);
	return true;
}

static bool take_in_all(kf_dispatch *dispatch, const char *folder, bool have_ended, GError **error)
{
	g_autoptr(GPtrArray) paths = kf_depot_list(folder);

	kf_each(const char, path, paths)
		if (!kf_take_turns(error) || !take_in(dispatch, path, have_ended, error))
			return false;
	return true;
}

bool kf_dispatch_collect(kf_dispatch *dispatch, GError **error)
{
	g_autofree char *folder = g_build_filename(dispatch->depot, "ended", NULL);

	return take_in_all(dispatch, folder, true, error);
}

bool kf_dispatch_close(kf_dispatch *dispatch, GError **error)
{
	dispatch->settled_spans = 0;
	if (!kf_dispatch_collect(dispatch, error))
		return false;
	for (unsigned shard = 0; shard < kf_dispatch_shards(dispatch); shard++) {
		g_autofree char *folder = kf_depot_shard_path(dispatch->depot, shard, "runs");

		if (!take_in_all(dispatch, folder, false, error))
			return false;
	}
	kf_depot_remove(dispatch->depot);
	g_clear_pointer(&dispatch->plan, json_decref);
	return true;
}

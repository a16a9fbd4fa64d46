/* From a line to its run. */
#include "batch/internal.h"
#include "engine/inputs.h"
#include "sandbox/layer/dir.h"
#include "trajectory/runs.h"
#include "workspace/patch/remote.h"

#define HASH_DIGITS 12

json_t *kf_batch_parse_line(const kf_batch *batch, size_t index, GError **error)
{
	return kf_jsonl_parse(&g_array_index(batch->lines, kf_jsonl_line, index),
			      json_object_get(batch->options.flow->inputs, "properties"), error);
}

void kf_order_clear(kf_order *order)
{
	json_decref(order->inputs);
	json_decref(order->earlier);
	kf_workspace_free(order->workspace);
	g_free(order->patch);
}

static bool read_site(kf_order *order, const kf_batch *batch, const json_t *line, GError **error)
{
	const kf_workspace_options *common = &batch->options.site;
	const char *rev = kf_json_string(line, "rev") ?: common->rev;
	const char *patch = kf_json_string(line, "patch") ?: common->patch;
	bool is_remote = patch && kf_patch_is_remote(patch);

	if (patch && !is_remote)
		patch = order->patch =
			kf_input_locate(patch, patch == common->patch ? NULL : batch->folder);
	else
		patch = order->patch = g_strdup(patch);
	if (rev && !(rev = kf_pins_resolve(batch->pins, rev, error)))
		return false;

	order->site = (kf_workspace_options){
		.src = common->src, .rev = rev, .patch = patch, .head = batch->head
	};
	return is_remote || (order->workspace = kf_workspace_new(&order->site, error));
}

static char *hash_of(const kf_order *order, const kf_flow *flow)
{
	char content[KF_ID_SIZE] = "";

	if (order->workspace)
		kf_workspace_patch_id(order->workspace, content);

	g_autoptr(json_t) all = json_pack("[s, O, s?, o, s]", flow->name, order->inputs,
					  order->site.rev ?: order->site.head,
					  kf_json_text(order->patch ?: "", -1), content);
	g_autofree char *text = json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS);
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* Lines that say the same are still a run each. */
static char *make_run_id(kf_batch *batch, const kf_order *order)
{
	char *hash = hash_of(order, batch->options.flow);
	unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(batch->repeats, hash)) + 1;
	GString *id = g_string_new(NULL);

	g_string_printf(id, "%s.%.*s", batch->id, HASH_DIGITS, hash);
	if (count > 1)
		g_string_append_printf(id, "-%u", count);
	g_hash_table_insert(batch->repeats, hash, GUINT_TO_POINTER(count));
	return g_string_free(id, FALSE);
}

void kf_batch_count_spending(kf_batch *batch, size_t index, const json_t *run)
{
	kf_spending now = kf_spending_of(run), *before = &batch->entries[index].spent;

	batch->purse.spent.tokens += now.tokens - before->tokens;
	batch->purse.spent.cost += now.cost - before->cost;
	*before = now;
}

static bool read_order(kf_order *order, kf_batch *batch, size_t index, GError **error)
{
	g_autoptr(json_t) line = kf_batch_parse_line(batch, index, error);
	kf_entry *entry = &batch->entries[index];

	order->inputs = json_object();
	if (!line ||
	    !kf_inputs_expand(json_object_get(line, "inputs"), batch->folder, order->inputs,
			      error) ||
	    !read_site(order, batch, line, error))
		return false;
	json_object_update_missing(order->inputs, (json_t *)batch->options.inputs);

	bool is_first_reading = !entry->run_id;
	if (is_first_reading)
		entry->run_id = make_run_id(batch, order);
	order->earlier = kf_runs_get(batch->engine.store, entry->run_id, error);
	if (is_first_reading && json_is_object(order->earlier)) {
		batch->known_runs++;
		kf_batch_count_spending(batch, index, order->earlier);
	}
	return order->earlier;
}

bool kf_order_read(kf_order *order, kf_batch *batch, size_t index)
{
	g_autoptr(GError) failure = NULL;

	if (batch->entries[index].has_ended)
		return false;
	if (!read_order(order, batch, index, &failure)) {
		kf_batch_fail_line(batch, index, failure);
		return false;
	}
	if (!json_object_get(order->earlier, "outputs"))
		return true;
	batch->tally.earlier++;
	kf_batch_end_line(batch, index, order->earlier);
	return false;
}

bool kf_batch_survey(kf_batch *batch, GError **error)
{
	for (size_t index = 0; index < batch->lines->len; index++) {
		g_auto(kf_order) order = { 0 };

		if (!kf_take_turns(error))
			return false;
		kf_order_read(&order, batch, index);
	}
	if (batch->stored_runs > batch->known_runs)
		kf_batch_note(
			batch,
			"%zu of its stored runs are not used: their line, patch or commit has changed",
			batch->stored_runs - batch->known_runs);
	return true;
}

static kf_run *start(kf_order *order, const kf_batch *batch, const char *id,
		     const kf_engine *engine, GError **error)
{
	kf_run_options options = { .id = id, .models = batch->options.models };

	if (!json_is_null(order->earlier)) {
		options.site.src = order->site.src;
		return kf_run_resume(engine, order->earlier, &options, error);
	}
	if (!order->workspace && !(order->workspace = kf_workspace_new(&order->site, error)))
		return NULL;
	options.names_change = order->site.rev || order->site.patch;
	return kf_run_create(engine, kf_flow_ref(batch->options.flow), order->inputs,
			     g_steal_pointer(&order->workspace), &options, error);
}

kf_run *kf_order_start(kf_order *order, kf_batch *batch, size_t index, const kf_engine *engine)
{
	g_autoptr(GError) failure = NULL;
	kf_run *run = start(order, batch, batch->entries[index].run_id, engine, &failure);

	if (!run)
		kf_batch_fail_line(batch, index, failure);
	return run;
}

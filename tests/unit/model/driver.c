/*
 * Carries out a plan from standard input, and prints what came of it. See support/driver.py.
 *
 *	{"settings", "instruction", "tools", "copies", "cancel_after",
 *	 "steps": [{"user": TEXT} | {"answers": [...]} | {"ask": SPEC} | {"embed": SPEC, "texts"}]}
 */
#include <stdio.h>

#include "base/channel.h"
#include "base/files.h"
#include "model/model.h"

#define PLAN_LIMIT (256 << 20)

static json_t *plan, *outcomes, *progress;
static GHashTable *models;

static void note_progress(G_GNUC_UNUSED void *data, const char *line)
{
	json_array_append_new(progress, json_string(line));
}

static kf_model *model_for(const char *spec, GError **error)
{
	kf_model *model = g_hash_table_lookup(models, spec);

	if (!model && (model = kf_model_new(spec, json_object_get(plan, "settings"), error)))
		g_hash_table_insert(models, (char *)spec, model);
	return model;
}

static json_t *ask(kf_model *model, kf_chat *chat, GError **error)
{
	const kf_model_observer observer = { .progress = note_progress };
	json_t *turn = kf_model_ask(model, chat, &observer, error);

	if (turn) {
		/* By way of text, as from a journal. */
		g_autofree char *text = kf_json_dump(turn);
		g_autoptr(json_t) stored = kf_json_parse(text, -1, NULL);

		kf_chat_add_turn(chat, stored);
	}
	return turn;
}

static json_t *use_model(const json_t *step, kf_chat *chat)
{
	const json_t *texts = json_object_get(step, "texts");
	g_autoptr(GError) error = NULL;
	kf_model *model = model_for(kf_json_string(step, texts ? "embed" : "ask"), &error);
	json_t *outcome = NULL;

	if (model)
		outcome = texts ? kf_model_embed(model, texts, &error) : ask(model, chat, &error);
	return outcome ? outcome : kf_message_from_error(error);
}

static bool converse(G_GNUC_UNUSED size_t index, G_GNUC_UNUSED void *data,
		     G_GNUC_UNUSED GError **error)
{
	g_autoptr(kf_chat) chat =
		kf_chat_new(kf_json_string(plan, "instruction"), json_object_get(plan, "tools"));

	kf_json_each(step, json_object_get(plan, "steps")) {
		if (json_object_get(step, "user"))
			kf_chat_add_user(chat, kf_json_string(step, "user"));
		else if (json_object_get(step, "answers"))
			kf_chat_add_answers(chat, json_object_get(step, "answers"));
		else
			json_array_append_new(outcomes, use_model(step, chat));
	}
	return true;
}

static void carry_out(G_GNUC_UNUSED void *data)
{
	size_t copies = MAX(kf_json_int(plan, "copies"), 1);

	kf_task_map(copies, copies, converse, NULL, NULL);
}

int main(void)
{
	g_autoptr(GBytes) text = kf_file_read("-", PLAN_LIMIT, NULL);

	plan = kf_json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), NULL);
	outcomes = json_array();
	progress = json_array();
	models =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)kf_model_free);

	kf_task *task = kf_task_start(carry_out, NULL);

	if (json_object_get(plan, "cancel_after")) {
		kf_sleep(kf_json_number(plan, "cancel_after"), NULL);
		kf_task_cancel(task);
	}
	kf_task_join(task);
	g_hash_table_unref(models);

	g_autoptr(json_t) report = json_pack("[o, o]", outcomes, progress);

	return json_dumpf(report, stdout, JSON_COMPACT);
}

#include "model/chat.h"

#include "model/provider.h"

/*
 * The history is kept in a shape that every vendor takes: it starts and ends on the user's side,
 * two turns or two user messages never meet, and each call has its answer right after it.
 */
struct kf_chat {
	char *instruction; /* or NULL */
	json_t *tools;
	json_t *entries; /* a string from the user, an object for a turn, an array of answers */

	/* The last request. It starts with the history, so the next is made by writing on. */
	GString *text;
	size_t history_length;
	size_t written; /* how many entries that is */
	const kf_provider *provider;
	char *model;
};

static char *valid_text(const char *text)
{
	return kf_is_blank(text) ? NULL : g_utf8_make_valid(text, -1);
}

/* Several servers refuse a tool without a description, or a schema without properties. */
static json_t *complete_tool(const json_t *tool)
{
	const char *description = kf_json_string(tool, "description");
	json_t *parameters = json_pack("{s:s, s:{}}", "type", "object", "properties");

	kf_overlay(parameters, json_object_get(tool, "parameters"), NULL);
	return json_pack("{s:O, s:s, s:o}", "name", json_object_get(tool, "name"), "description",
			 kf_is_blank(description) ? kf_json_string(tool, "name") : description,
			 "parameters", parameters);
}

kf_chat *kf_chat_new(const char *instruction, const json_t *tools)
{
	kf_chat *chat = g_new0(kf_chat, 1);

	chat->instruction = valid_text(instruction);
	chat->tools = json_array();
	chat->entries = json_array();
	chat->text = g_string_new(NULL);
	kf_json_each(tool, tools)
		json_array_append_new(chat->tools, complete_tool(tool));
	return chat;
}

void kf_chat_free(kf_chat *chat)
{
	if (!chat)
		return;
	g_free(chat->instruction);
	json_decref(chat->tools);
	json_decref(chat->entries);
	g_string_free(chat->text, true);
	g_free(chat->model);
	g_free(chat);
}

size_t kf_chat_position(const kf_chat *chat)
{
	return json_array_size(chat->entries);
}

static json_t *last_entry(const kf_chat *chat)
{
	return json_array_get(chat->entries, json_array_size(chat->entries) - 1);
}

void kf_chat_add_answers(kf_chat *chat, const json_t *answers)
{
	size_t count = json_array_size(json_object_get(last_entry(chat), "calls"));
	g_autoptr(json_t) unanswered = json_pack("{s:s}", "error", "this call was not made");
	g_autoptr(json_t) entry = json_array();

	for (size_t i = 0; i < count; i++) {
		json_t *answer = json_array_get(answers, i);

		json_array_append(entry, answer ? answer : unanswered);
	}
	if (count > 0)
		json_array_append(chat->entries, entry);
}

void kf_chat_add_user(kf_chat *chat, const char *text)
{
	g_autofree char *valid = valid_text(text);

	kf_chat_add_answers(chat, NULL);

	json_t *last = last_entry(chat);

	if (!json_is_string(last)) {
		json_array_append_new(chat->entries, json_string(valid ? valid : "Go on."));
	} else if (valid) {
		g_autofree char *both = g_strconcat(json_string_value(last), "\n\n", valid, NULL);

		json_string_set(last, both);
		if (chat->written == json_array_size(chat->entries))
			chat->written = 0;
	}
}

static void give_model_the_word(kf_chat *chat)
{
	kf_chat_add_answers(chat, NULL);
	if (!last_entry(chat) || json_is_object(last_entry(chat)))
		kf_chat_add_user(chat, NULL);
}

void kf_chat_add_turn(kf_chat *chat, const json_t *turn)
{
	give_model_the_word(chat);
	json_array_append(chat->entries, (json_t *)turn);
}

/* Another model's turn loses what only that one can read, and its ids, which may not suit. */
static json_t *turn_at(const kf_chat *chat, size_t position)
{
	json_t *turn = json_array_get(chat->entries, position);
	const json_t *raw = json_object_get(turn, "raw");
	const char *text = kf_json_string(turn, "text");

	if (kf_member_is(turn, "provider", chat->provider->name) &&
	    kf_member_is(turn, "model", chat->model) && raw && !json_is_null(raw))
		return json_incref(turn);

	json_t *calls = json_array();

	kf_json_each(call, json_object_get(turn, "calls")) {
		json_t *args = json_object();

		json_object_update(args, json_object_get(call, "args"));
		json_array_append_new(calls, json_pack("{s:o, s:o, s:o}", "id",
						       kf_call_id(position, json_array_size(calls)),
						       "name", kf_call_name(call), "args", args));
	}
	return json_pack("{s:s*, s:o}", "text", kf_is_blank(text) ? NULL : text, "calls", calls);
}

static void write_entry(const kf_chat *chat, size_t position, json_t *messages)
{
	const json_t *entry = json_array_get(chat->entries, position);

	if (json_is_string(entry)) {
		chat->provider->write_user(messages, json_string_value(entry));
	} else if (json_is_object(entry)) {
		g_autoptr(json_t) turn = turn_at(chat, position);

		chat->provider->write_turn(messages, turn);
	} else {
		g_autoptr(json_t) turn = turn_at(chat, position - 1);

		chat->provider->write_answers(messages, turn, entry);
	}
}

static void write_history(kf_chat *chat, const kf_model *model)
{
	g_autoptr(json_t) messages = json_array();

	if (chat->written == 0 || chat->provider != model->provider ||
	    !g_str_equal(chat->model, model->name)) {
		g_free(chat->model);
		chat->model = g_strdup(model->name);
		chat->provider = model->provider;
		chat->written = 0;
		g_string_printf(chat->text, "{\"%s\":[", chat->provider->history_key);
		if (chat->instruction && chat->provider->write_instruction)
			chat->provider->write_instruction(messages, chat->instruction);
	} else {
		g_string_truncate(chat->text, chat->history_length);
	}
	for (; chat->written < json_array_size(chat->entries); chat->written++)
		write_entry(chat, chat->written, messages);

	kf_json_each(message, messages) {
		g_autofree char *text = kf_json_dump(message);

		if (chat->text->str[chat->text->len - 1] != '[')
			g_string_append_c(chat->text, ',');
		g_string_append(chat->text, text);
	}
	chat->history_length = chat->text->len;
}

const char *kf_chat_request(kf_chat *chat, const kf_model *model)
{
	g_autoptr(json_t) frame = model->provider->frame(model, chat->instruction, chat->tools);
	g_autofree char *members = kf_json_dump(frame);

	give_model_the_word(chat);
	write_history(chat, model);
	g_string_append(chat->text, json_object_size(frame) ? "]," : "]");
	return g_string_append(chat->text, members + 1)->str;
}

/* OpenAI's Responses, with nothing stored on its side: each request replays every item. */
#include "model/openai-common.h"

static json_t *frame(const kf_model *model, const char *instruction, const json_t *tools)
{
	json_t *request = json_pack("{s:s, s:b, s:b, s:s*}", "model", model->name, "stream",
				    model->stream, "store", false, "instructions", instruction);

	if (model->max_output_tokens)
		json_object_set_new(request, "max_output_tokens",
				    json_integer(model->max_output_tokens));
	if (model->effort)
		json_object_set_new(request, "reasoning",
				    json_pack("{s:s, s:s*}", "effort", model->effort, "summary",
					      kf_model_takes(model, "summary") ? "auto" : NULL));
	kf_json_each(tool, tools) {
		/* Strict tools can have no optional arguments. */
		json_t *flat = json_pack("{s:s, s:b}", "type", "function", "strict", false);

		json_object_update(flat, tool);
		json_array_append_new(kf_array_in(request, "tools"), flat);
	}
	return request;
}

/* SENT, which may be NULL, with what would have the request refused put right. */
static json_t *echo_call(const json_t *call, json_t *sent)
{
	json_t *item = sent ? json_copy(sent) : json_pack("{s:s}", "type", "function_call");

	json_object_set(item, "call_id", json_object_get(call, "id"));
	json_object_set_new(item, "name", kf_call_name(call));
	json_object_set_new(item, "arguments",
			    kf_arguments_text(call, json_object_get(sent, "arguments")));
	return item;
}

static bool can_go_back(const json_t *item)
{
	bool has_content = json_array_size(json_object_get(item, "content")) > 0;

	/* Without its content, reasoning is a reference to something that was not stored. */
	if (kf_member_is(item, "type", "reasoning"))
		return has_content || kf_json_string(item, "encrypted_content");
	return kf_member_is(item, "type", "message") ? has_content : !!kf_json_string(item, "type");
}

static json_t *plain_message(const char *text)
{
	return json_pack("{s:s, s:s}", "role", "assistant", "content", text);
}

static void write_turn(json_t *input, const json_t *turn)
{
	const json_t *raw = json_object_get(turn, "raw");
	const json_t *calls = json_object_get(turn, "calls");
	g_autoptr(json_t) items = json_array();
	size_t next = 0;

	if (!raw && kf_json_string(turn, "text"))
		json_array_append_new(items, plain_message(kf_json_string(turn, "text")));
	kf_json_each(item, raw) {
		if (kf_member_is(item, "type", "function_call"))
			json_array_append_new(items,
					      echo_call(json_array_get(calls, next++), item));
		else if (can_go_back(item))
			json_array_append(items, item);
	}
	for (; next < json_array_size(calls); next++)
		json_array_append_new(items, echo_call(json_array_get(calls, next), NULL));

	/* Reasoning is refused without the item that it led to. */
	while (kf_member_is(json_array_get(items, json_array_size(items) - 1), "type", "reasoning"))
		json_array_remove(items, json_array_size(items) - 1);
	if (json_array_size(items) == 0)
		json_array_append_new(items, plain_message(KF_NO_REPLY));
	json_array_extend(input, items);
}

static void write_answers(json_t *input, const json_t *turn, const json_t *answers)
{
	for (size_t i = 0; i < json_array_size(answers); i++) {
		const json_t *call = json_array_get(json_object_get(turn, "calls"), i);

		json_array_append_new(input,
				      json_pack("{s:s, s:O, s:o}", "type", "function_call_output",
						"call_id", json_object_get(call, "id"), "output",
						kf_answer_text(json_array_get(answers, i))));
	}
}

/* The deltas can be passed over, since each item comes again whole. */
static void add_event(kf_stream *stream, json_t *event)
{
	const json_t *response = json_object_get(event, "response");
	json_t *items = kf_array_in(stream->reply, "output");

	if (kf_member_is(event, "type", "response.output_item.done")) {
		json_array_append(items, json_object_get(event, "item"));
	} else if (kf_member_is(event, "type", "response.completed") ||
		   kf_member_is(event, "type", "response.incomplete") ||
		   kf_member_is(event, "type", "response.failed")) {
		bool has_more = json_array_size(json_object_get(response, "output")) >
				json_array_size(items);

		kf_overlay(stream->reply, response, has_more ? NULL : "output");
		json_object_set_new(stream->reply, "status",
				    json_string(strchr(kf_json_string(event, "type"), '.') + 1));
		stream->stopped = stream->ended = true;
	}
}

static void read_thoughts(kf_turn *turn, const json_t *parts)
{
	kf_json_each(part, parts) {
		kf_turn_add_thoughts(turn, turn->thoughts->len ? "\n\n" : NULL);
		kf_turn_add_thoughts(turn, kf_json_string(part, "text"));
	}
}

static void read_item(kf_turn *turn, const json_t *item)
{
	const json_t *content = json_object_get(item, "content");

	if (kf_member_is(item, "type", "function_call")) {
		kf_turn_add_call(turn, kf_json_string(item, "call_id"),
				 kf_json_string(item, "name"), json_object_get(item, "arguments"));
		if (kf_member_is(item, "status", "incomplete"))
			kf_turn_doubt_last_call(turn);
	} else if (kf_member_is(item, "type", "reasoning")) {
		read_thoughts(turn, json_array_size(content) ? content
							     : json_object_get(item, "summary"));
	} else if (kf_member_is(item, "type", "message")) {
		kf_turn_add_text(turn, turn->text->len ? "\n\n" : NULL);
		kf_json_each(part, content) {
			kf_turn_add_text(turn, kf_json_string(part, "text"));
			if (kf_member_is(part, "type", "refusal"))
				kf_turn_refuse(turn, NULL, kf_json_string(part, "refusal"));
		}
	}
}

static bool read_reply(json_t *reply, kf_turn *turn, GError **error)
{
	turn->raw = json_object_get(reply, "output");
	if (kf_member_is(reply, "status", "failed") || kf_member_is(reply, "status", "cancelled"))
		return kf_fail(error, KF_ERROR_FAILED, "the response failed with no reason given");
	if (!json_is_array(turn->raw))
		return kf_fail(error, KF_ERROR_FAILED, "the reply holds no output");

	kf_json_each(item, turn->raw)
		read_item(turn, item);
	kf_turn_read_usage(turn, json_object_get(reply, "usage"), "input_tokens", "output_tokens");
	if (kf_member_is(json_object_get(reply, "incomplete_details"), "reason", "content_filter"))
		kf_turn_refuse(turn, "content_filter", NULL);
	turn->cut_off = kf_member_is(reply, "status", "incomplete");
	return true;
}

const kf_provider kf_openai = {
	KF_OPENAI_COMMON,         .name = "openai",
	.path = "/responses",     .frame = frame,
	.history_key = "input",   .extras = { "summary" },
	.write_turn = write_turn, .write_answers = write_answers,
	.add_event = add_event,   .read_reply = read_reply,
};

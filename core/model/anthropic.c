/* Anthropic's Messages. A signature covers all before it, so what was sent once never changes. */
#include "model/provider.h"

/* The field is required, and every current model allows this much. */
#define DEFAULT_MAX_TOKENS 32000

static json_t *text_block(const char *text)
{
	return json_pack("{s:s, s:s}", "type", "text", "text", text);
}

static void mark_for_cache(json_t *object)
{
	json_object_set_new(object, "cache_control", json_pack("{s:s}", "type", "ephemeral"));
}

static json_t *frame(const kf_model *model, const char *instruction, const json_t *tools)
{
	json_int_t limit = model->max_output_tokens ? model->max_output_tokens : DEFAULT_MAX_TOKENS;
	json_t *request = json_pack("{s:s, s:I, s:b}", "model", model->name, "max_tokens", limit,
				    "stream", model->stream);

	if (instruction)
		json_object_set_new(request, "system", json_pack("[o]", text_block(instruction)));
	kf_json_each(tool, tools)
		json_array_append_new(
			kf_array_in(request, "tools"),
			json_pack("{s:O, s:O, s:O}", "name", json_object_get(tool, "name"),
				  "description", json_object_get(tool, "description"),
				  "input_schema", json_object_get(tool, "parameters")));
	if (kf_model_takes(model, "adaptive"))
		json_object_set_new(
			request, "thinking",
			json_pack("{s:s, s:s}", "type", "adaptive", "display", "summarized"));
	if (model->effort)
		json_object_set_new(request, "output_config",
				    json_pack("{s:s}", "effort", model->effort));
	/* One mark for what agents of a kind share, and one that moves with the history's end. */
	if (kf_model_takes(model, "cache_control")) {
		mark_for_cache(json_array_get(json_object_get(request, "system"), 0));
		mark_for_cache(request);
	}
	return request;
}

/* Takes BLOCKS. */
static void write_message(json_t *messages, const char *role, json_t *blocks)
{
	json_array_append_new(messages, json_pack("{s:s, s:o}", "role", role, "content", blocks));
}

static void write_user(json_t *messages, const char *text)
{
	write_message(messages, "user", json_pack("[o]", text_block(text)));
}

/* SENT, which may be NULL, with what would have the request refused put right. */
static json_t *echo_call(const json_t *call, json_t *sent)
{
	json_t *block = sent ? json_copy(sent) : json_pack("{s:s}", "type", "tool_use");

	json_object_set(block, "id", json_object_get(call, "id"));
	json_object_set_new(block, "name", kf_call_name(call));
	json_object_set(block, "input", json_object_get(call, "args"));
	return block;
}

static bool can_go_back(const json_t *block)
{
	if (kf_member_is(block, "type", "text"))
		return !kf_is_blank(kf_json_string(block, "text"));
	/* Thinking that was cut off has no signature. */
	if (kf_member_is(block, "type", "thinking"))
		return !kf_is_blank(kf_json_string(block, "signature"));
	return kf_json_string(block, "type");
}

static void write_turn(json_t *messages, const json_t *turn)
{
	const json_t *raw = json_object_get(turn, "raw");
	const json_t *calls = json_object_get(turn, "calls");
	const char *text = kf_json_string(turn, "text");
	json_t *blocks = json_array();
	size_t next = 0;

	if (!raw && text)
		json_array_append_new(blocks, text_block(text));
	kf_json_each(block, json_object_get(raw, "content")) {
		if (kf_member_is(block, "type", "tool_use"))
			json_array_append_new(blocks,
					      echo_call(json_array_get(calls, next++), block));
		else if (can_go_back(block))
			json_array_append(blocks, block);
	}
	for (; next < json_array_size(calls); next++)
		json_array_append_new(blocks, echo_call(json_array_get(calls, next), NULL));

	const json_t *last = json_array_get(blocks, json_array_size(blocks) - 1);

	if (!last || g_str_has_suffix(kf_json_string(last, "type"), "thinking"))
		json_array_append_new(blocks, text_block(KF_NO_REPLY));
	write_message(messages, "assistant", blocks);
}

static void write_answers(json_t *messages, const json_t *turn, const json_t *answers)
{
	json_t *blocks = json_array();

	kf_json_each(answer, answers) {
		const json_t *call =
			json_array_get(json_object_get(turn, "calls"), json_array_size(blocks));
		json_t *is_error = json_object_get(answer, "results") ? NULL : json_true();

		json_array_append_new(
			blocks, json_pack("{s:s, s:O, s:o, s:o*}", "type", "tool_result",
					  "tool_use_id", json_object_get(call, "id"), "content",
					  kf_answer_text(answer), "is_error", is_error));
	}
	write_message(messages, "user", blocks);
}

static void add_delta(kf_stream *stream, json_t *block, const json_t *delta)
{
	kf_json_each_member(value, delta) {
		const char *key = kf_json_key(value);

		if (g_str_equal(key, "citation") && block)
			json_array_append(kf_array_in(block, "citations"), value);
		else if (!g_str_equal(key, "type"))
			kf_stream_append(stream, block, key, json_string_value(value));
	}
}

static void add_event(kf_stream *stream, json_t *event)
{
	json_t *message = stream->reply;
	json_t *new_block = json_object_get(event, "content_block");
	g_autofree char *index =
		g_strdup_printf("%" JSON_INTEGER_FORMAT, kf_json_int(event, "index"));

	if (kf_member_is(event, "type", "message_start")) {
		kf_overlay(message, json_object_get(event, "message"), NULL);
	} else if (kf_member_is(event, "type", "content_block_start") &&
		   json_is_object(new_block)) {
		json_array_append(kf_array_in(message, "content"), new_block);
		json_object_set(stream->notes, index, new_block);
	} else if (kf_member_is(event, "type", "content_block_delta")) {
		add_delta(stream, json_object_get(stream->notes, index),
			  json_object_get(event, "delta"));
	} else if (kf_member_is(event, "type", "message_delta")) {
		kf_overlay(message, json_object_get(event, "delta"), NULL);
		kf_overlay(kf_object_in(message, "usage"), json_object_get(event, "usage"), NULL);
		kf_array_in(message, "content");
		stream->stopped = kf_json_string(message, "stop_reason");
	} else if (kf_member_is(event, "type", "message_stop")) {
		stream->ended = true;
	}
}

static void read_block(kf_turn *turn, json_t *block)
{
	const json_t *streamed = json_object_get(block, "partial_json");
	bool was_streamed = !kf_is_blank(json_string_value(streamed));

	if (kf_member_is(block, "type", "text"))
		kf_turn_add_text(turn, kf_json_string(block, "text"));
	else if (kf_member_is(block, "type", "thinking"))
		kf_turn_add_thoughts(turn, kf_json_string(block, "thinking"));
	else if (kf_member_is(block, "type", "tool_use"))
		kf_turn_add_call(turn, kf_json_string(block, "id"), kf_json_string(block, "name"),
				 was_streamed ? streamed : json_object_get(block, "input"));

	if (was_streamed)
		json_object_set_new(block, "input",
				    kf_wire_parse(json_string_value(streamed),
						  json_string_length(streamed), NULL));
	json_object_del(block, "partial_json");
}

static void read_usage(kf_turn *turn, const json_t *usage)
{
	turn->cached = kf_tokens(usage, "cache_read_input_tokens");
	turn->cache_write = kf_tokens(usage, "cache_creation_input_tokens");
	turn->input = kf_tokens(usage, "input_tokens") + turn->cached + turn->cache_write;
	turn->thinking =
		kf_tokens(json_object_get(usage, "output_tokens_details"), "thinking_tokens");
	turn->output = kf_tokens(usage, "output_tokens") - turn->thinking;
}

static bool read_reply(json_t *reply, kf_turn *turn, GError **error)
{
	const json_t *blocks = json_object_get(reply, "content");
	const json_t *last = json_array_get(blocks, json_array_size(blocks) - 1);
	const json_t *details = json_object_get(reply, "stop_details");

	if (!json_is_array(blocks))
		return kf_fail(error, KF_ERROR_FAILED, "the reply holds no content");
	if (kf_member_is(reply, "stop_reason", "model_context_window_exceeded"))
		return kf_fail(error, KF_ERROR_OVERFLOW,
			       "the reply does not fit the model's context");

	turn->raw = reply;
	kf_json_each(block, blocks)
		read_block(turn, block);
	read_usage(turn, json_object_get(reply, "usage"));
	if (kf_member_is(reply, "stop_reason", "refusal"))
		kf_turn_refuse(turn, kf_json_string(details, "category"),
			       kf_json_string(details, "explanation"));
	turn->cut_off = kf_member_is(reply, "stop_reason", "max_tokens") ||
			kf_member_is(reply, "stop_reason", "pause_turn");
	/* Input that was cut short may still be an object, of the fields that were complete. */
	if (turn->cut_off && kf_member_is(last, "type", "tool_use"))
		kf_turn_doubt_last_call(turn);
	return true;
}

const kf_provider kf_anthropic = {
	.name = "anthropic",
	.origin = "https://api.anthropic.com",
	.version = "/v1",
	.version_always = true,
	.key_variables = { "ANTHROPIC_API_KEY" },
	.key_header = "x-api-key: ",
	.extra_header = "anthropic-version: 2023-06-01",
	.path = "/messages",
	.frame = frame,
	.history_key = "messages",
	.extras = { "adaptive", "cache_control" },
	.write_user = write_user,
	.write_turn = write_turn,
	.write_answers = write_answers,
	.add_event = add_event,
	.read_reply = read_reply,
};

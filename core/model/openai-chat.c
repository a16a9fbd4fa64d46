/* OpenAI's Chat Completions, which llama.cpp, vLLM, Ollama and most gateways speak too. */
#include "model/openai-common.h"

static json_t *frame(const kf_model *model, G_GNUC_UNUSED const char *instruction,
		     const json_t *tools)
{
	json_t *request = json_pack("{s:s, s:b, s:s*}", "model", model->name, "stream",
				    model->stream, "reasoning_effort", model->effort);
	/* OpenAI refuses the old name for its newer models, and Ollama reads no other. */
	bool old_name = !model->is_vendors && kf_model_takes(model, "max_completion_tokens");

	if (model->stream && kf_model_takes(model, "stream_options"))
		json_object_set_new(request, "stream_options",
				    json_pack("{s:b}", "include_usage", true));
	if (model->max_output_tokens)
		json_object_set_new(request, old_name ? "max_tokens" : "max_completion_tokens",
				    json_integer(model->max_output_tokens));
	kf_json_each(tool, tools)
		json_array_append_new(
			kf_array_in(request, "tools"),
			json_pack("{s:s, s:O}", "type", "function", "function", tool));
	return request;
}

static void write_instruction(json_t *messages, const char *text)
{
	json_array_append_new(messages, json_pack("{s:s, s:s}", "role", "system", "content", text));
}

/* SENT, which may be NULL, with what would have the request refused put right. */
static json_t *echo_call(const json_t *call, const json_t *sent)
{
	json_t *echo = json_is_object(sent) ? json_deep_copy(sent) : json_object();
	json_t *function = kf_object_in(echo, "function");

	json_object_set(echo, "id", json_object_get(call, "id"));
	json_object_set_new(echo, "type", json_string("function"));
	json_object_set_new(function, "name", kf_call_name(call));
	json_object_set_new(function, "arguments",
			    kf_arguments_text(call, json_object_get(function, "arguments")));
	return echo;
}

static void write_turn(json_t *messages, const json_t *turn)
{
	json_t *raw = json_object_get(turn, "raw");
	json_t *message =
		raw ? json_copy(raw) : json_pack("{s:s?}", "content", kf_json_string(turn, "text"));
	const json_t *content = json_object_get(message, "content");
	g_autoptr(json_t) calls = json_array();

	kf_json_each(call, json_object_get(turn, "calls")) {
		const json_t *sent = json_object_get(raw, "tool_calls");

		json_array_append_new(
			calls, echo_call(call, json_array_get(sent, json_array_size(calls))));
	}
	json_object_set_new(message, "role", json_string("assistant"));
	json_object_del(message, "tool_calls");
	if (json_array_size(calls) > 0)
		json_object_set(message, "tool_calls", calls);
	else if (kf_is_blank(json_string_value(content)) && json_array_size(content) == 0)
		json_object_set_new(message, "content", json_string(KF_NO_REPLY));
	json_array_append_new(messages, message);
}

static void write_answers(json_t *messages, const json_t *turn, const json_t *answers)
{
	for (size_t i = 0; i < json_array_size(answers); i++) {
		const json_t *call = json_array_get(json_object_get(turn, "calls"), i);

		json_array_append_new(messages,
				      json_pack("{s:s, s:O, s:o}", "role", "tool", "tool_call_id",
						json_object_get(call, "id"), "content",
						kf_answer_text(json_array_get(answers, i))));
	}
}

/* Text comes in pieces. Any other string may too, but servers also repeat those in each chunk. */
static bool is_repeated(const kf_stream *stream, const json_t *whole, const char *key,
			const char *piece)
{
	static const char *const texts[] = {
		"content", "reasoning", "reasoning_content", "refusal", "arguments", NULL,
	};

	return !g_strv_contains(texts, key) &&
	       g_strcmp0(kf_stream_text(stream, whole, key), piece) == 0;
}

static void merge(kf_stream *stream, json_t *whole, const json_t *delta)
{
	kf_json_each_member(value, delta) {
		const char *key = kf_json_key(value);
		const char *piece = json_string_value(value);

		if (g_str_equal(key, "tool_calls") || g_str_equal(key, "index"))
			continue;
		if (piece && !is_repeated(stream, whole, key, piece))
			kf_stream_append(stream, whole, key, piece);
		else if (json_is_object(value))
			merge(stream, kf_object_in(whole, key), value);
		else if (json_is_array(value))
			json_array_extend(kf_array_in(whole, key), value);
		else if (!piece && (!json_is_null(value) || !json_object_get(whole, key)))
			json_object_set(whole, key, value);
	}
}

/* Some servers give no index, or give every call the same one. */
static bool starts_call(const kf_stream *stream, const json_t *open, const json_t *delta)
{
	const char *id = kf_json_string(delta, "id");
	const char *open_id = kf_stream_text(stream, open, "id");
	const json_t *function = json_object_get(delta, "function");
	const char *arguments = kf_json_string(function, "arguments");
	const char *so_far = kf_stream_text(stream, json_object_get(open, "function"), "arguments");

	if (!open || kf_is_blank(kf_json_string(function, "name")))
		return !open;
	if (!kf_is_blank(id) && !kf_is_blank(open_id))
		return !g_str_equal(id, open_id);
	return so_far && arguments && *arguments == '{' && g_str_has_suffix(so_far, "}");
}

static void merge_call(kf_stream *stream, json_t *message, json_t *delta)
{
	g_autofree char *index =
		g_strdup_printf("%" JSON_INTEGER_FORMAT, kf_json_int(delta, "index"));

	if (starts_call(stream, json_object_get(stream->notes, index), delta)) {
		g_autoptr(json_t) call = json_object();

		json_array_append(kf_array_in(message, "tool_calls"), call);
		json_object_set(stream->notes, index, call);
	}

	json_t *call = json_object_get(stream->notes, index);

	if (!kf_is_blank(kf_stream_text(stream, call, "id")))
		json_object_del(delta, "id");
	merge(stream, call, delta);
}

static void add_event(kf_stream *stream, json_t *event)
{
	const json_t *piece = json_array_get(json_object_get(event, "choices"), 0);
	const json_t *delta = json_object_get(piece, "delta");
	json_t *choices = kf_array_in(stream->reply, "choices");

	if (json_array_size(choices) == 0)
		json_array_append_new(choices, json_object());

	json_t *choice = json_array_get(choices, 0);
	json_t *message = kf_object_in(choice, "message");

	kf_overlay(stream->reply, event, "choices");
	merge(stream, message, delta);
	kf_json_each(call, json_object_get(delta, "tool_calls"))
		merge_call(stream, message, call);
	if (!kf_is_blank(kf_json_string(piece, "finish_reason"))) {
		json_object_set(choice, "finish_reason", json_object_get(piece, "finish_reason"));
		stream->stopped = true;
	}
}

/* A server with no reasoning parser leaves the thoughts at the front of the text. */
static void read_content(kf_turn *turn, const char *content)
{
	const char *start = content + strspn(content, " \n");

	if (!g_str_has_prefix(start, "<think>")) {
		kf_turn_add_text(turn, content);
		return;
	}

	g_auto(GStrv) halves = g_strsplit(start + strlen("<think>"), "</think>", 2);

	if (halves[0]) {
		kf_turn_add_thoughts(turn, g_strstrip(halves[0]));
		kf_turn_add_text(turn, halves[1] ? g_strchug(halves[1]) : NULL);
	}
}

static void read_message(kf_turn *turn, const json_t *message)
{
	const json_t *content = json_object_get(message, "content");
	const char *thoughts = kf_json_string(message, "reasoning_content");

	kf_turn_add_thoughts(turn, kf_is_blank(thoughts) ? kf_json_string(message, "reasoning")
							 : thoughts);
	if (json_is_string(content))
		read_content(turn, json_string_value(content));
	kf_json_each(part, content)
		kf_turn_add_text(turn, kf_json_string(part, "text"));
	if (!kf_is_blank(kf_json_string(message, "refusal")))
		kf_turn_refuse(turn, NULL, kf_json_string(message, "refusal"));

	kf_json_each(call, json_object_get(message, "tool_calls")) {
		const json_t *function = json_object_get(call, "function");

		kf_turn_add_call(turn, kf_json_string(call, "id"), kf_json_string(function, "name"),
				 json_object_get(function, "arguments"));
	}
}

static bool read_reply(json_t *reply, kf_turn *turn, GError **error)
{
	const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);

	turn->raw = json_object_get(choice, "message");
	if (!json_is_object(turn->raw))
		return kf_fail(error, KF_ERROR_FAILED, "the reply holds no message");
	if (kf_member_is(choice, "finish_reason", "error"))
		return kf_fail(error, KF_ERROR_FAILED, "the reply ends in an error");

	read_message(turn, turn->raw);
	kf_turn_read_usage(turn, json_object_get(reply, "usage"), "prompt_tokens",
			   "completion_tokens");
	if (kf_member_is(choice, "finish_reason", "content_filter"))
		kf_turn_refuse(turn, "content_filter", NULL);
	turn->cut_off = kf_member_is(choice, "finish_reason", "length");

	const json_t *last = json_array_get(turn->calls, json_array_size(turn->calls) - 1);

	if (turn->cut_off && json_object_size(json_object_get(last, "args")) == 0)
		kf_turn_doubt_last_call(turn);
	return true;
}

const kf_provider kf_openai_chat = {
	KF_OPENAI_COMMON,
	.name = "openai-chat",
	.path = "/chat/completions",
	.frame = frame,
	.history_key = "messages",
	.extras = { "stream_options", "max_completion_tokens" },
	.write_instruction = write_instruction,
	.write_turn = write_turn,
	.write_answers = write_answers,
	.add_event = add_event,
	.read_reply = read_reply,
};

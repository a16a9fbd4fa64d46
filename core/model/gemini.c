/* Google's generateContent. */
#include "model/provider.h"

/* What Google has callers put on a call that another model made. */
#define FOREIGN_SIGNATURE "skip_thought_signature_validator"

/* "models/NAME", unless the user gave the collection, as in "tunedModels/NAME". */
static char *resource(const kf_model *model)
{
	bool has_collection = g_str_has_prefix(model->name, "models/") ||
			      g_str_has_prefix(model->name, "tunedModels/");

	return g_strconcat(has_collection ? "" : "models/", model->name, NULL);
}

static char *method_path(const kf_model *model, const char *method)
{
	g_autofree char *name = resource(model);
	g_autofree char *escaped = g_uri_escape_string(name, "/@", false);

	return g_strdup_printf("/%s:%s", escaped, method);
}

static char *path_for(const kf_model *model)
{
	return method_path(model,
			   model->stream ? "streamGenerateContent?alt=sse" : "generateContent");
}

static json_t *generation_config(const kf_model *model)
{
	json_t *config = json_object();

	if (model->max_output_tokens)
		json_object_set_new(config, "maxOutputTokens",
				    json_integer(model->max_output_tokens));
	if (kf_model_takes(model, "thinking"))
		json_object_set_new(kf_object_in(config, "thinkingConfig"), "includeThoughts",
				    json_true());
	if (model->effort) {
		g_autofree char *level = g_ascii_strup(model->effort, -1);

		json_object_set_new(kf_object_in(config, "thinkingConfig"), "thinkingLevel",
				    json_string(level));
	}
	return config;
}

static json_t *frame(const kf_model *model, const char *instruction, const json_t *tools)
{
	json_t *request = json_pack("{s:o}", "generationConfig", generation_config(model));
	g_autoptr(json_t) declarations = json_array();

	if (instruction)
		json_object_set_new(request, "systemInstruction",
				    json_pack("{s:[{s:s}]}", "parts", "text", instruction));
	kf_json_each(tool, tools)
		json_array_append_new(
			declarations,
			json_pack("{s:O, s:O, s:O}", "name", json_object_get(tool, "name"),
				  "description", json_object_get(tool, "description"),
				  "parametersJsonSchema", json_object_get(tool, "parameters")));
	if (json_array_size(declarations) > 0)
		json_object_set_new(request, "tools",
				    json_pack("[{s:O}]", "functionDeclarations", declarations));
	return request;
}

static json_t *text_part(const char *text)
{
	return json_pack("{s:s}", "text", text);
}

/* Takes PARTS. */
static void write_content(json_t *contents, const char *role, json_t *parts)
{
	json_array_append_new(contents, json_pack("{s:s, s:o}", "role", role, "parts", parts));
}

static void write_user(json_t *contents, const char *text)
{
	write_content(contents, "user", json_pack("[o]", text_part(text)));
}

static json_t *rebuilt_parts(const json_t *turn)
{
	const json_t *calls = json_object_get(turn, "calls");
	json_t *parts = json_array();

	if (kf_json_string(turn, "text"))
		json_array_append_new(parts, text_part(kf_json_string(turn, "text")));
	kf_json_each(call, calls) {
		bool is_first = call == json_array_get(calls, 0);

		json_array_append_new(parts, json_pack("{s:O, s:s*}", "functionCall", call,
						       "thoughtSignature",
						       is_first ? FOREIGN_SIGNATURE : NULL));
	}
	return parts;
}

static json_t *echoed_parts(const json_t *raw)
{
	json_t *parts = json_array();

	kf_json_each(part, json_object_get(raw, "parts")) {
		size_t fields = json_object_size(part);
		size_t labels = !!json_object_get(part, "thought") +
				!!json_object_get(part, "thoughtSignature");

		if (fields == 0 || (fields == 1 && kf_member_is(part, "text", "")))
			continue;

		json_t *echo = json_copy(part);

		/* A part needs data, even one that is only there for its signature. */
		if (fields == labels)
			json_object_set_new(echo, "text", json_string(""));
		json_array_append_new(parts, echo);
	}
	return parts;
}

static json_t *parts_of(const json_t *turn)
{
	const json_t *raw = json_object_get(turn, "raw");

	return raw ? echoed_parts(raw) : rebuilt_parts(turn);
}

static void write_turn(json_t *contents, const json_t *turn)
{
	json_t *parts = parts_of(turn);

	if (kf_is_blank(kf_json_string(turn, "text")) &&
	    json_array_size(json_object_get(turn, "calls")) == 0)
		json_array_append_new(parts, text_part(KF_NO_REPLY));
	write_content(contents, "model", parts);
}

static void write_answers(json_t *contents, const json_t *turn, const json_t *answers)
{
	g_autoptr(json_t) asked = parts_of(turn);
	json_t *parts = json_array();

	kf_json_each(part, asked) {
		const json_t *call = json_object_get(part, "functionCall");
		json_t *answer = json_array_get(answers, json_array_size(parts));
		json_t *results = json_object_get(answer, "results");

		if (!json_is_object(call))
			continue;
		json_array_append_new(parts,
				      json_pack("{s:{s:s*, s:s*, s:o}}", "functionResponse", "id",
						kf_json_string(call, "id"), "name",
						kf_json_string(call, "name"), "response",
						results ? json_pack("{s:O}", "output", results)
							: json_incref(answer)));
	}
	write_content(contents, "user", parts);
}

static bool is_bare_text(const json_t *part)
{
	return kf_json_string(part, "text") &&
	       json_object_size(part) == (json_object_get(part, "thought") ? 2 : 1);
}

/* Runs of text are joined, but a part with a signature, or anything else, stays as it is. */
static void add_part(kf_stream *stream, json_t *parts, json_t *part)
{
	json_t *last = json_array_get(parts, json_array_size(parts) - 1);

	if (is_bare_text(last) && is_bare_text(part) &&
	    kf_json_bool(last, "thought") == kf_json_bool(part, "thought"))
		kf_stream_append(stream, last, "text", kf_json_string(part, "text"));
	else
		json_array_append(parts, part);
}

static void add_event(kf_stream *stream, json_t *event)
{
	const json_t *piece = json_array_get(json_object_get(event, "candidates"), 0);
	const json_t *new_content = json_object_get(piece, "content");

	kf_overlay(stream->reply, event, "candidates");
	if (kf_json_string(piece, "finishReason") ||
	    kf_json_string(json_object_get(event, "promptFeedback"), "blockReason"))
		stream->stopped = true;
	if (!piece)
		return;

	json_t *candidates = kf_array_in(stream->reply, "candidates");

	if (json_array_size(candidates) == 0)
		json_array_append_new(candidates, json_object());

	json_t *candidate = json_array_get(candidates, 0);
	json_t *content = kf_object_in(candidate, "content");

	kf_overlay(candidate, piece, "content");
	kf_overlay(content, new_content, "parts");
	kf_json_each(part, json_object_get(new_content, "parts"))
		add_part(stream, kf_array_in(content, "parts"), part);
}

static void read_part(kf_turn *turn, const json_t *part)
{
	const json_t *call = json_object_get(part, "functionCall");

	if (json_is_object(call))
		kf_turn_add_call(turn, kf_json_string(call, "id"), kf_json_string(call, "name"),
				 json_object_get(call, "args"));
	else if (kf_json_bool(part, "thought"))
		kf_turn_add_thoughts(turn, kf_json_string(part, "text"));
	else
		kf_turn_add_text(turn, kf_json_string(part, "text"));
}

static bool read_finish(kf_turn *turn, const json_t *candidate, GError **error)
{
	static const char *const refusals[] = {
		"SAFETY", "RECITATION",   "LANGUAGE",           "BLOCKLIST",
		"SPII",   "IMAGE_SAFETY", "PROHIBITED_CONTENT", NULL,
	};
	static const char *const mishaps[] = {
		"MALFORMED_FUNCTION_CALL",
		"UNEXPECTED_TOOL_CALL",
		"TOO_MANY_TOOL_CALLS",
		NULL,
	};
	const char *reason = kf_json_string(candidate, "finishReason");

	if (!reason)
		return true;
	if (g_strv_contains(mishaps, reason) && json_array_size(turn->calls) == 0)
		return kf_fail(error, KF_ERROR_FAILED, "the model stopped with %s", reason);
	if (g_strv_contains(refusals, reason))
		kf_turn_refuse(turn, reason, kf_json_string(candidate, "finishMessage"));
	turn->cut_off = g_str_equal(reason, "MAX_TOKENS");
	return true;
}

static bool read_reply(json_t *reply, kf_turn *turn, GError **error)
{
	const json_t *candidate = json_array_get(json_object_get(reply, "candidates"), 0);
	const json_t *feedback = json_object_get(reply, "promptFeedback");
	const json_t *usage = json_object_get(reply, "usageMetadata");

	turn->input = kf_tokens(usage, "promptTokenCount");
	turn->cached = kf_tokens(usage, "cachedContentTokenCount");
	turn->output = kf_tokens(usage, "candidatesTokenCount");
	turn->thinking = kf_tokens(usage, "thoughtsTokenCount");

	if (kf_json_string(feedback, "blockReason"))
		kf_turn_refuse(turn, kf_json_string(feedback, "blockReason"),
			       kf_json_string(feedback, "blockReasonMessage"));
	else if (!json_is_object(candidate))
		return kf_fail(error, KF_ERROR_FAILED, "the reply holds no candidate");

	turn->raw = json_object_get(candidate, "content");
	kf_json_each(part, json_object_get(turn->raw, "parts"))
		read_part(turn, part);
	return read_finish(turn, candidate, error);
}

static char *embed_path(const kf_model *model)
{
	return method_path(model, "batchEmbedContents");
}

/* A request for each text, since the parts of one are merged into a single vector. */
static json_t *embed_request(const kf_model *model, const json_t *texts)
{
	g_autofree char *name = resource(model);
	json_t *requests = json_array();

	kf_json_each(text, texts)
		json_array_append_new(requests, json_pack("{s:s, s:{s:[{s:O}]}}", "model", name,
							  "content", "parts", "text", text));
	return json_pack("{s:o}", "requests", requests);
}

static json_t *embed_vectors(const json_t *reply)
{
	json_t *vectors = json_array();

	kf_json_each(embedding, json_object_get(reply, "embeddings"))
		json_array_append(vectors, json_object_get(embedding, "values"));
	return vectors;
}

const kf_provider kf_gemini = {
	.name = "gemini",
	.origin = "https://generativelanguage.googleapis.com",
	.version = "/v1beta",
	.version_always = true,
	.key_variables = { "GEMINI_API_KEY", "GOOGLE_API_KEY" },
	.key_header = "x-goog-api-key: ",
	.path_for = path_for,
	.frame = frame,
	.history_key = "contents",
	.extras = { "thinking" },
	.write_user = write_user,
	.write_turn = write_turn,
	.write_answers = write_answers,
	.add_event = add_event,
	.read_reply = read_reply,
	.embed_batch = 100,
	.embed_path = embed_path,
	.embed_request = embed_request,
	.embed_vectors = embed_vectors,
};

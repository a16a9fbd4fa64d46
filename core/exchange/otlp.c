/* A run as an OTLP/JSON trace, by OpenTelemetry's conventions for generative AI. */
#include "exchange/export.h"

enum {
	KIND_INTERNAL = 1,
	KIND_CLIENT = 3
};
enum {
	STATUS_UNSET = 0,
	STATUS_ERROR = 2
};

#define TRACE_ID_DIGITS 32
#define SPAN_ID_DIGITS 16

struct trace {
	const json_t *run;
	const char *id;
	bool with_content;
	FILE *out;
	const char *separator;
};

/* These take VALUE, and leave out an attribute that has none. */
static void add(json_t *attributes, const char *key, const char *type, json_t *value)
{
	if (value)
		json_array_append_new(
			attributes, json_pack("{s:s, s:{s:o}}", "key", key, "value", type, value));
}

static void add_text(json_t *attributes, const char *key, const char *text)
{
	add(attributes, key, "stringValue", json_string(text));
}

static void add_count(json_t *attributes, const char *key, json_int_t count)
{
	add(attributes, key, "intValue", json_sprintf("%" JSON_INTEGER_FORMAT, count));
}

static void add_json(json_t *attributes, const char *key, json_t *value)
{
	g_autofree char *text = kf_json_dump(value);

	add_text(attributes, key, text);
	json_decref(value);
}

static bool is_a(const json_t *span, const char *type)
{
	return g_str_equal(kf_json_string(span, "type"), type);
}

/* A call that failed, or was imported, has only its model's name to go by. */
static const char *provider_of(const json_t *span)
{
	static const char *const prefixes[][2] = {
		{ "openai", "openai" },    { "gpt", "openai" },        { "anthropic", "anthropic" },
		{ "claude", "anthropic" }, { "gemini", "gcp.gemini" },
	};
	const char *hints[] = { kf_json_string(json_object_get(span, "turn"), "provider"),
				kf_json_string(span, "model") };

	for (size_t hint = 0; hint < G_N_ELEMENTS(hints); hint++)
		for (size_t i = 0; hints[hint] && i < G_N_ELEMENTS(prefixes); i++)
			if (g_str_has_prefix(hints[hint], prefixes[i][0]))
				return prefixes[i][1];
	return "unknown";
}

static const char *operation_of(const json_t *span)
{
	static const char *const control[] = { "If", "Try", "Catch", NULL };

	if (is_a(span, "llm"))
		return g_str_equal(provider_of(span), "gcp.gemini") ? "generate_content" : "chat";
	if (is_a(span, "tool") ||
	    (is_a(span, "action") && !g_strv_contains(control, kf_json_string(span, "name"))))
		return "execute_tool";
	if (is_a(span, "agent"))
		return "invoke_agent";
	return is_a(span, "flow") ? "invoke_workflow" : NULL;
}

static const char *finish_reason(const json_t *turn)
{
	const char *stop = kf_json_string(turn, "stop");

	if (g_strcmp0(stop, "length") == 0)
		return "length";
	if (g_strcmp0(stop, "refused") == 0)
		return "content_filter";
	return json_array_size(json_object_get(turn, "calls")) ? "tool_call" : "stop";
}

static void describe_model_call(json_t *attributes, const json_t *span)
{
	const json_t *turn = json_object_get(span, "turn");
	json_int_t thinking = kf_json_int(span, "thinking_tokens");

	add_text(attributes, "gen_ai.provider.name", provider_of(span));
	add_text(attributes, "gen_ai.request.model", kf_json_string(span, "model"));
	if (!turn)
		return;
	add(attributes, "gen_ai.response.finish_reasons", "arrayValue",
	    json_pack("{s:[{s:s}]}", "values", "stringValue", finish_reason(turn)));
	add_count(attributes, "gen_ai.usage.input_tokens", kf_json_int(span, "input_tokens"));
	add_count(attributes, "gen_ai.usage.output_tokens",
		  kf_json_int(span, "output_tokens") + thinking);
	add_count(attributes, "gen_ai.usage.reasoning.output_tokens", thinking);
	add_count(attributes, "gen_ai.usage.cache_read.input_tokens",
		  kf_json_int(span, "cached_tokens"));
	add_count(attributes, "gen_ai.usage.cache_creation.input_tokens",
		  kf_json_int(json_object_get(turn, "usage"), "cache_write"));
}

static json_t *add_part(json_t *parts, const char *type, const char *text)
{
	if (text && *text)
		json_array_append_new(parts,
				      json_pack("{s:s, s:s}", "type", type, "content", text));
	return parts;
}

static json_t *output_messages(const json_t *span)
{
	const json_t *turn = json_object_get(span, "turn");
	json_t *parts = add_part(json_array(), "reasoning", kf_json_string(span, "thoughts"));

	add_part(parts, "text", kf_json_string(turn, "text") ?: kf_json_string(span, "reply"));
	kf_json_each(call, json_object_get(turn, "calls"))
		json_array_append_new(parts, json_pack("{s:s, s:O, s:O, s:O}", "type", "tool_call",
						       "id", json_object_get(call, "id"), "name",
						       json_object_get(call, "name"), "arguments",
						       json_object_get(call, "args")));
	return json_pack("[{s:s, s:o, s:s}]", "role", "assistant", "parts", parts, "finish_reason",
			 finish_reason(turn));
}

static void add_content(json_t *attributes, const json_t *span, bool is_tool)
{
	const char *instruction = kf_json_string(span, "instruction");
	const char *prompt = kf_json_string(span, "prompt");

	if (instruction)
		add_json(attributes, "gen_ai.system_instructions",
			 add_part(json_array(), "text", instruction));
	if (prompt)
		add_json(attributes, "gen_ai.input.messages",
			 json_pack("[{s:s, s:o}]", "role", "user", "parts",
				   add_part(json_array(), "text", prompt)));
	if (json_object_get(span, "turn") || json_object_get(span, "reply"))
		add_json(attributes, "gen_ai.output.messages", output_messages(span));
	add_json(attributes, is_tool ? "gen_ai.tool.call.arguments" : "kflow.args",
		 json_incref(json_object_get(span, "args")));
	add_json(attributes, is_tool ? "gen_ai.tool.call.result" : "kflow.results",
		 json_incref(json_object_get(span, "results")));
}

static json_t *attributes_of(const struct trace *trace, const json_t *span, const char *operation)
{
	bool is_tool = g_strcmp0(operation, "execute_tool") == 0;
	const char *name = kf_json_string(span, "name");
	json_t *attributes = json_array();

	add_text(attributes, "gen_ai.operation.name", operation);
	if (is_a(span, "llm"))
		describe_model_call(attributes, span);
	add_text(attributes, "gen_ai.tool.name", is_tool ? name : NULL);
	add_text(attributes, "gen_ai.agent.name", is_a(span, "agent") ? name : NULL);
	add_text(attributes, "gen_ai.workflow.name", is_a(span, "flow") ? name : NULL);
	if (json_object_get(span, "error"))
		add_text(attributes, "error.type", kf_json_string(span, "error_code") ?: "_OTHER");
	add_text(attributes, "kflow.address", kf_json_string(span, "address"));
	add_text(attributes, "kflow.sandbox", kf_json_string(span, "sandbox"));
	add(attributes, "kflow.cost", "doubleValue", json_incref(json_object_get(span, "cost")));
	if (trace->with_content)
		add_content(attributes, span, is_tool);
	return attributes;
}

/* Ids are hashes, so that a run has the same ones whenever it is exported. */
static char *make_id(const char *within, json_int_t number, size_t digits)
{
	g_autofree char *name = g_strdup_printf("%s/%" JSON_INTEGER_FORMAT, within, number);
	char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);

	hash[digits] = '\0';
	return hash;
}

static json_t *span_id(const struct trace *trace, const json_t *seq)
{
	g_autofree char *id =
		seq ? make_id(trace->id, json_integer_value(seq), SPAN_ID_DIGITS) : NULL;

	return json_string(id);
}

/* OTLP has no times before 1970, so a run from a made-up clock is moved to just after. */
static json_t *nanoseconds(const struct trace *trace, json_int_t microseconds)
{
	json_int_t start = kf_json_int(trace->run, "started");
	json_int_t time = microseconds + (start > 0 ? 0 : G_USEC_PER_SEC - start);

	return json_sprintf("%" JSON_INTEGER_FORMAT, CLAMP(time, 0, G_MAXINT64 / 1000) * 1000);
}

static bool write_span(json_t *span, void *data, G_GNUC_UNUSED GError **error)
{
	struct trace *trace = data;
	const char *operation = operation_of(span);
	const char *failure = kf_json_string(span, "error");
	const char *subject = kf_json_string(span, is_a(span, "llm") ? "model" : "name");
	g_autofree char *name = g_strchomp(
		g_strjoin(" ", operation ?: kf_json_string(span, "type"), subject, NULL));
	json_int_t started = kf_json_int(span, "started");
	const json_t *end = json_object_get(span, "finished") ?: json_object_get(span, "last_seen");
	g_autoptr(json_t) entry =
		json_pack("{s:s, s:o, s:o*, s:s, s:i, s:o, s:o, s:o, s:{s:i, s:s*}}", "traceId",
			  trace->id, "spanId", span_id(trace, json_object_get(span, "seq")),
			  "parentSpanId", span_id(trace, json_object_get(span, "parent")), "name",
			  name, "kind", is_a(span, "llm") ? KIND_CLIENT : KIND_INTERNAL,
			  "startTimeUnixNano", nanoseconds(trace, started), "endTimeUnixNano",
			  nanoseconds(trace, MAX(started, json_integer_value(end))), "attributes",
			  attributes_of(trace, span, operation), "status", "code",
			  failure ? STATUS_ERROR : STATUS_UNSET, "message", failure);
	g_autofree char *text = kf_json_dump(entry);

	fprintf(trace->out, "%s\n%s", trace->separator, text);
	trace->separator = ",";
	return true;
}

bool kf_export_otlp(kf_store *store, const json_t *run, bool with_content, FILE *out,
		    GError **error)
{
	const char *name = kf_json_string(run, "id");
	g_autofree char *id = make_id(name, kf_json_int(run, "started"), TRACE_ID_DIGITS);
	struct trace trace = { run, id, with_content, out, "" };
	g_autoptr(json_t) attributes = json_array();

	add_text(attributes, "service.name", "kflow");
	add_text(attributes, "kflow.run.id", name);
	add_text(attributes, "kflow.run.status", kf_json_string(run, "status"));

	g_autofree char *resource = kf_json_dump(attributes);
	fprintf(out,
		"{\"resourceSpans\":[{\"resource\":{\"attributes\":%s},\n\"scopeSpans\":[{"
		"\"scope\":{\"name\":\"kflow\",\"version\":\"" KFLOW_VERSION "\"},\"spans\":[",
		resource);
	/* A span that never ended lasts until the run's last sign of life. */
	if (!kf_store_each(
		    store,
		    "SELECT *, (SELECT max(coalesce(finished, started)) FROM spans "
		    "WHERE run = :number) AS last_seen FROM spans WHERE run = :number ORDER BY seq",
		    run, write_span, &trace, error))
		return false;
	fputs("\n]}]}]}\n", out);
	return true;
}

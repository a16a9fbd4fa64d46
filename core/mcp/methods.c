#include "mcp/methods.h"

/* A flow that the user writes meanwhile should not stay hidden for long. */
#define CACHE_MILLISECONDS 60000

static json_t *param(const json_t *request, const char *name)
{
	return json_object_get(json_object_get(request, "params"), name);
}

static json_t *meta(const json_t *request, const char *name)
{
	return json_object_get(param(request, "_meta"), name);
}

static bool is_stateless(const json_t *request)
{
	return meta(request, KF_MCP_META("protocolVersion"));
}

/* Takes RESULT. */
static json_t *respond(const json_t *request, json_t *result)
{
	if (is_stateless(request))
		json_object_update_new(result, json_pack("{s:s, s:{s:o}}", "resultType", "complete",
							 "_meta", KF_MCP_META("serverInfo"),
							 kf_mcp_identity()));
	return kf_mcp_result(kf_mcp_id_of(request), result);
}

static json_t *respond_cacheably(const json_t *request, json_t *result)
{
	if (is_stateless(request))
		json_object_update_new(result, json_pack("{s:i, s:s}", "ttlMs", CACHE_MILLISECONDS,
							 "cacheScope", "private"));
	return respond(request, result);
}

static json_t *refuse_params(const json_t *request, const char *why)
{
	return kf_mcp_error(kf_mcp_id_of(request), KF_MCP_INVALID_PARAMS, "%s", why);
}

static json_t *all_versions(void)
{
	json_t *versions = json_pack("[s]", KF_MCP_STATELESS_VERSION);

	for (const char *const *version = kf_mcp_handshake_versions; *version; version++)
		json_array_append_new(versions, json_string(*version));
	return versions;
}

static json_t *introduction(const kf_mcp_dialogue *dialogue)
{
	return json_pack("{s:{s:{}}, s:s*}", "capabilities", "tools", "instructions",
			 dialogue->offer->instructions);
}

static json_t *shake_hands(kf_mcp_dialogue *dialogue, const json_t *request)
{
	const char *version = json_string_value(param(request, "protocolVersion"));

	if (!version)
		return refuse_params(request, "initialize needs a protocolVersion");
	if (!g_strv_contains(kf_mcp_handshake_versions, version))
		version = kf_mcp_handshake_versions[0];
	dialogue->has_shaken_hands = true;

	json_t *result = introduction(dialogue);
	json_object_set_new(result, "protocolVersion", json_string(version));
	json_object_set_new(result, "serverInfo", kf_mcp_identity());
	return kf_mcp_result(kf_mcp_id_of(request), result);
}

static json_t *discover(const kf_mcp_dialogue *dialogue, const json_t *request)
{
	json_t *result = introduction(dialogue);

	json_object_set_new(result, "supportedVersions", all_versions());
	return respond_cacheably(request, result);
}

/* Like the other checks, it returns a refusal or NULL. */
static json_t *check_meta(const json_t *request)
{
	const char *version = json_string_value(meta(request, KF_MCP_META("protocolVersion")));

	if (version && !g_str_equal(version, KF_MCP_STATELESS_VERSION) &&
	    !g_strv_contains(kf_mcp_handshake_versions, version)) {
		json_t *refusal = kf_mcp_error(kf_mcp_id_of(request), KF_MCP_UNSUPPORTED_VERSION,
					       "unsupported protocol version");

		json_object_set_new(
			json_object_get(refusal, "error"), "data",
			json_pack("{s:o, s:s}", "supported", all_versions(), "requested", version));
		return refusal;
	}
	if (version && json_is_object(meta(request, KF_MCP_META("clientCapabilities"))))
		return NULL;
	return kf_mcp_error(kf_mcp_id_of(request), KF_MCP_INVALID_PARAMS,
			    "send initialize first, or give %s and %s in params._meta",
			    KF_MCP_META("protocolVersion"), KF_MCP_META("clientCapabilities"));
}

static bool is_given(const json_t *value)
{
	return value && !json_is_null(value);
}

static json_t *check_list(const json_t *request)
{
	return is_given(param(request, "cursor"))
		       ? refuse_params(request, "unknown cursor; all tools are on the first page")
		       : NULL;
}

static json_t *check_call(const json_t *request)
{
	const json_t *args = param(request, "arguments");

	if (json_is_string(param(request, "name")) && (!is_given(args) || json_is_object(args)))
		return NULL;
	return refuse_params(request, "tools/call takes a name, and an object of arguments");
}

json_t *kf_mcp_answer_at_once(kf_mcp_dialogue *dialogue, const json_t *request)
{
	bool discovers = kf_mcp_is_method(request, "server/discover");
	bool lists = kf_mcp_is_method(request, "tools/list");

	if (kf_mcp_is_method(request, "initialize"))
		return shake_hands(dialogue, request);
	if (kf_mcp_is_method(request, "ping") && !is_stateless(request))
		return respond(request, json_object());
	if (!discovers && !lists && !kf_mcp_is_method(request, "tools/call"))
		return kf_mcp_error(kf_mcp_id_of(request), KF_MCP_UNKNOWN_METHOD,
				    "unknown method '%s'", kf_json_string(request, "method"));

	bool needs_meta = discovers || is_stateless(request) || !dialogue->has_shaken_hands;
	json_t *refusal = needs_meta ? check_meta(request) : NULL;
	if (refusal)
		return refusal;
	if (discovers)
		return discover(dialogue, request);
	return lists ? check_list(request) : check_call(request);
}

struct reporter {
	kf_mcp_link *link;
	const json_t *token;
	json_int_t count;
};

static void report_progress(void *data, const char *line)
{
	struct reporter *reporter = data;

	/* News is dropped rather than piled up for a client that is behind. */
	if (!(json_is_string(reporter->token) || json_is_integer(reporter->token)) ||
	    kf_mcp_link_is_sending(reporter->link))
		return;

	json_t *params = json_pack("{s:O, s:I, s:o}", "progressToken", reporter->token, "progress",
				   ++reporter->count, "message", kf_json_text(line, -1));
	kf_mcp_link_send(reporter->link, kf_mcp_request(NULL, "notifications/progress", params));
}

static json_t *call_tool(const kf_mcp_dialogue *dialogue, const json_t *request)
{
	const kf_mcp_offer *offer = dialogue->offer;
	const json_t *args = param(request, "arguments");
	struct reporter reporter = { dialogue->link, meta(request, "progressToken"), 0 };
	g_autoptr(json_t) no_args = json_object();
	g_autoptr(GError) error = NULL;
	bool is_unknown = false;
	json_t *results =
		offer->call(offer->data, json_string_value(param(request, "name")),
			    is_given(args) ? args : no_args,
			    &(kf_mcp_progress){ report_progress, &reporter }, &is_unknown, &error);

	if (is_unknown)
		return refuse_params(request, error->message);

	g_autofree char *dumped = results ? kf_json_dump(results) : NULL;
	return respond(request,
		       json_pack("{s:[{s:s, s:o}], s:o*, s:b}", "content", "type", "text", "text",
				 kf_json_text(results ? dumped : error->message, -1),
				 "structuredContent", results, "isError", !results));
}

json_t *kf_mcp_answer(const kf_mcp_dialogue *dialogue, const json_t *request)
{
	const kf_mcp_offer *offer = dialogue->offer;

	if (kf_mcp_is_method(request, "tools/call"))
		return call_tool(dialogue, request);
	return respond_cacheably(request, json_pack("{s:o}", "tools", offer->list(offer->data)));
}

#include "mcp/message.h"

#include "base/text.h"

#define ERROR_WIDTH 1000

const char *const kf_mcp_handshake_versions[] = {
	"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", NULL,
};

json_t *kf_mcp_parse(const GString *line, GError **error)
{
	static GRegex *unholdable;
	json_t *message = kf_json_parse(line->str, line->len, NULL);

	if (message || !g_utf8_validate_len(line->str, line->len, NULL))
		return message ?: kf_json_parse(line->str, line->len, error);
	if (!unholdable)
		unholdable = g_regex_new("(\\\\[^u]|\\\\ud[89ab]..\\\\ud[c-f]..)(*SKIP)(*FAIL)|"
					 "\\\\u(0000|d[89a-f][[:xdigit:]]{2})",
					 G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);

	g_autofree char *mended =
		g_regex_replace_literal(unholdable, line->str, line->len, 0, "\\ufffd", 0, NULL);
	return kf_json_parse(mended ?: line->str, -1, error);
}

json_t *kf_mcp_id_of(const json_t *message)
{
	json_t *id = json_object_get(message, "id");

	return json_is_string(id) || json_is_integer(id) ? id : NULL;
}

kf_mcp_kind kf_mcp_kind_of(const json_t *message)
{
	if (g_strcmp0(kf_json_string(message, "jsonrpc"), "2.0") != 0)
		return KF_MCP_INVALID;
	if (!json_object_get(message, "method"))
		return json_object_get(message, "result") || json_object_get(message, "error")
			       ? KF_MCP_RESPONSE
			       : KF_MCP_INVALID;
	if (!kf_json_string(message, "method"))
		return KF_MCP_INVALID;
	if (!json_object_get(message, "id"))
		return KF_MCP_NOTIFICATION;
	return kf_mcp_id_of(message) ? KF_MCP_REQUEST : KF_MCP_INVALID;
}

bool kf_mcp_is_method(const json_t *message, const char *method)
{
	return g_strcmp0(kf_json_string(message, "method"), method) == 0;
}

json_t *kf_mcp_request(const json_t *id, const char *method, json_t *params)
{
	return json_pack("{s:s, s:O*, s:s, s:o*}", "jsonrpc", "2.0", "id", id, "method", method,
			 "params", params);
}

json_t *kf_mcp_result(const json_t *id, json_t *result)
{
	return json_pack("{s:s, s:O, s:o}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *kf_mcp_error(const json_t *id, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);

	g_autofree char *shown = kf_text_excerpt(text, ERROR_WIDTH);
	return json_pack("{s:s, s:O?, s:{s:i, s:o}}", "jsonrpc", "2.0", "id", id, "error", "code",
			 code, "message", kf_json_text(shown, -1));
}

json_t *kf_mcp_identity(void)
{
	return json_pack("{s:s, s:s}", "name", "kflow", "version", KFLOW_VERSION);
}

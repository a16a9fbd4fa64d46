#include "mcp/client.h"

#include <math.h>

#include "base/task.h"
#include "base/text.h"
#include "mcp/connection.h"

/* An old server may pass over a method that it does not know in silence. */
#define PROBE_SECONDS 3
#define PAGE_LIMIT 1000
#define TOOL_LIMIT 10000
#define ROUND_LIMIT 16
#define QUOTE_WIDTH 1000

struct kf_mcp_client {
	json_t *settings;
	double seconds;
	kf_mcp_connection *connection;
	bool is_stateless;
	bool is_connecting;
	kf_waiters waiters;
};

kf_mcp_client *kf_mcp_client_new(const json_t *settings)
{
	kf_mcp_client *client = g_new0(kf_mcp_client, 1);
	double timeout = kf_json_number(settings, "timeout");

	client->settings = json_incref((json_t *)settings);
	client->seconds = timeout > 0 ? timeout : INFINITY;
	return client;
}

void kf_mcp_client_free(kf_mcp_client *client)
{
	g_clear_pointer(&client->connection, kf_mcp_connection_close);
	json_decref(client->settings);
	g_free(client);
}

static json_t *stateless_meta(void)
{
	return json_pack("{s:s, s:{}, s:o}", KF_MCP_META("protocolVersion"),
			 KF_MCP_STATELESS_VERSION, KF_MCP_META("clientCapabilities"),
			 KF_MCP_META("clientInfo"), kf_mcp_identity());
}

/* Borrowed from RESPONSE. */
static json_t *result_of(const json_t *response, GError **error)
{
	json_t *result = json_object_get(response, "result");
	const json_t *refusal = json_object_get(response, "error");
	json_int_t code = kf_json_int(refusal, "code");

	if (json_is_object(result))
		return result;

	g_autofree char *why =
		kf_text_excerpt(kf_json_string(refusal, "message") ?: "", QUOTE_WIDTH);
	if (refusal)
		kf_fail(error, code == KF_MCP_INVALID_PARAMS ? KF_ERROR_MISTAKE : KF_ERROR_CRASHED,
			"%s (error %" JSON_INTEGER_FORMAT ")", why, code);
	else
		kf_fail(error, KF_ERROR_CRASHED, "its result is not an object");
	return NULL;
}

static bool discover(kf_mcp_connection *connection, double seconds, GError **error)
{
	kf_mcp_question question = {
		.method = "server/discover",
		.params = json_pack("{s:o}", "_meta", stateless_meta()),
		.seconds = seconds,
	};
	g_autoptr(json_t) response = kf_mcp_ask(connection, &question, error);
	const json_t *result = response ? result_of(response, error) : NULL;

	kf_json_each(version, json_object_get(result, "supportedVersions"))
		if (g_strcmp0(json_string_value(version), KF_MCP_STATELESS_VERSION) == 0)
			return true;
	return result &&
	       kf_fail(error, KF_ERROR_CRASHED, "it does not speak " KF_MCP_STATELESS_VERSION);
}

static bool shake_hands(kf_mcp_connection *connection, double seconds, GError **error)
{
	kf_mcp_question question = {
		.method = "initialize",
		.params = json_pack("{s:s, s:{}, s:o}", "protocolVersion",
				    kf_mcp_handshake_versions[0], "capabilities", "clientInfo",
				    kf_mcp_identity()),
		.seconds = seconds,
	};
	g_autoptr(json_t) response = kf_mcp_ask(connection, &question, error);
	const json_t *result = response ? result_of(response, error) : NULL;
	const char *version = kf_json_string(result, "protocolVersion") ?: "";

	if (!result)
		return false;
	if (!g_strv_contains(kf_mcp_handshake_versions, version))
		return kf_fail(error, KF_ERROR_CRASHED,
			       "it speaks the protocol's revision '%.32s', which kflow does not",
			       version);
	kf_mcp_notify(connection, "notifications/initialized", NULL);
	return true;
}

static bool greet(kf_mcp_client *client, kf_mcp_connection *connection, GError **error)
{
	g_autoptr(GError) probe = NULL;
	g_autoptr(GError) handshake = NULL;

	client->is_stateless = discover(connection, MIN(client->seconds, PROBE_SECONDS), &probe);
	if (client->is_stateless || shake_hands(connection, client->seconds, &handshake))
		return true;

	/* A new server that was slow to start has taken the probe after all. */
	if (kf_error_code_of(probe) == KF_ERROR_TIMEOUT &&
	    kf_error_code_of(handshake) != KF_ERROR_TIMEOUT)
		client->is_stateless = discover(connection, client->seconds, NULL);
	if (!client->is_stateless)
		g_propagate_error(error, g_steal_pointer(&handshake));
	return client->is_stateless;
}

static kf_mcp_connection *open_connection(kf_mcp_client *client, GError **error)
{
	g_autoptr(kf_mcp_connection) connection = kf_mcp_connection_new(client->settings, error);

	if (!connection || greet(client, connection, error))
		return g_steal_pointer(&connection);
	if (kf_mcp_connection_is_sound(connection))
		return NULL;

	/* Some old servers die of a request that comes before the handshake. */
	g_clear_error(error);
	kf_mcp_connection_unref(connection);
	connection = kf_mcp_connection_new(client->settings, error);
	return connection && shake_hands(connection, client->seconds, error)
		       ? g_steal_pointer(&connection)
		       : NULL;
}

static kf_mcp_connection *take_connection(kf_mcp_client *client, GError **error)
{
	/* A death since the last call is seen only once the main loop has had a turn. */
	if (!kf_task_yield(error))
		return NULL;
	while (client->is_connecting)
		if (!kf_waiters_wait(&client->waiters, KF_NEVER, error))
			return NULL;

	if (!client->connection || !kf_mcp_connection_is_sound(client->connection)) {
		g_clear_pointer(&client->connection, kf_mcp_connection_unref);
		client->is_connecting = true;
		client->connection = open_connection(client, error);
		client->is_connecting = false;
		kf_waiters_wake(&client->waiters);
	}
	if (client->connection)
		return kf_mcp_connection_ref(client->connection);
	kf_fail_as(error, kf_task_check(NULL) ? KF_ERROR_CRASHED : KF_ERROR_CANCELLED);
	return NULL;
}

/* Takes PARAMS. */
static json_t *request(kf_mcp_client *client, const char *method, json_t *params,
		       const kf_mcp_progress *progress, GError **error)
{
	g_autoptr(kf_mcp_connection) connection = take_connection(client, error);

	if (!connection) {
		json_decref(params);
		return NULL;
	}
	json_object_set_new(params, "_meta",
			    client->is_stateless ? stateless_meta() : json_object());

	kf_mcp_question question = { method, params, client->seconds, true, progress };
	g_autoptr(json_t) response = kf_mcp_ask(connection, &question, error);
	if (response)
		return json_incref(result_of(response, error));
	if (!kf_task_check(NULL))
		return NULL;

	/* Calls that are under way keep this process. Later ones get a new one. */
	if (client->connection == connection)
		g_clear_pointer(&client->connection, kf_mcp_connection_unref);
	kf_fail_as(error, KF_ERROR_CRASHED);
	return NULL;
}

json_t *kf_mcp_client_list(kf_mcp_client *client, GError **error)
{
	g_autoptr(json_t) tools = json_array();
	g_autoptr(json_t) page = NULL;

	for (int pages = 0; pages < PAGE_LIMIT && json_array_size(tools) <= TOOL_LIMIT; pages++) {
		json_t *params = json_pack("{s:s*}", "cursor", kf_json_string(page, "nextCursor"));

		json_decref(page);
		page = request(client, "tools/list", params, NULL, error);
		if (!page)
			return NULL;
		json_array_extend(tools, json_object_get(page, "tools"));
		if (!json_string_length(json_object_get(page, "nextCursor")))
			return g_steal_pointer(&tools);
	}
	kf_fail(error, KF_ERROR_CRASHED, "it lists more than %d tools or %d pages", TOOL_LIMIT,
		PAGE_LIMIT);
	return NULL;
}

json_t *kf_mcp_client_call(kf_mcp_client *client, const char *tool, const json_t *args,
			   const kf_mcp_progress *progress, GError **error)
{
	g_autoptr(json_t) result = NULL;

	/* A stateless server may hand back its state alone, to be called again with it. */
	for (int round = 0; round < ROUND_LIMIT; round++) {
		json_t *params = json_pack("{s:s, s:O, s:O*}", "name", tool, "arguments", args,
					   "requestState", json_object_get(result, "requestState"));

		json_decref(result);
		result = request(client, "tools/call", params, progress, error);
		if (g_strcmp0(kf_json_string(result, "resultType"), "input_required") != 0)
			return g_steal_pointer(&result);
		if (json_object_size(json_object_get(result, "inputRequests")))
			break;
	}
	kf_fail(error, KF_ERROR_CRASHED, "it asks for further input, which kflow cannot give");
	return NULL;
}

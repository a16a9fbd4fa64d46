/* Passes its arguments to kflow_fetch(), kflow_http() or kflow_embed(). */
#include <kflow/plugin.h>

static json_t *send_request(kflow_call *call, const json_t *request)
{
	json_t *response;
	const kflow_bytes *page = kflow_http(call, request, &response);

	return page ? json_pack("{s:[os%]}", "Got", response, page->data, page->size) : NULL;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *url = json_string_value(json_object_get(args, "Url"));
	int status;

	if (json_object_get(args, "Request"))
		return send_request(call, json_object_get(args, "Request"));
	if (!url)
		return json_pack("{s:o}", "Got", kflow_embed(call, json_object_get(args, "Texts")));

	const kflow_bytes *page = kflow_fetch(call, url, &status);

	return page ? json_pack("{s:[is%]}", "Got", status, page->data, page->size) : NULL;
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "net",
	.description = "Uses the network.",
	.run = run,
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Url", KFLOW_STRING | KFLOW_OPTIONAL, "To fetch"),
				  KFLOW_FIELD("Request", KFLOW_ANY | KFLOW_OPTIONAL, "To send"),
				  KFLOW_FIELD("Texts", KFLOW_ANY | KFLOW_OPTIONAL, "To embed")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Got", KFLOW_ANY, "What came")),
};
KFLOW_PLUGIN(KFLOW_NEEDS_NETWORK, &tool);

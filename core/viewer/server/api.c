#include "viewer/server/api.h"

#include <string.h>

#include "trajectory/runs.h"
#include "viewer/data.h"

#define RUNS_BY_DEFAULT 100
#define MATCHES_PER_RUN 2

static const char *text_in(const json_t *query, const char *name)
{
	return kf_json_string(query, name) ?: "";
}

/* -1 if it is missing or no number. */
static gint64 number_in(const json_t *query, const char *name)
{
	gint64 number = -1;

	g_ascii_string_to_signed(text_in(query, name), 10, 0, G_MAXINT64, &number, NULL);
	return number;
}

/* Filters are sent as they are typed, so a bad one is an answer like any other. */
static json_t *list_runs(kf_store *store, const json_t *query, GError **error)
{
	const kf_runs_filter filter = {
		.flow = text_in(query, "flow"),
		.status = text_in(query, "status"),
		.since = text_in(query, "since"),
		.until = text_in(query, "until"),
		.outputs = (const char *[]){ kf_json_string(query, "output"), NULL },
		.text = text_in(query, "text"),
		.limit =
			number_in(query, "limit") > 0 ? number_in(query, "limit") : RUNS_BY_DEFAULT,
		.matches = MATCHES_PER_RUN,
	};
	g_autoptr(GError) fault = NULL;
	g_autoptr(json_t) runs = kf_runs_search(store, &filter, &fault);

	if (!runs && kf_error_code_of(fault) == KF_ERROR_INPUT)
		return json_pack("{s:o}", "mistake", kf_json_text(fault->message, -1));
	if (!runs) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return NULL;
	}
	return json_pack(
		"{s:O, s:o}", "runs", runs, "flows",
		kf_store_rows(store, "SELECT DISTINCT flow FROM runs ORDER BY flow", NULL, error));
}

static GBytes *bytes_of(json_t *stolen)
{
	g_autoptr(json_t) value = stolen;
	char *text = value ? kf_json_dump(value) : NULL;

	return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

GBytes *kf_api_get(kf_store *store, const char *path, const json_t *query, const char **type,
		   GError **error)
{
	static const char *const about_a_run[] = { "/api/outline", "/api/span", "/api/search",
						   "/api/file", NULL };

	*type = "application/json";
	if (g_str_equal(path, "/api/runs"))
		return bytes_of(list_runs(store, query, error));
	if (!g_strv_contains(about_a_run, path)) {
		kf_fail(error, KF_ERROR_INPUT, "there is no such page");
		return NULL;
	}

	/* The run is read before its spans, so one that has ended comes with all of them. */
	g_autoptr(json_t) run = kf_runs_find(store, text_in(query, "run"), error);
	const kf_viewer_seen seen = { number_in(query, "row"), number_in(query, "count") };

	if (!run)
		return NULL;
	if (g_str_equal(path, "/api/outline"))
		return bytes_of(kf_viewer_outline(store, run, &seen, error));
	if (g_str_equal(path, "/api/span"))
		return bytes_of(kf_viewer_span(store, run, number_in(query, "seq"), error));
	if (g_str_equal(path, "/api/search"))
		return bytes_of(kf_viewer_search(store, run, text_in(query, "text"), error));

	*type = "text/plain; charset=utf-8";
	return kf_viewer_file(store, run, text_in(query, "blob"), error);
}

#include "viewer/data.h"

#include <string.h>

#include "trajectory/spans.h"

/* clang-format off */
/* The values in a column, but for hashes. SQLite finds JSON invalid if it is nested too deeply. */
#define VALUES_IN(COLUMN) \
	"FROM json_tree(iif(json_valid(" COLUMN "), " COLUMN ", NULL)) AS node " \
	"WHERE atom != '' AND (length(atom) < 24 OR atom GLOB '*[^0-9a-f]*') "

static const char outline_sql[] =
	"SELECT id, seq, parent, type, name, model, started, finished, settled, input_tokens, "
	"cached_tokens, output_tokens, thinking_tokens, cost, sandbox, error_code, "
	"substr(error, 1, 1000) AS error, "

	/* What the model said, or what a tool was asked. */
	"substr(CASE WHEN type = 'llm' THEN coalesce(nullif(reply, ''), thoughts) "
	"WHEN type IN ('tool', 'action') THEN "
	"  (SELECT group_concat(substr(atom, 1, 100), ' ') "
	   VALUES_IN("args") "AND node.type IN ('text', 'integer')) END, 1, 120) AS gist, "

	/* The results that fit in a few words. */
	"CASE WHEN type IN ('action', 'agent', 'flow') OR sandbox IS NOT NULL THEN "
	"  (SELECT substr(group_concat(key || ': ' || "
	"     iif(node.type IN ('true', 'false'), node.type, atom), ', '), 1, 200) "
	   VALUES_IN("results") "AND node.type != 'real' AND typeof(key) = 'text' "
	"   AND length(atom) <= 80 AND NOT instr(atom, char(10))) END AS outcome, "

	/* A build may run in a VM too, but leaves no console. */
	"CASE WHEN sandbox IS NOT NULL THEN EXISTS (SELECT 1 FROM attachments AS file "
	"  WHERE (file.run, file.seq) = (spans.run, spans.seq) AND file.name GLOB '*console*.log') "
	"END AS has_console "

	/* Starting a span again gives it a new id. */
	"FROM spans WHERE run = :number "
	"AND (id > :row OR ended_before >= :count OR finished IS NULL) ORDER BY seq";
/* clang-format on */

static const char search_sql[] =
	"WITH files AS (SELECT id FROM blobs "
	"  WHERE id IN (SELECT blob FROM attachments WHERE run = :number) "
	"  AND instr(lower(CAST(content AS TEXT)), :text)) "
	"SELECT seq FROM attachments WHERE run = :number AND "
	"  (blob IN files OR instr(lower(name), :text)) UNION "
	"SELECT seq FROM spans WHERE run = :number AND ("
	"  instr(lower(name), :text) OR instr(lower(error), :text) OR "
	"  instr(lower(args), :quoted) OR instr(lower(results), :quoted) OR "
	"  instr(lower(instruction), :text) OR instr(lower(prompt), :text) OR "
	"  instr(lower(reply), :text) OR instr(lower(thoughts), :text))";

static json_t *key_with(const json_t *run, const char *name, json_t *value)
{
	return json_pack("{s:I, s:o}", "number", kf_json_int(run, "number"), name, value);
}

json_t *kf_viewer_outline(kf_store *store, const json_t *run, const kf_viewer_seen *seen,
			  GError **error)
{
	g_autoptr(json_t) key = key_with(run, "row", json_integer(seen ? seen->row : 0));

	json_object_set_new(key, "count", json_integer(seen ? seen->count : 0));
	json_t *spans = kf_store_rows(store, outline_sql, key, error);
	if (!spans)
		return NULL;

	/* What resuming needs holds the user's paths and servers, and a page may be mailed. */
	json_t *shown = json_copy((json_t *)run);
	json_object_del(shown, "setup");
	json_object_del(shown, "workspace");
	return json_pack("{s:o, s:I, s:o}", "run", shown, "now", (json_int_t)g_get_real_time(),
			 "spans", spans);
}

bool kf_viewer_complete_span(kf_store *store, json_t *span, GError **error)
{
	return json_object_set_new(span, "files", kf_spans_attachments(store, span, error)) == 0;
}

static json_t *row_that_exists(kf_store *store, const char *sql, const json_t *key,
			       const char *what, GError **error)
{
	json_t *row = kf_store_row(store, sql, key, error);

	if (!json_is_null(row))
		return row;
	kf_fail(error, KF_ERROR_INPUT, "the run has no such %s", what);
	return NULL;
}

json_t *kf_viewer_span(kf_store *store, const json_t *run, gint64 seq, GError **error)
{
	g_autoptr(json_t) key = key_with(run, "seq", json_integer(seq));
	g_autoptr(json_t) span =
		row_that_exists(store, KF_VIEWER_SPANS_SQL " AND seq = :seq", key, "span", error);

	return span && kf_viewer_complete_span(store, span, error) ? g_steal_pointer(&span) : NULL;
}

GBytes *kf_viewer_file(kf_store *store, const json_t *run, const char *blob, GError **error)
{
	g_autoptr(json_t) key = key_with(run, "blob", kf_json_text(blob, -1));
	g_autoptr(json_t) file = row_that_exists(
		store, "SELECT seq FROM attachments WHERE run = :number AND blob = :blob LIMIT 1",
		key, "file", error);

	return file ? kf_store_get_blob(store, blob, error) : NULL;
}

static bool append_seq(json_t *row, void *seqs, G_GNUC_UNUSED GError **error)
{
	return json_array_append(seqs, json_object_get(row, "seq")) == 0;
}

json_t *kf_viewer_search(kf_store *store, const json_t *run, const char *text, GError **error)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);
	g_autoptr(json_t) key = key_with(run, "text", kf_json_text(lower, -1));
	g_autofree char *quoted = kf_json_dump(json_object_get(key, "text"));
	g_autoptr(json_t) seqs = json_array();

	json_object_set_new(key, "quoted", json_stringn(quoted + 1, strlen(quoted) - 2));
	if (!kf_store_each(store, search_sql, key, append_seq, seqs, error))
		return NULL;
	return g_steal_pointer(&seqs);
}

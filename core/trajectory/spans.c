#include "trajectory/spans.h"

#include "trajectory/index.h"

#define START_COLUMNS \
	"seq, parent, nesting, address, type, name, model, started, args, instruction, prompt"
#define END_COLUMNS                                                                                \
	"finished, ended_before, settled, ends_turn, input_tokens, cached_tokens, output_tokens, " \
	"thinking_tokens, cost, sandbox, edits, error_code, error, results, reply, thoughts, turn"
#define OUTLINE_COLUMNS                                                                               \
	"spans.seq, parent, nesting, address, type, name, model, started, finished, settled, "        \
	"input_tokens, cached_tokens, output_tokens, thinking_tokens, cost, sandbox, error_code, "    \
	"substr(error, 1, 300) AS error, substr(args, 1, 300) AS args_excerpt, "                      \
	"iif((type = 'tool' OR name = 'If') AND json_valid(args), "                                   \
	"  (SELECT group_concat(coalesce(key || '=', '') || CASE WHEN arg.type IN ('true', 'false') " \
	"    THEN arg.type ELSE substr(value, 1, 100) END, ' ') FROM json_each(args) AS arg), "       \
	"  NULL) AS args_brief, "                                                                     \
	"(SELECT group_concat(attachments.name, ', ') FROM attachments "                              \
	"  WHERE attachments.run = spans.run AND attachments.seq = spans.seq) AS attached"

static json_t *key_of(gint64 run, gint64 seq)
{
	return json_pack("{s:I, s:I}", "run", (json_int_t)run, "seq", (json_int_t)seq);
}

bool kf_spans_start(kf_store *store, const json_t *span, GError **error)
{
	return kf_store_execute(
		store,
		"REPLACE INTO spans (run, " START_COLUMNS ") "
		"VALUES (:run, :seq, :parent, :nesting, :address, :type, :name, :model, "
		":started, :args, :instruction, :prompt)",
		span, error);
}

static bool write_end(kf_store *store, const json_t *span, GError **error)
{
	return kf_store_execute(
		store,
		"UPDATE spans SET (model, " END_COLUMNS ") = "
		"(:model, :finished, :ended_before, :settled, :ends_turn, :input_tokens, "
		":cached_tokens, :output_tokens, :thinking_tokens, :cost, :sandbox, :edits, "
		":error_code, :error, :results, :reply, :thoughts, :turn) "
		"WHERE run = :run AND seq = :seq",
		span, error);
}

bool kf_spans_end(kf_store *store, const json_t *span, GError **error)
{
	return write_end(store, span, error) &&
	       ((kf_json_int(span, "seq") + 1) % KF_INDEX_BATCH ||
		kf_index_keep_up(store, kf_json_int(span, "run"), error));
}

json_t *kf_spans_at_address(kf_store *store, gint64 run, const char *address, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:I, s:s}", "run", (json_int_t)run, "address", address);

	return kf_store_row(store, "SELECT * FROM spans WHERE run = :run AND address = :address",
			    key, error);
}

json_t *kf_spans_at_seq(kf_store *store, gint64 run, gint64 seq, GError **error)
{
	g_autoptr(json_t) key = key_of(run, seq);

	return kf_store_row(store, "SELECT * FROM spans WHERE run = :run AND seq = :seq", key,
			    error);
}

json_t *kf_spans_find(kf_store *store, gint64 run, const char *name, GError **error)
{
	g_autoptr(json_t) key =
		json_pack("{s:I, s:o}", "run", (json_int_t)run, "name", kf_json_text(name, -1));
	/* An agent's turns bear its name too. */
	g_autoptr(json_t) spans = kf_store_rows(
		store,
		g_ascii_isdigit(*name) ? "SELECT * FROM spans WHERE run = :run AND seq = :name"
		: *name == '/'
			? "SELECT * FROM spans WHERE run = :run AND address = :name"
			: "SELECT * FROM spans WHERE run = :run AND name = :name AND type != 'llm' LIMIT 2",
		key, error);

	if (spans && json_array_size(spans) != 1) {
		kf_fail(error, KF_ERROR_INPUT,
			"the run has %s span '%s'; 'kflow show' gives each one's number",
			json_array_size(spans) ? "more than one" : "no", name);
		return NULL;
	}
	return json_incref(json_array_get(spans, 0));
}

bool kf_spans_count(kf_store *store, gint64 run, gint64 *count, GError **error)
{
	g_autoptr(json_t) key = key_of(run, 0);
	g_autoptr(json_t) row = kf_store_row(
		store, "SELECT max(seq) + 1 AS count FROM spans WHERE run = :run", key, error);

	*count = kf_json_int(row, "count");
	return row;
}

json_t *kf_spans_outline(kf_store *store, gint64 run, GError **error)
{
	g_autoptr(json_t) key = key_of(run, 0);

	/* Start order interleaves branches that ran side by side, so sort by the path of seqs. */
	return kf_store_rows(
		store,
		"WITH RECURSIVE links AS MATERIALIZED (SELECT id, seq, parent FROM spans WHERE run = :run), "
		"tree (id, seq, path) AS ("
		"  SELECT id, seq, printf('%08x', seq) FROM links WHERE parent IS NULL UNION ALL "
		"  SELECT links.id, links.seq, path || printf('%08x', links.seq) "
		"  FROM tree JOIN links ON links.parent = tree.seq) "
		"SELECT " OUTLINE_COLUMNS " FROM tree JOIN spans USING (id) ORDER BY path",
		key, error);
}

json_t *kf_spans_news(kf_store *store, gint64 run, gint64 from, const json_t *watched,
		      GError **error)
{
	g_autoptr(json_t) key = key_of(run, from);

	json_object_set(key, "watched", (json_t *)watched);
	return kf_store_rows(
		store,
		"SELECT " OUTLINE_COLUMNS " FROM spans WHERE run = :run AND seq IN ("
		"  SELECT value FROM json_each(:watched) UNION ALL "
		"  SELECT seq FROM spans WHERE run = :run AND seq >= :seq) ORDER BY seq",
		key, error);
}

json_t *kf_spans_cut_short(kf_store *store, gint64 run, const char *address, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:I, s:s}", "run", (json_int_t)run, "address", address);

	/* '0' is the character after '/'. */
	return kf_store_row(
		store,
		"SELECT * FROM spans WHERE run = :run AND address = :address AND settled "
		"AND error IS NOT NULL AND (error_code = 'timeout' OR EXISTS ("
		"  SELECT 1 FROM spans WHERE run = :run AND error_code = 'cancelled' "
		"  AND address > :address || '/' AND address < :address || '0'))",
		key, error);
}

json_t *kf_spans_spent_below(kf_store *store, const json_t *span, GError **error)
{
	return kf_store_rows(
		store,
		"SELECT model, total(cost) AS cost, sum(input_tokens + ifnull(output_tokens, 0) + "
		"  ifnull(thinking_tokens, 0)) AS tokens "
		"FROM spans WHERE run = :run AND type = 'llm' AND model IS NOT NULL "
		"AND address > :address || '/' AND address < :address || '0' "
		"GROUP BY model ORDER BY min(seq)",
		span, error);
}

bool kf_spans_copy_before(kf_store *store, gint64 from, gint64 seq, gint64 to, GError **error)
{
	static const char ended[] = "INSERT INTO spans (run, " START_COLUMNS ", " END_COLUMNS ") "
				    "SELECT :to, " START_COLUMNS ", " END_COLUMNS " FROM spans "
				    "WHERE run = :run AND ended_before <= :seq";
	static const char under_way[] =
		"INSERT OR IGNORE INTO spans (run, " START_COLUMNS ") "
		"SELECT :to, " START_COLUMNS " FROM spans WHERE run = :run AND seq < :seq";
	static const char attachments[] =
		"INSERT INTO attachments SELECT :to, seq, attachments.name, blob "
		"FROM attachments JOIN spans USING (run, seq) WHERE run = :run AND ended_before <= :seq";
	static const char blobs[] =
		"INSERT OR IGNORE INTO run_blobs SELECT :to, blob FROM run_blobs WHERE run = :run";
	static const char *const statements[] = { ended, under_way, attachments, blobs };
	g_autoptr(json_t) key = key_of(from, seq);

	json_object_set_new(key, "to", json_integer(to));
	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
		if (!kf_store_execute(store, statements[i], key, error))
			return false;
	return true;
}

bool kf_spans_attach(kf_store *store, const json_t *span, const char *name, GBytes *content,
		     GError **error)
{
	gint64 run = kf_json_int(span, "run");
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(store, error);
	g_autofree char *blob = transaction ? kf_store_add_blob(store, run, content, error) : NULL;
	g_autoptr(json_t) row = key_of(run, kf_json_int(span, "seq"));

	json_object_set_new(row, "name", kf_json_text(name, -1));
	json_object_set_new(row, "blob", kf_json_text(blob, -1));
	return blob &&
	       kf_store_execute(store, "REPLACE INTO attachments VALUES (:run, :seq, :name, :blob)",
				row, error) &&
	       kf_transaction_commit(transaction, error);
}

json_t *kf_spans_attachments(kf_store *store, const json_t *span, GError **error)
{
	return kf_store_rows(store,
			     "SELECT name, blob, length(content) AS size "
			     "FROM attachments JOIN blobs ON blobs.id = blob "
			     "WHERE run = :run AND seq = :seq ORDER BY name",
			     span, error);
}

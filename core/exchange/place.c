/* What the engine would have made of foreign spans, so that runs can be compared and replayed. */
#include "exchange/bundle.h"
#include "exchange/foreign.h"
#include "model/turn.h"

#define LONGEST_KEY 128
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.+ "

/* A span that may yet get children. */
struct level {
	json_t *row;
	json_t *turn; /* an agent's latest, to which the tools that follow belong */
	unsigned turns, calls, summaries, iterations;
};

static bool is_a(const json_t *row, const char *type)
{
	return g_str_equal(kf_json_string(row, "type"), type);
}

static const char *text_in(const json_t *row, const char *column)
{
	return kf_json_string(row, column) ?: "";
}

static json_t *add_turn(json_t *row)
{
	json_t *usage = json_pack("{s:I, s:i, s:i, s:I, s:I}", "input",
				  kf_json_int(row, "input_tokens"), "cached", 0, "cache_write", 0,
				  "output", kf_json_int(row, "output_tokens"), "thinking",
				  kf_json_int(row, "thinking_tokens"));
	json_t *turn =
		json_pack("{s:s, s:s, s:n, s:s, s:s, s:[], s:s, s:o}", "provider", "aflow", "model",
			  text_in(row, "model"), "raw", "text", text_in(row, "reply"), "thoughts",
			  text_in(row, "thoughts"), "calls", "stop", "done", "usage", usage);

	json_object_set_new(row, "turn", turn);
	return turn;
}

static char *place_model_call(struct level *agent, json_t *row, bool is_last)
{
	bool answered = json_object_get(row, "finished") && !json_object_get(row, "error");
	json_t *turn = answered ? add_turn(row) : NULL;

	if (!json_equal(json_object_get(row, "name"), json_object_get(agent->row, "name")))
		return g_strdup_printf("turn-%u-summary-%u", agent->turns + 1, ++agent->summaries);
	/* The engine retries within one span, so the attempt that counts gets the turn's address.
	 */
	if (!answered && !is_last)
		return g_strdup_printf("turn-%u-failed", agent->turns + 1);

	/* aflow keeps the final reply with the agent alone. */
	if (turn && is_last && !json_object_get(row, "reply"))
		json_object_set_new(turn, "text", json_string(text_in(agent->row, "reply")));
	agent->turn = turn;
	agent->calls = agent->summaries = 0;
	return g_strdup_printf("turn-%u", ++agent->turns);
}

static char *place_tool_call(struct level *agent, const json_t *row)
{
	json_array_append_new(
		json_object_get(agent->turn, "calls"),
		json_pack("{s:o, s:O, s:o}", "id", kf_call_id(agent->turns, agent->calls), "name",
			  json_object_get(row, "name"), "args",
			  json_incref(json_object_get(row, "args")) ?: json_object()));
	return g_strdup_printf("turn-%u.%u", agent->turns, ++agent->calls);
}

static char *place_under(struct level *parent, json_t *row, bool is_last)
{
	const char *name = text_in(row, "name");

	if (is_a(parent->row, "agent") && is_a(row, "llm"))
		return place_model_call(parent, row, is_last);
	if (is_a(parent->row, "agent") && is_a(row, "tool"))
		return place_tool_call(parent, row);
	if (is_a(parent->row, "agent") && is_a(row, "agent"))
		return g_strdup_printf("turn-%u-judge", parent->turns);
	if (is_a(row, "iteration"))
		return g_strdup_printf("%u", ++parent->iterations);
	return g_strcanon(g_strndup(*name ? name : text_in(row, "type"), LONGEST_KEY),
			  NAME_CHARACTERS, '_');
}

/* USES counts how often each address has been asked for. */
static void set_address(json_t *row, const json_t *parent, const char *key, json_t *uses)
{
	g_autofree char *address =
		g_build_path("/", kf_json_string(parent, "address"), *key ? key : "_", NULL);
	json_int_t use = kf_json_int(uses, address) + 1;

	json_object_set_new(uses, address, json_integer(use));
	json_object_set_new(row, "address",
			    use == 1 ? json_string(address)
				     : json_sprintf("%s#%" JSON_INTEGER_FORMAT, address, use));
	json_object_set(row, "parent", json_object_get(parent, "seq"));
}

static bool fail_misplaced(const json_t *row, const char *why, GError **error)
{
	return kf_fail(error, KF_ERROR_INPUT, "span %" JSON_INTEGER_FORMAT " %s",
		       kf_json_int(row, "seq"), why);
}

bool kf_place_rows(json_t *rows, GError **error)
{
	struct level levels[KF_DEEPEST_NESTING + 1] = { { .row = json_array_get(rows, 0) } };
	g_autoptr(json_t) uses = json_object();
	json_int_t depth = 0;

	if (kf_json_int(levels->row, "seq") || kf_json_int(levels->row, "nesting"))
		return fail_misplaced(levels->row, "comes first, so the start is cut off", error);
	json_object_set_new(levels->row, "address", json_string("/"));

	for (size_t i = 1; i < json_array_size(rows); i++) {
		json_t *row = json_array_get(rows, i);
		json_int_t nesting = kf_json_int(row, "nesting");
		bool is_last = kf_json_int(json_array_get(rows, i + 1), "nesting") < nesting;

		if (!nesting)
			return fail_misplaced(row, "starts a second run; import one at a time",
					      error);
		if (nesting > depth + 1)
			return fail_misplaced(row, "has no parent, so spans are missing", error);
		if (nesting > KF_DEEPEST_NESTING)
			return fail_misplaced(
				row, "is nested more than " G_STRINGIFY(KF_DEEPEST_NESTING) " deep",
				error);

		g_autofree char *key = place_under(&levels[nesting - 1], row, is_last);
		set_address(row, levels[nesting - 1].row, key, uses);
		levels[depth = nesting] = (struct level){ .row = row };
	}
	return true;
}

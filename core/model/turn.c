#include "model/turn.h"

#include "model/provider.h"

/* Far less than jansson's own limit, so that a turn can be read back from inside a journal. */
#define DEPTH_LIMIT 100
#define TOKEN_LIMIT 1e10
#define NAME_LIMIT 64

void kf_turn_init(kf_turn *turn)
{
	*turn = (kf_turn){
		.text = g_string_new(NULL),
		.thoughts = g_string_new(NULL),
		.calls = json_array(),
	};
}

void kf_turn_clear(kf_turn *turn)
{
	g_string_free(turn->text, true);
	g_string_free(turn->thoughts, true);
	json_decref(turn->calls);
	g_free(turn->refusal);
}

void kf_turn_add_text(kf_turn *turn, const char *text)
{
	g_string_append(turn->text, text ? text : "");
}

void kf_turn_add_thoughts(kf_turn *turn, const char *text)
{
	g_string_append(turn->thoughts, text ? text : "");
}

static bool nests_within(const json_t *value, int depth)
{
	if (depth < 0)
		return false;
	kf_json_each(item, value)
		if (!nests_within(item, depth - 1))
			return false;
	kf_json_each_member(member, value)
		if (!nests_within(member, depth - 1))
			return false;
	return true;
}

json_t *kf_wire_parse(const char *text, size_t size, GError **error)
{
	g_autoptr(json_t) value = kf_json_parse_foreign(text, size, error);

	if (nests_within(value, DEPTH_LIMIT))
		return g_steal_pointer(&value);
	kf_fail(error, KF_ERROR_INPUT, "JSON nested more than %d deep", DEPTH_LIMIT);
	return NULL;
}

static json_t *read_arguments(const json_t *arguments, GError **error)
{
	const char *text = json_string_value(arguments);

	if (!arguments || (text && kf_is_blank(text)))
		return json_object();

	/* Not mended: a tool must not be handed other text than the model meant. */
	g_autoptr(json_t) value =
		text ? kf_json_parse(text, -1, error) : json_incref((json_t *)arguments);

	if (json_is_null(value))
		return json_object();
	if (json_is_object(value) && nests_within(value, DEPTH_LIMIT))
		return g_steal_pointer(&value);
	if (json_is_object(value))
		kf_fail(error, KF_ERROR_MISTAKE, "they nest more than %d deep", DEPTH_LIMIT);
	else if (value)
		kf_fail(error, KF_ERROR_MISTAKE, "they must be a JSON object");
	return NULL;
}

void kf_turn_add_call(kf_turn *turn, const char *id, const char *name, const json_t *arguments)
{
	g_autoptr(GError) fault = NULL;
	json_t *args = read_arguments(arguments, &fault);

	json_array_append_new(turn->calls,
			      json_pack("{s:s, s:s, s:o, s:o*}", "id", id ? id : "", "name",
					name ? name : "", "args", args ? args : json_object(),
					"fault", fault ? kf_json_text(fault->message, -1) : NULL));
}

void kf_turn_doubt_last_call(kf_turn *turn)
{
	json_t *call = json_array_get(turn->calls, json_array_size(turn->calls) - 1);

	json_object_set_new(call, "fault", json_string("the output limit cut them off"));
}

void kf_turn_refuse(kf_turn *turn, const char *category, const char *explanation)
{
	if (turn->refusal)
		return;
	if (category && explanation)
		turn->refusal = g_strdup_printf("%s: %s", category, explanation);
	else
		turn->refusal = g_strdup(category ? category : explanation);
	if (!turn->refusal)
		turn->refusal = g_strdup("no reason given");
}

json_int_t kf_tokens(const json_t *usage, const char *key)
{
	double count = kf_json_number(usage, key);

	return count > 0 && count < TOKEN_LIMIT ? (json_int_t)count : 0;
}

void kf_turn_read_usage(kf_turn *turn, const json_t *usage, const char *input, const char *output)
{
	g_autofree char *input_details = g_strconcat(input, "_details", NULL);
	g_autofree char *output_details = g_strconcat(output, "_details", NULL);

	turn->input = kf_tokens(usage, input);
	turn->cached = kf_tokens(json_object_get(usage, input_details), "cached_tokens");
	turn->cache_write = kf_tokens(json_object_get(usage, input_details), "cache_write_tokens");
	turn->thinking = kf_tokens(json_object_get(usage, output_details), "reasoning_tokens");
	turn->output = kf_tokens(usage, output) - turn->thinking;
}

/* Nine letters and digits, which is what Mistral's chat templates insist on. */
json_t *kf_call_id(size_t position, size_t index)
{
	return json_sprintf("k%04zuc%03zu", position, index);
}

static void give_ids(json_t *calls, size_t position)
{
	g_autoptr(json_t) seen = json_object();

	for (size_t i = 0; i < json_array_size(calls); i++) {
		json_t *call = json_array_get(calls, i);
		const char *id = kf_json_string(call, "id");

		if (!*id || json_object_get(seen, id))
			json_object_set_new(call, "id", kf_call_id(position, i));
		else
			json_object_set_new(seen, id, json_true());
	}
}

json_t *kf_turn_to_json(kf_turn *turn, const char *provider, const char *model, size_t position)
{
	const char *stop = turn->refusal ? "refused" : turn->cut_off ? "length" : "done";
	json_int_t cached = MIN(turn->cached, turn->input);
	json_t *usage =
		json_pack("{s:I, s:I, s:I, s:I, s:I}", "input", turn->input, "cached", cached,
			  "cache_write", MIN(turn->cache_write, turn->input - cached), "output",
			  MAX(turn->output, 0), "thinking", turn->thinking);

	give_ids(turn->calls, position);
	return json_pack("{s:s, s:s, s:O?, s:s, s:s, s:O, s:s, s:s*, s:o}", "provider", provider,
			 "model", model, "raw", turn->raw, "text", turn->text->str, "thoughts",
			 turn->thoughts->str, "calls", turn->calls, "stop", stop, "refusal",
			 turn->refusal, "usage", usage);
}

bool kf_is_blank(const char *text)
{
	return !text || !text[strspn(text, " \t\n\v\f\r")];
}

static json_t *dumped(const json_t *value)
{
	g_autofree char *text = kf_json_dump(value);

	return json_string_nocheck(text ? text : "{}");
}

json_t *kf_answer_text(const json_t *answer)
{
	const json_t *results = json_object_get(answer, "results");

	return dumped(results ? results : answer);
}

json_t *kf_arguments_text(const json_t *call, const json_t *sent)
{
	const char *text = json_string_value(sent);

	if (!json_object_get(call, "fault") && !kf_is_blank(text) && strchr(text, '{'))
		return json_incref((json_t *)sent);
	return dumped(json_object_get(call, "args"));
}

json_t *kf_call_name(const json_t *call)
{
	const char *given = kf_json_string(call, "name");
	g_autofree char *name = g_strndup(kf_is_blank(given) ? "unnamed" : given, NAME_LIMIT);

	return json_string(g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_'));
}

#include "engine/agent/ask.h"

#include <string.h>

#include "trajectory/spans.h"

static void add_to(kf_scope *scope, const char *column, const json_t *usage, const char *name)
{
	kf_span_set(scope, column,
		    json_integer(kf_json_int(scope->span, column) + kf_json_int(usage, name)));
}

/* Adds, because a refusal that a fallback makes up for has cost something too. */
static void record_turn(kf_scope *scope, json_t *turn)
{
	const json_t *usage = json_object_get(turn, "usage");

	add_to(scope, "input_tokens", usage, "input");
	add_to(scope, "cached_tokens", usage, "cached");
	add_to(scope, "output_tokens", usage, "output");
	add_to(scope, "thinking_tokens", usage, "thinking");
	json_object_set(scope->span, "reply", json_object_get(turn, "text"));
	json_object_set(scope->span, "thoughts", json_object_get(turn, "thoughts"));
	json_object_set(scope->span, "turn", turn);
}

static bool ask_recording(kf_scope *scope, const json_t *recording, GError **error)
{
	const char *address = kf_json_string(scope->span, "address");
	g_autoptr(json_t) recorded = kf_spans_at_address(
		scope->run->engine.store, kf_json_int(recording, "number"), address, error);
	json_t *turn = json_object_get(recorded, "turn");

	if (!recorded)
		return false;
	json_object_set(scope->span, "model", json_object_get(recorded, "model"));
	if (turn)
		record_turn(scope, turn);

	kf_error_code code = kf_error_code_named(kf_json_string(recorded, "error_code"));
	if (json_object_get(recorded, "error") && !(KF_STOPS & KF_ERRORS(code)))
		return kf_fail(error, code, "%s", kf_json_string(recorded, "error"));
	return turn || kf_fail(error, KF_ERROR_FAILED, "run %s has no model answer at %s to replay",
			       kf_json_string(recording, "id"), address);
}

static bool ask_model(kf_scope *scope, kf_model *model, kf_chat *chat, GError **error)
{
	kf_call_observer reporter = kf_span_observer(scope);
	kf_model_observer observer = { .progress = reporter.progress, .data = reporter.data };
	const char *name = kf_model_name(model);

	kf_span_set(scope, "model", kf_json_text(name, -1));
	g_autoptr(json_t) turn = kf_model_ask(model, chat, &observer, error);
	if (!turn)
		return false;

	record_turn(scope, turn);
	kf_span_set(scope, "cost",
		    json_real(kf_json_number(scope->span, "cost") +
			      kf_budget_cost(scope->run, name, json_object_get(turn, "usage"))));
	if (g_strcmp0(kf_json_string(turn, "stop"), "refused") == 0)
		return kf_fail(error, KF_ERROR_REFUSED, "%s refused to answer: %s", name,
			       kf_json_string(turn, "refusal") ?: "it gave no reason");
	return true;
}

static bool fall_back(kf_scope *scope, kf_role *role, kf_chat *chat, const GError *cause,
		      GError **error)
{
	g_autoptr(GBytes) why = g_bytes_new(cause->message, strlen(cause->message));

	/* A refusal is about this chat. Anything else would cost each later turn its retries again.
	 */
	role->model_is_down |= kf_error_code_of(cause) != KF_ERROR_REFUSED;
	kf_run_note(scope->run, "falling back to %s: %s", kf_model_name(role->fallback),
		    cause->message);
	return kf_spans_attach(scope->run->engine.store, scope->span, "why-fallback.txt", why,
			       error) &&
	       ask_model(scope, role->fallback, chat, error);
}

static bool ask_with_fallback(kf_scope *scope, const kf_question *question, GError **error)
{
	const unsigned no_help = KF_ERRORS(KF_ERROR_CANCELLED) | KF_ERRORS(KF_ERROR_OVERFLOW);
	kf_role *role = question->role;
	g_autoptr(GError) failure = NULL;

	if (role->model_is_down)
		return ask_model(scope, role->fallback, question->chat, error);
	if (ask_model(scope, role->model, question->chat, &failure))
		return true;
	if (role->fallback && !kf_error_among(failure, no_help))
		return fall_back(scope, role, question->chat, failure, error);
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

static bool ask_role(kf_scope *scope, void *data, GError **error)
{
	const kf_question *question = data;
	kf_purse *purse = scope->run->engine.purse;

	if (question->role->recording)
		return ask_recording(scope, question->role->recording, error);

	/* Older runs go first, so that they end while the vendor still has their prompts cached. */
	g_autoptr(kf_turn) turn = kf_turn_take_ranked(&kf_host_commons(scope->run->host)->requests,
						      kf_json_int(scope->span, "run"), error);
	if (!turn || !kf_budget_check_spending(scope->run, error) ||
	    (purse && !kf_purse_reserve(purse, error)))
		return false;

	bool answered = ask_with_fallback(scope, question, error);
	if (purse)
		kf_purse_settle(purse, kf_span_spending(scope->span), answered);
	return answered;
}

json_t *kf_ask(const kf_scope *scope, const kf_question *question, GError **error)
{
	const kf_model *model = question->role->model;
	g_autoptr(json_t) columns =
		json_pack("{s:s*, s:s*}", "model", model ? kf_model_name(model) : NULL, "prompt",
			  question->remark);
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = question->key,
		.type = "llm",
		.name = question->name,
		.columns = columns,
		.handled = question->can_shorten ? KF_ERRORS(KF_ERROR_OVERFLOW) : 0,
		.body = ask_role,
		.data = (void *)question,
	};

	return kf_span_run(scope, &spec, &span, error) ? json_incref(json_object_get(span, "turn"))
						       : NULL;
}

#include "engine/agent/agent.h"

#include <string.h>

#include "engine/agent/history.h"
#include "engine/agent/round.h"

/* Turns in a row that get nothing but a correction. */
#define CORRECTIONS_ALLOWED 6
/* How many turns an agent has to finish in, once it is told to. */
#define CLOSING_TURNS 2
#define JUDGE_INPUT_LIMIT 60000

typedef struct {
	kf_scope *scope;
	const kf_agent *agent;
	kf_toolbox *toolbox;
	kf_history *history;
	unsigned turn, last_turn;
	unsigned corrections;
	json_t *results;
	json_t *model; /* the name of the one that took the last turn */
	char *verdict; /* why the judge has stopped it */
	bool done;
} dialogue;

static void dialogue_clear(dialogue *talk)
{
	g_clear_pointer(&talk->toolbox, kf_toolbox_free);
	g_clear_pointer(&talk->history, kf_history_free);
	json_decref(talk->results);
	json_decref(talk->model);
	g_free(talk->verdict);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dialogue, dialogue_clear)

static bool count_correction(dialogue *talk, const char *complaint, GError **error)
{
	talk->corrections = complaint ? talk->corrections + 1 : 0;
	return talk->corrections <= CORRECTIONS_ALLOWED ||
	       kf_fail(error, KF_ERROR_MISTAKE,
		       "the model did not take %d corrections in a row; the last: %s",
		       CORRECTIONS_ALLOWED, complaint);
}

static bool owes_results(const dialogue *talk)
{
	return talk->agent->results && !talk->results;
}

static char *how_to_finish(const dialogue *talk)
{
	return owes_results(talk)
		       ? g_strdup_printf("call %s with your results", talk->agent->closer->name)
		       : g_strdup("reply with your answer");
}

static bool take_calls(dialogue *talk, const json_t *calls, GError **error)
{
	g_auto(kf_round) round = { 0 };

	if (!kf_round_run(talk->toolbox, talk->turn, calls, &round, error))
		return false;
	if (round.results) {
		json_decref(talk->results);
		talk->results = g_steal_pointer(&round.results);
		talk->done = !talk->agent->reply;
	}
	if (!talk->done)
		kf_history_add_answers(talk->history, calls, round.answers);
	return count_correction(talk, round.complaint, error);
}

static bool is_blank(const char *text)
{
	return !text || !text[strspn(text, " \t\r\n")];
}

/* Why a turn without calls is not the end, or NULL if it is. */
static const char *fault_of_reply(const dialogue *talk, const json_t *turn)
{
	if (g_strcmp0(kf_json_string(turn, "stop"), "length") == 0)
		return "Your reply was cut off at the length limit, so be brief";
	if (is_blank(kf_json_string(turn, "text")))
		return "Your reply was empty";
	return owes_results(talk) ? "Your results are missing, and text does not count as results"
				  : NULL;
}

static bool take_reply(dialogue *talk, const json_t *turn, GError **error)
{
	const char *fault = fault_of_reply(talk, turn);
	g_autofree char *remedy = how_to_finish(talk);
	g_autofree char *correction =
		fault ? g_strdup_printf("%s. Go on working, or %s.", fault, remedy) : NULL;

	talk->done = !fault;
	if (fault)
		kf_history_remark(talk->history, "%s", correction);
	else
		json_object_set(talk->scope->span, "reply", json_object_get(turn, "text"));
	return count_correction(talk, correction, error);
}

static bool take_turn(dialogue *talk, GError **error)
{
	bool compacted;
	g_autoptr(json_t) turn =
		kf_history_next_turn(talk->history, ++talk->turn, &compacted, error);
	const json_t *calls = json_object_get(turn, "calls");

	if (!turn)
		return false;
	json_decref(talk->model);
	talk->model = json_incref(json_object_get(turn, "model"));
	if (compacted)
		kf_toolbox_forget_calls(talk->toolbox);
	return json_array_size(calls) ? take_calls(talk, calls, error)
				      : take_reply(talk, turn, error);
}

static bool consult_judge(dialogue *talk, GError **error)
{
	g_autofree char *transcript = kf_history_transcript(talk->history, JUDGE_INPUT_LIMIT);
	g_autofree char *key = g_strdup_printf("turn-%u-judge", talk->turn);
	g_autoptr(json_t) variables = json_copy(talk->scope->variables);
	kf_scope inner = *talk->scope;

	inner.variables = variables;
	json_object_set_new(variables, "Transcript", kf_json_text(transcript, -1));

	g_autoptr(GError) failure = NULL;
	g_autoptr(json_t) ruling = kf_agent_run(&inner, talk->agent->judge, key, &failure);
	if (!ruling && kf_error_code_of(failure) != KF_ERROR_MISTAKE) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}

	/* A judge that reaches no verdict is no reason to throw the agent's work away. */
	if (!ruling)
		kf_run_note(inner.run, "going on without a verdict: %s", failure->message);
	if (kf_json_bool(ruling, "Stop")) {
		talk->verdict = g_strdup(kf_json_string(ruling, "Reason"));
		talk->last_turn = talk->turn + CLOSING_TURNS;
		kf_history_remark(talk->history, "A supervisor has stopped your work: %s",
				  talk->verdict);
	}
	return true;
}

/* Decides, between turns, whether the agent may go on. */
static bool supervise(dialogue *talk, GError **error)
{
	const kf_agent *agent = talk->agent;

	if (talk->turn >= talk->last_turn && talk->verdict)
		return kf_fail(error, KF_ERROR_MISTAKE, "stopped by its judge: %s", talk->verdict);
	if (talk->turn >= talk->last_turn)
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "no answer after %u turns; raise max_turns if it needs more",
			       talk->turn);
	if (agent->judge && talk->turn % agent->judge_every == 0 &&
	    talk->turn + CLOSING_TURNS < talk->last_turn && !consult_judge(talk, error))
		return false;

	if (talk->turn + CLOSING_TURNS == talk->last_turn) {
		g_autofree char *remedy = how_to_finish(talk);

		kf_history_remark(talk->history,
				  "Your turns are running out. Now %s, as far as you have got.",
				  remedy);
	}
	return true;
}

static bool converse(kf_scope *scope, void *data, GError **error)
{
	const kf_step *step = data;
	const kf_agent *agent = step->agent;
	kf_role *role = kf_scope_role(scope, agent->role);
	g_auto(dialogue) talk = { .scope = scope, .agent = agent, .last_turn = agent->max_turns };

	if (!role)
		return kf_fail(error, KF_ERROR_INPUT,
			       "the role '%s' has no model; give --model %s=SPEC", agent->role,
			       agent->role);
	talk.toolbox = kf_toolbox_new(scope, step, error);
	if (!talk.toolbox)
		return false;

	g_autoptr(json_t) tools = kf_toolbox_declarations(talk.toolbox);
	talk.history = kf_history_new(scope, role, tools);
	do {
		if (!take_turn(&talk, error) || (!talk.done && !supervise(&talk, error)))
			return false;
	} while (!talk.done);

	if (agent->answered_by) {
		talk.results = talk.results ?: json_object();
		json_object_set_new(talk.results, agent->answered_by,
				    json_string(json_string_value(talk.model) ?: agent->role));
	}
	kf_span_set(scope, "results", g_steal_pointer(&talk.results));
	return true;
}

static char *full_instruction(const kf_agent *agent, const json_t *variables)
{
	g_autofree char *own = g_strchomp(kf_template_render(agent->instruction, variables));
	GString *text = g_string_new(own);

	if (agent->tools->len > 1 + !!agent->closer)
		g_string_append(text,
				"\n\nCalls that do not depend on each other can share one turn.");
	if (agent->closer)
		g_string_append_printf(
			text,
			"\n\nHand in your results by calling %s%s. If it finds fault with them, correct them and call it again.",
			agent->closer->name, agent->reply ? ", before your final reply" : "");
	return g_strchug(g_string_free(text, FALSE));
}

static char *full_prompt(const kf_agent *agent, const json_t *variables)
{
	g_autofree char *prompt = kf_template_render(agent->prompt, variables);

	/* No provider takes a blank message. */
	return is_blank(prompt) ? g_strdup("Begin.") : g_steal_pointer(&prompt);
}

bool kf_agent_rehearse(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(kf_toolbox) toolbox = kf_toolbox_new(scope, step, error);
	g_autofree char *instruction = full_instruction(step->agent, scope->variables);
	g_autofree char *prompt = full_prompt(step->agent, scope->variables);

	if (toolbox)
		json_object_set_new(scope->variables, KF_REQUEST,
				    json_pack("{s:s, s:s, s:o}", "Instruction", instruction,
					      "Prompt", prompt, "Tools",
					      kf_toolbox_declarations(toolbox)));
	return toolbox;
}

json_t *kf_agent_run(const kf_scope *scope, const kf_step *step, const char *key, GError **error)
{
	const kf_agent *agent = step->agent;
	g_autofree char *instruction = full_instruction(agent, scope->variables);
	g_autofree char *prompt = full_prompt(agent, scope->variables);
	g_autoptr(json_t) columns = json_pack("{s:s, s:s, s:s}", "model", agent->role,
					      "instruction", instruction, "prompt", prompt);
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = key,
		.type = "agent",
		.name = step->name,
		.columns = columns,
		.timeout = step->timeout,
		.body = converse,
		.data = (void *)step,
	};

	if (!kf_span_run(scope, &spec, &span, error)) {
		kf_fail_in(error, "%s", step->name);
		return NULL;
	}

	json_t *results = json_copy(json_object_get(span, "results")) ?: json_object();
	if (agent->reply)
		json_object_set(results, agent->reply, json_object_get(span, "reply"));
	return results;
}

#include "engine/purse.h"

/* Histories grow, so a request may take this many times as much as any before it. */
#define GROWTH 2

const kf_budget_knobs kf_budget_flags = { "--max-tokens", "--max-cost", "--max-time" };

kf_spending kf_spending_of(const json_t *object)
{
	return (kf_spending){ kf_json_number(object, "tokens"), kf_json_number(object, "cost") };
}

json_t *kf_spending_json(kf_spending spending)
{
	return json_pack("{s:f, s:f}", "tokens", spending.tokens, "cost", spending.cost);
}

bool kf_spending_check(kf_spending spent, kf_spending limit, const kf_budget_knobs *knobs,
		       GError **error)
{
	if (limit.tokens > 0 && spent.tokens >= limit.tokens)
		return kf_fail(error, KF_ERROR_PAUSED,
			       "the budget of %.0f tokens is spent (%.0f used); raise it with %s",
			       limit.tokens, spent.tokens, knobs->tokens);
	if (limit.cost > 0 && spent.cost >= limit.cost)
		return kf_fail(error, KF_ERROR_PAUSED,
			       "the budget of $%g is spent ($%.4f used); raise it with %s",
			       limit.cost, spent.cost, knobs->cost);
	return true;
}

bool kf_purse_check(const kf_purse *purse, GError **error)
{
	return kf_spending_check(purse->spent, purse->limit, &kf_budget_flags, error);
}

static bool can_afford_another(const kf_purse *purse)
{
	kf_spending feared = {
		purse->spent.tokens + GROWTH * purse->under_way * purse->dearest.tokens,
		purse->spent.cost + GROWTH * purse->under_way * purse->dearest.cost,
	};

	if (purse->limit.tokens <= 0 && purse->limit.cost <= 0)
		return true;
	/* A few answers say little of what the next will take. */
	return purse->under_way < MAX(purse->answered, 1) &&
	       kf_spending_check(feared, purse->limit, &kf_budget_flags, NULL);
}

bool kf_purse_reserve(kf_purse *purse, GError **error)
{
	while (kf_purse_check(purse, error)) {
		if (can_afford_another(purse)) {
			purse->under_way++;
			return true;
		}
		if (!kf_waiters_wait(&purse->waiters, KF_NEVER, error))
			break;
	}
	return false;
}

void kf_purse_settle(kf_purse *purse, kf_spending taken, bool was_answered)
{
	purse->under_way--;
	purse->answered += was_answered;
	purse->spent.tokens += taken.tokens;
	purse->spent.cost += taken.cost;
	purse->dearest.tokens = MAX(purse->dearest.tokens, taken.tokens);
	purse->dearest.cost = MAX(purse->dearest.cost, taken.cost);
	kf_waiters_wake(&purse->waiters);
}

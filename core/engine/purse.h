/* One budget of tokens and money for many runs. */
#pragma once

#include "base/json.h"
#include "base/task.h"

typedef struct {
	double tokens, cost;
} kf_spending;

/* Set LIMIT and SPENT, and leave the rest zero. A limit of 0 is none. */
typedef struct {
	kf_spending limit, spent;
	kf_spending dearest; /* the most that one request has taken */
	unsigned under_way, answered;
	kf_waiters waiters;
} kf_purse;

/* The members "tokens" and "cost" of an object, such as a budget or a run's row. */
kf_spending kf_spending_of(const json_t *object);
json_t *kf_spending_json(kf_spending spending);

/* What the user raises a budget with. */
typedef struct {
	const char *tokens, *cost, *seconds;
} kf_budget_knobs;
extern const kf_budget_knobs kf_budget_flags;

/* These fail with KF_ERROR_PAUSED if what is spent has reached the limit. */
bool kf_spending_check(kf_spending spent, kf_spending limit, const kf_budget_knobs *knobs,
		       GError **error);
bool kf_purse_check(const kf_purse *purse, GError **error);

/*
 * These two go around a request to a model. What a request costs is known only afterwards, so the
 * first waits while those under way may spend the rest.
 */
bool kf_purse_reserve(kf_purse *purse, GError **error);
void kf_purse_settle(kf_purse *purse, kf_spending taken, bool was_answered);

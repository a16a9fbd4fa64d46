/*
 * One reading serves all providers, since gateways pass one vendor's errors on in another's format.
 */
#include "model/failure.h"

#include "model/http.h"
#include "model/provider.h"
#include "model/secrets.h"

/* A run that is told to wait longer than this pauses instead. */
#define LONGEST_DELAY 600.0
#define SEARCHED_BYTES 16384

static const char overflow[] =
	"context_length_exceeded|maximum context length|exceeds? the (available )?context|"
	"exceed_context_size|longer than the context length|prompt is too long|"
	"exceed context limit|input token count.*exceeds the maximum|request too large for";
static const char spent_quota[] =
	"insufficient_quota|PerDay|per_day|daily|monthly|limit: 0(?!\\.?\\d)|"
	"\"quotaValue\": ?\"?0\\b";
static const char spent_money[] =
	"insufficient_quota|billing_error|credit balance|usage limit|spend(ing)? (limit|cap)";
static const char wrong_key[] = "API_KEY_INVALID|API key (not valid|expired)|invalid_api_key";
static const char filtered[] =
	"\"(content_filter|content_policy_violation|invalid_prompt|cyber_policy)\"";
static const char set_up_wrongly[] = "--jinja|does not support (tools|embeddings)";
static const char bad_output[] = "parse tool call|parsing tool call|invalid tool call arguments";

struct failure {
	long status;
	const json_t *headers;
	char *body;
	char *message;
};

static bool says(const struct failure *failure, const char *pattern)
{
	return g_regex_match_simple(pattern, failure->body, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* PATTERN captures a number, and then "ms" if that is its unit. */
static double seconds_in(const char *text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!text || !g_regex_match(regex, text, 0, &match))
		return 0;

	g_autofree char *number = g_match_info_fetch(match, 1);

	return g_ascii_strtod(number, NULL) / (g_match_info_get_match_count(match) > 2 ? 1000 : 1);
}

static double delay_asked(const struct failure *failure)
{
	const char *after = kf_json_string(failure->headers, "retry-after");
	const char *after_ms = kf_json_string(failure->headers, "retry-after-ms");
	const double delays[] = {
		seconds_in(after_ms, "^([\\d.]+)$") / 1000,
		seconds_in(after, "^([\\d.]+)$"),
		kf_http_seconds_until(after),
		seconds_in(failure->body, "\"retryDelay\": ?\"([\\d.]+)s"),
		seconds_in(failure->body, "(?:retry|try again) in ([\\d.]+)(?:s|(ms))"),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(delays); i++)
		if (delays[i] > 0)
			return delays[i];
	return 0;
}

/* The status that an error inside a stream would have had on its own. */
static long implied_status(const struct failure *failure, const json_t *details)
{
	json_int_t code = kf_json_int(details, "code");

	if (code >= 400 && code < 600)
		return code;
	if (says(failure, "rate_limit|insufficient_quota"))
		return 429;
	if (says(failure, "authentication_error"))
		return 401;
	if (says(failure, "(invalid_request|permission|not_found|billing)_error"))
		return 400;
	return 500;
}

static void read_body(struct failure *failure, const kf_model *model, const char *body)
{
	g_autoptr(json_t) parsed = kf_wire_parse(body, strlen(body), NULL);
	const json_t *root = json_is_array(parsed) ? json_array_get(parsed, 0) : parsed;
	const json_t *wrapped = json_object_get(root, "error");
	const json_t *details = wrapped ? wrapped : root;
	const char *message = json_is_string(details) ? json_string_value(details)
						      : kf_json_string(details, "message");
	/* Dumped anew, so that no escape disguises a key. */
	g_autofree char *plain = parsed ? kf_json_dump(parsed) : g_strdup(body);

	failure->body = g_strndup(plain, SEARCHED_BYTES);
	failure->message = kf_secrets_quote(model, message ? message : plain);
	if (!failure->status)
		failure->status = implied_status(failure, details);
}

static unsigned extras_refused(const struct failure *failure, const kf_provider *provider)
{
	unsigned extras = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(provider->extras); i++)
		if (provider->extras[i] && says(failure, provider->extras[i]))
			extras |= 1u << i;
	return failure->status == 400 || failure->status == 422 ? extras : 0;
}

static kf_retry_kind retry_kind(const struct failure *failure)
{
	long status = failure->status;

	if (kf_member_is(failure->headers, "x-should-retry", "true"))
		return KF_RETRY_PASSING;
	if (kf_member_is(failure->headers, "x-should-retry", "false") ||
	    says(failure, set_up_wrongly) || status == 501)
		return KF_RETRY_NEVER;
	if (status >= 500 && says(failure, bad_output))
		return KF_RETRY_DOUBTFUL;
	if (status == 408 || status == 409 || status == 429 || status >= 499)
		return KF_RETRY_PASSING;
	return KF_RETRY_NEVER;
}

static const char *remedy(const struct failure *failure)
{
	if (failure->status / 100 == 3)
		return " (redirects are not followed: give the final address as the base URL)";
	if (failure->status == 404 || failure->status == 405)
		return " (check the model's name and the base URL)";
	if (says(failure, "reasoning_effort.*responses"))
		return " (use the provider 'openai' for this model)";
	return "";
}

static bool refuse_key(const struct failure *failure, const kf_model *model, GError **error)
{
	if (!model->key)
		return kf_fail(
			error, KF_ERROR_FAILED, "the server wants a key: set %s (HTTP %ld: %s)",
			model->provider->key_variables[0], failure->status, failure->message);
	return kf_fail(error, KF_ERROR_FAILED, "the server refuses the key in %s (HTTP %ld: %s)",
		       model->key_variable, failure->status, failure->message);
}

static bool judge(const struct failure *failure, const kf_model *model, kf_retry *retry,
		  GError **error)
{
	const char *message = failure->message;
	long status = failure->status;

	if (status == 402 || (status < 500 && says(failure, spent_money)) ||
	    (status == 429 && says(failure, spent_quota)))
		return kf_fail(error, KF_ERROR_PAUSED, "the quota is spent (HTTP %ld: %s)", status,
			       message);
	if (status == 401 || status == 403 || says(failure, wrong_key))
		return refuse_key(failure, model, error);
	if (status == 413 || says(failure, overflow))
		return kf_fail(error, KF_ERROR_OVERFLOW,
			       "the request does not fit the model's context (HTTP %ld: %s)",
			       status, message);
	if (says(failure, filtered))
		return kf_fail(error, KF_ERROR_REFUSED, "%s", message);

	retry->extras = extras_refused(failure, model->provider);
	retry->kind = retry->extras ? KF_RETRY_WITHOUT : retry_kind(failure);
	retry->delay = delay_asked(failure);
	if (retry->kind == KF_RETRY_PASSING && retry->delay > LONGEST_DELAY) {
		retry->kind = KF_RETRY_NEVER;
		return kf_fail(error, KF_ERROR_PAUSED,
			       "the server asks to wait %.0f minutes (HTTP %ld: %s)",
			       retry->delay / 60, status, message);
	}
	/* A rate limit that outlasts the retries is as good as a spent quota. */
	return kf_fail(error, status == 429 ? KF_ERROR_PAUSED : KF_ERROR_FAILED, "HTTP %ld%s%s%s",
		       status, *message ? ": " : "", message, remedy(failure));
}

bool kf_failure_read(const kf_model *model, long status, const json_t *headers, const char *body,
		     kf_retry *retry, GError **error)
{
	struct failure failure = { .status = status, .headers = headers };

	*retry = (kf_retry){ .kind = KF_RETRY_NEVER };
	read_body(&failure, model, body);
	judge(&failure, model, retry, error);
	g_free(failure.body);
	g_free(failure.message);
	return false;
}

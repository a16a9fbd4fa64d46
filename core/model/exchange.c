#include "model/exchange.h"

#include <math.h>

#include "base/task.h"
#include "model/http.h"
#include "model/provider.h"
#include "model/reply.h"
#include "model/secrets.h"

#define RESPONSE_LIMIT (64 << 20)
#define LONGEST_BACKOFF 60.0
#define DOUBTFUL_ATTEMPTS 5
#define UNREACHABLE_ATTEMPTS 3
/* A server that sends nothing but pings is given this many times the silence. */
#define PING_PATIENCE 6
/* How long a response whose outcome is known may take to end, which saves its connection. */
#define LINGER_SECONDS 1.0
#define PROGRESS_SECONDS 2.0

static void G_GNUC_PRINTF(2, 3) report(const kf_exchange *exchange, const char *format, ...)
{
	va_list args;

	if (!exchange->observer || !exchange->observer->progress)
		return;
	va_start(args, format);
	g_autofree char *line = g_strdup_vprintf(format, args);
	va_end(args);
	exchange->observer->progress(exchange->observer->data, line);
}

static kf_http *post(const kf_exchange *exchange, const char *body, GError **error)
{
	const kf_model *model = exchange->model;
	const char *separator = strchr(exchange->path, '?') ? "&" : "?";
	g_autofree char *url = g_strconcat(model->base_url, exchange->path,
					   model->query ? separator : NULL, model->query, NULL);
	g_autofree char *key = g_strconcat(model->provider->key_header, model->key, NULL);
	char *headers[] = { key, (char *)model->provider->extra_header, NULL };
	const kf_http_request request = {
		.url = url,
		.body = body,
		.headers = model->key ? headers : headers + 1,
		.limit = RESPONSE_LIMIT,
	};

	return kf_http_start(&request, error);
}

static bool is_success(const kf_http *http)
{
	return http->status / 100 == 2;
}

/* Feeds a successful response to REPLY as it comes. Another's body stays in HTTP. */
static bool receive(const kf_exchange *exchange, kf_http *http, kf_reply *reply, GError **error)
{
	double silence = exchange->model->silence;
	gint64 next_event = kf_deadline_in(silence * PING_PATIENCE);
	gint64 next_report = kf_deadline_in(PROGRESS_SECONDS);
	bool ok;

	do {
		size_t events = kf_reply_events(reply);
		bool was_decided = kf_reply_is_decided(reply);

		ok = kf_http_wait(http, MIN(kf_deadline_in(silence), next_event), error);
		if (!is_success(http))
			continue;
		kf_reply_feed(reply, http->body->str, http->body->len);
		g_string_truncate(http->body, 0);

		if (!was_decided && kf_reply_is_decided(reply))
			next_event = kf_deadline_in(LINGER_SECONDS);
		else if (!was_decided && kf_reply_events(reply) > events)
			next_event = kf_deadline_in(silence * PING_PATIENCE);
		if (kf_reply_events(reply) > events && g_get_monotonic_time() > next_report) {
			report(exchange, "%zu pieces of the reply have come",
			       kf_reply_events(reply));
			next_report = kf_deadline_in(PROGRESS_SECONDS);
		}
	} while (ok && !http->ended);
	return ok;
}

static bool fail_in_transit(const kf_model *model, const kf_http *http, const GError *cause,
			    kf_retry *retry, GError **error)
{
	static const kf_retry_kind kinds[] = {
		[KF_HTTP_SOUND] = KF_RETRY_PASSING,
		[KF_HTTP_UNREACHABLE] = KF_RETRY_UNREACHABLE,
		[KF_HTTP_BROKEN] = KF_RETRY_PASSING,
		[KF_HTTP_HOPELESS] = KF_RETRY_NEVER,
	};
	g_autofree char *message = kf_secrets_quote(model, cause->message);

	retry->kind = kinds[http->fault];
	/* Whatever hangs up on us from the start is probably no model's server. */
	if (http->fault == KF_HTTP_BROKEN && !model->has_answered)
		retry->kind = KF_RETRY_DOUBTFUL;
	if (kf_error_code_of(cause) == KF_ERROR_TIMEOUT)
		return kf_fail(error, KF_ERROR_FAILED,
			       "the server stalled: it was silent for %g s (requests.silence)",
			       model->silence);
	return kf_fail(error, KF_ERROR_FAILED, "%s", message);
}

static json_t *fetch_reply(const kf_exchange *exchange, kf_retry *retry, GError **error)
{
	kf_model *model = exchange->model;
	const char *body = exchange->write(model, exchange->data);
	g_autoptr(kf_reply) reply = kf_reply_new(model);
	g_autoptr(kf_http) http = post(exchange, body, error);
	g_autoptr(GError) cause = NULL;

	if (!http)
		return NULL;

	bool whole = receive(exchange, http, reply, &cause);

	if (!kf_task_check(error))
		return NULL;
	if (http->fault != KF_HTTP_UNREACHABLE && http->status)
		model->has_answered = true;

	if (http->fault != KF_HTTP_UNREACHABLE && http->status >= 300)
		kf_failure_read(model, http->status, http->headers, http->body->str, retry, error);
	else if (whole || kf_reply_is_decided(reply))
		return kf_reply_finish(reply, retry, error);
	else
		fail_in_transit(model, http, cause, retry, error);
	return NULL;
}

static json_t *attempt(const kf_exchange *exchange, kf_retry *retry, GError **error)
{
	g_autoptr(json_t) reply = fetch_reply(exchange, retry, error);
	json_t *result =
		reply ? exchange->read(exchange->model, reply, exchange->data, error) : NULL;

	if (reply && !result && kf_error_code_of(*error) == KF_ERROR_FAILED)
		retry->kind = KF_RETRY_DOUBTFUL;
	return result;
}

static json_int_t attempts_allowed(const kf_model *model, kf_retry_kind kind)
{
	switch (kind) {
	case KF_RETRY_PASSING:
		return model->attempts;
	case KF_RETRY_DOUBTFUL:
		return DOUBTFUL_ATTEMPTS;
	case KF_RETRY_UNREACHABLE:
		/* One that was there a while ago may be restarting. */
		return model->has_answered ? DOUBTFUL_ATTEMPTS : UNREACHABLE_ATTEMPTS;
	default:
		return 1;
	}
}

/* The jitter keeps agents that were turned away together from coming back together. */
static double delay_after(const kf_model *model, int failures, const kf_retry *retry)
{
	double backoff = ldexp(model->backoff, MIN(failures - 1, 30));

	if (retry->delay > 0)
		return retry->delay * g_random_double_range(1, 1.1);
	return MIN(backoff, MAX(LONGEST_BACKOFF, model->backoff)) * g_random_double_range(0.5, 1);
}

static void give_up(const kf_model *model, const GError *cause, int failures, GError **error)
{
	kf_error_code code = kf_error_code_of(cause);

	if (code == KF_ERROR_CANCELLED || code == KF_ERROR_REFUSED)
		kf_fail(error, code, "%s", cause->message);
	else if (failures == 1)
		kf_fail(error, code, "%s: %s", model->spec, cause->message);
	else
		kf_fail(error, code, "%s: %s (gave up after %d attempts)", model->spec,
			cause->message, failures);
}

json_t *kf_exchange_run(const kf_exchange *exchange, GError **error)
{
	kf_model *model = exchange->model;
	int failures = 0, failures_of[KF_RETRY_WITHOUT + 1] = { 0 };

	while (kf_task_check(error)) {
		g_autoptr(GError) cause = NULL;
		kf_retry retry = { .kind = KF_RETRY_NEVER };
		unsigned left_out = model->refused_extras;
		json_t *result = attempt(exchange, &retry, &cause);

		if (result)
			return result;
		if (retry.extras & ~left_out) {
			model->refused_extras |= retry.extras;
			continue;
		}
		if (++failures >= model->attempts ||
		    ++failures_of[retry.kind] >= attempts_allowed(model, retry.kind)) {
			give_up(model, cause, failures, error);
			break;
		}

		double delay = delay_after(model, failures, &retry);

		/* A dead server is to give one message, and it will come in a moment. */
		if (retry.kind != KF_RETRY_UNREACHABLE || model->has_answered)
			report(exchange, "%s (trying again in %.1f s)", cause->message, delay);
		kf_sleep(delay, NULL);
	}
	return NULL;
}

#include "sandbox/vm/machine/watch.h"

#include <string.h>
#include <sys/wait.h>

#include "base/task.h"
#include "sandbox/vm/machine/orders.h"

#define OUTPUT_HEAD (32 << 10)
#define OUTPUT_LIMIT (2 * OUTPUT_HEAD) /* whatever the guest sends */

/* In seconds. */
#define START_TIME 120        /* to take the files and begin */
#define ANSWER_TIME 20        /* before a guest that does not answer counts as hung */
#define ANSWER_TIME_MATCHED 5 /* the same, when the caller already has what it came for */
#define REPORT_TIME 30        /* after a match, if the console never goes quiet */

struct run {
	kf_guest *guest;
	const json_t *job;
	kf_output_listener *listener;
	kf_console *console;
	GString *output;
	char *failure;
	struct kf_state state;
	gint64 sent_at, started_at, exited_at, answered_at;
};

static gint64 after(gint64 moment, double seconds)
{
	return moment + (gint64)(seconds * G_USEC_PER_SEC);
}

static bool has_passed(gint64 moment)
{
	return g_get_monotonic_time() >= moment;
}

static char *await_ready(kf_guest *guest, kf_console *console, double seconds, double silence)
{
	gint64 deadline = kf_deadline_in(seconds);

	for (;;) {
		gint64 too_silent = after(kf_console_heard_at(console), silence);
		g_autofree kf_guest_message *message =
			kf_guest_wait(guest, console, MIN(deadline, too_silent));

		if (message && message->type == KF_READY)
			return NULL;
		if (message && message->type == KF_FAILED)
			return g_strdup(message->payload);
		if (kf_guest_is_gone(guest))
			return g_strdup("the kernel panicked or reset the machine while booting");
		if (has_passed(deadline))
			return g_strdup_printf("the kernel had not booted after %g s", seconds);
		if (has_passed(after(kf_console_heard_at(console), silence)))
			return g_strdup_printf("the kernel printed nothing for %g s while booting",
					       silence);
	}
}

json_t *kf_watch_boot(kf_guest *guest, double seconds, double silence)
{
	g_autoptr(kf_console) console = kf_console_new(NULL, NULL);
	g_autofree char *reason = await_ready(guest, console, seconds, silence);

	return json_pack("{s:b, s:o, s:o}", "Booted", !reason, "Reason",
			 kf_json_text(reason ? reason : "", -1), "Console",
			 kf_console_finish(console));
}

static void take_state(struct run *run, const kf_guest_message *message)
{
	gint64 now = g_get_monotonic_time();

	if (message->size != sizeof(run->state))
		return;
	memcpy(&run->state, message->payload, sizeof(run->state));
	if (!run->started_at)
		run->started_at = now;
	if (!run->exited_at && run->state.finished && !kf_json_bool(run->job, "Repeat"))
		run->exited_at = now;
}

static void take(struct run *run, const kf_guest_message *message)
{
	run->answered_at = g_get_monotonic_time();
	if (message->type == KF_STATE)
		take_state(run, message);
	else if (message->type == KF_FAILED && !run->failure)
		run->failure = g_strndup(message->payload, 1024);
	else if (message->type == KF_OUTPUT && run->listener)
		run->listener(message->payload, message->size);
	else if (message->type == KF_OUTPUT)
		g_string_append_len(run->output, message->payload,
				    MIN(message->size, OUTPUT_LIMIT - run->output->len));
}

/* Listens until the moment that UNTIL names, which may move meanwhile. */
static void follow(struct run *run, gint64 (*until)(const struct run *))
{
	while (!run->failure && !kf_guest_is_gone(run->guest) && !has_passed(until(run))) {
		g_autofree kf_guest_message *message =
			kf_guest_wait(run->guest, run->console, until(run));

		if (message)
			take(run, message);
	}
}

static gint64 end_of_report(const struct run *run)
{
	double quiet = kf_json_number(run->job, "Quiet");

	if (!kf_console_match(run->console))
		return 0;
	return MIN(after(kf_console_heard_at(run->console), quiet),
		   after(kf_console_matched_at(run->console), MAX(quiet, REPORT_TIME)));
}

static gint64 end_of_run(const struct run *run)
{
	if (kf_console_match(run->console))
		return end_of_report(run);
	if (run->exited_at)
		return after(run->exited_at, kf_json_number(run->job, "Linger"));
	if (run->started_at)
		return after(run->started_at, kf_json_number(run->job, "Time"));
	return after(run->sent_at, START_TIME);
}

static gint64 end_of_patience(const struct run *run)
{
	double time = kf_console_match(run->console) ? ANSWER_TIME_MATCHED : ANSWER_TIME;

	if (run->state.final)
		return 0;
	return MIN(after(MAX(run->sent_at, run->answered_at), time),
		   after(run->sent_at, 3 * ANSWER_TIME));
}

static const char *status_of(const struct run *run, const char **reason)
{
	*reason = run->failure ? run->failure : "";
	if (run->failure)
		return "start-failed";
	if (kf_guest_is_gone(run->guest)) {
		*reason = "the machine ended: by a panic, a reset, or the end of QEMU";
		return "died";
	}
	if (!run->state.final) {
		*reason = "the guest stopped answering";
		return "hung";
	}
	return run->exited_at ? "exited" : "running";
}

static json_t *describe(struct run *run)
{
	const char *reason, *status = status_of(run, &reason);
	json_t *console = kf_console_finish(run->console);
	const char *match = kf_console_match(run->console);
	gint64 ran = run->started_at ? g_get_monotonic_time() - run->started_at : 0;
	int ending = run->state.status;
	json_t *result = json_pack("{s:s, s:o, s:I, s:f, s:o, s:o, s:o}", "Status", status,
				   "Reason", kf_json_text(reason, -1), "Runs",
				   (json_int_t)(run->failure ? 0 : run->state.started), "Seconds",
				   (double)ran / G_USEC_PER_SEC, "Output",
				   kf_json_text(run->output->str, run->output->len), "Console",
				   console, "Matched", kf_json_text(match ? match : "", -1));

	if (run->state.finished)
		json_object_set_new(result, "ExitCode",
				    json_integer(WIFSIGNALED(ending) ? 128 + WTERMSIG(ending)
								     : WEXITSTATUS(ending)));
	return result;
}

json_t *kf_watch_run(kf_guest *guest, const json_t *job, kf_output_listener *listener,
		     GError **error)
{
	g_autoptr(kf_console) console = kf_console_new(json_object_get(job, "StopOn"), error);
	g_autoptr(GString) output = g_string_new(NULL);
	struct run run = {
		guest, job, listener, console, output, .sent_at = g_get_monotonic_time()
	};

	if (!console || !kf_orders_send(guest, job, listener ? G_MAXUINT64 : OUTPUT_HEAD, error))
		return NULL;
	follow(&run, end_of_run);

	kf_guest_send(guest, KF_STOP, NULL, 0);
	run.sent_at = g_get_monotonic_time();
	follow(&run, end_of_patience);
	/* A report may have begun at the last moment. */
	follow(&run, end_of_report);

	json_t *result = describe(&run);
	g_free(run.failure);
	return result;
}

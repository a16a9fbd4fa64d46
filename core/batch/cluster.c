/* A batch on other machines: rounds of shards, until each line has ended or none can go on. */
#include <string.h>

#include "base/files.h"
#include "batch/depot.h"
#include "batch/dispatch.h"
#include "batch/slurm.h"

#define COLLECT_SECONDS 0.25
/* A controller serves many users, so a long job is asked about seldom. */
#define MOST_SECONDS_BETWEEN_QUESTIONS 30
#define FRUITLESS_ROUNDS 3
#define LOG_SIZE_LIMIT (64 << 20)
#define LOG_SHOWN 600

/* How a round has ended. */
typedef struct {
	unsigned unended; /* shards that have not come to their end */
	bool was_cancelled;
	char *pause; /* why a shard has paused, or NULL */
} ending;

static void ending_clear(ending *end)
{
	g_free(end->pause);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ending, ending_clear)

static bool is_on_slurm(const kf_dispatch *dispatch)
{
	return g_strcmp0(kf_json_string(dispatch->plan, "on"), "slurm") == 0;
}

static void read_states(const kf_dispatch *dispatch, ending *end)
{
	end->unended = 0;
	for (unsigned shard = 0; shard < kf_dispatch_shards(dispatch); shard++) {
		g_autoptr(json_t) state = kf_depot_read_state(dispatch->depot, shard);

		end->unended += !kf_json_bool(state, "ended");
		if (!end->pause)
			end->pause = g_strdup(kf_json_string(state, "pause"));
	}
}

/* A controller that does not answer says nothing about the job, which goes on without it. */
static bool job_is_over(const kf_dispatch *dispatch, ending *end)
{
	kf_batch_tally *tally = &dispatch->batch->tally;
	g_autoptr(GError) error = NULL;
	kf_slurm_state state;

	if (!kf_slurm_ask(kf_json_string(dispatch->plan, "name"), &state, &error)) {
		if (kf_task_check(NULL))
			kf_batch_note(dispatch->batch, "%s", error->message);
		return false;
	}
	g_snprintf(tally->activity, sizeof(tally->activity), "%u tasks running and %u waiting",
		   state.running, state.waiting);
	end->was_cancelled = state.was_cancelled;
	return !state.running && !state.waiting;
}

static bool follow(kf_dispatch *dispatch, ending *end, GError **error)
{
	g_autoptr(GTimer) timer = g_timer_new();

	for (double next_question = 0;;) {
		double now = g_timer_elapsed(timer, NULL);
		bool is_over = false;

		if (is_on_slurm(dispatch) && now >= next_question) {
			is_over = job_is_over(dispatch, end);
			next_question = now + CLAMP(now / 10, 1, MOST_SECONDS_BETWEEN_QUESTIONS);
		}
		read_states(dispatch, end);
		if (is_over || !end->unended)
			return true;
		if (!kf_dispatch_collect(dispatch, error) || !kf_sleep(COLLECT_SECONDS, error))
			return false;
	}
}

static void tell_of_loss(const kf_dispatch *dispatch, unsigned shard)
{
	g_autofree char *path = kf_depot_shard_path(dispatch->depot, shard, "log");
	g_autoptr(GBytes) log = kf_file_read(path, LOG_SIZE_LIMIT, NULL);
	size_t size = log ? g_bytes_get_size(log) : 0;

	if (!log) {
		kf_batch_note(dispatch->batch,
			      "task %u left no log; if nodes cannot reach %s, set batch.folder",
			      shard, dispatch->depot);
		return;
	}

	const char *text = size ? g_bytes_get_data(log, NULL) : "";
	const char *cut = size > LOG_SHOWN ? strchr(text + size - LOG_SHOWN, '\n') : NULL;
	g_autofree char *tail = g_strstrip(g_strdup(cut ?: text + size - MIN(size, LOG_SHOWN)));
	kf_batch_note(dispatch->batch, "task %u stopped before its end%s%s", shard,
		      *tail ? ". It last printed:\n" : "", tail);
}

/* One tells the cause, where a thousand would bury it. */
static void tell_of_first_loss(const kf_dispatch *dispatch)
{
	for (unsigned shard = 0; shard < kf_dispatch_shards(dispatch); shard++) {
		g_autoptr(json_t) state = kf_depot_read_state(dispatch->depot, shard);

		if (!kf_json_bool(state, "ended")) {
			tell_of_loss(dispatch, shard);
			return;
		}
	}
}

static bool see_through(kf_dispatch *dispatch, ending *end, GError **error)
{
	const char *name = kf_json_string(dispatch->plan, "name");

	if (!is_on_slurm(dispatch)) {
		g_autofree char *quoted = g_shell_quote(dispatch->depot);

		kf_batch_note(dispatch->batch,
			      "waiting for: kflow shard %s --index N, for N from 0 to %u", quoted,
			      kf_dispatch_shards(dispatch) - 1);
	}
	if (follow(dispatch, end, error)) {
		if (!end->was_cancelled)
			tell_of_first_loss(dispatch);
		return kf_dispatch_close(dispatch, error);
	}
	if (is_on_slurm(dispatch))
		kf_batch_note(dispatch->batch, "the job goes on; `scancel --name %s` stops it",
			      name);
	return false;
}

static const json_t *sbatch_options(const kf_batch *batch)
{
	return json_object_get(kf_config_section(batch->engine.config, "batch"), "sbatch");
}

static bool submit(kf_dispatch *dispatch, GError **error)
{
	g_autofree char *job = kf_slurm_submit(kf_json_string(dispatch->plan, "name"),
					       dispatch->depot, kf_dispatch_shards(dispatch),
					       sbatch_options(dispatch->batch), error);

	if (job) {
		kf_batch_note(dispatch->batch, "submitted job %s: %zu runs in %u tasks", job,
			      kf_dispatch_open_lines(dispatch), kf_dispatch_shards(dispatch));
		return true;
	}
	/* If sbatch was interrupted, Slurm may have the job all the same. */
	if (kf_task_check(NULL) && kf_dispatch_close(dispatch, NULL))
		kf_fail_as(error, KF_ERROR_INPUT);
	return false;
}

static bool play_round(kf_dispatch *dispatch, const char *venue, ending *end, GError **error)
{
	if (!kf_dispatch_deal(dispatch, venue, error))
		return false;
	return !dispatch->plan || ((!is_on_slurm(dispatch) || submit(dispatch, error)) &&
				   see_through(dispatch, end, error));
}

static bool check_not_cancelled(const ending *end, GError **error)
{
	return !end->was_cancelled || kf_fail(error, KF_ERROR_CANCELLED, "the job was cancelled");
}

/* A task that has used up its share of the budget can have what the others have left. */
static bool can_share_again(const kf_batch *batch, const char *venue)
{
	return g_str_equal(venue, "slurm") &&
	       (batch->purse.limit.tokens > 0 || batch->purse.limit.cost > 0) &&
	       !json_object_get(batch->options.budget, "seconds");
}

static bool play_rounds(kf_dispatch *dispatch, const char *venue, GError **error)
{
	const kf_batch *batch = dispatch->batch;

	for (unsigned fruitless = 0; kf_dispatch_open_lines(dispatch);) {
		size_t open = kf_dispatch_open_lines(dispatch), settled = dispatch->settled_spans;
		double tokens = batch->purse.spent.tokens;
		g_auto(ending) end = { 0 };

		if (fruitless == FRUITLESS_ROUNDS)
			return kf_fail(error, KF_ERROR_FAILED,
				       "%d jobs in a row got no further; %zu lines are left",
				       FRUITLESS_ROUNDS, open);
		if (!kf_purse_check(&batch->purse, error) ||
		    !play_round(dispatch, venue, &end, error))
			return false;
		/* If lines are left all the same, they have paused on budgets of their own. */
		if (!kf_dispatch_open_lines(dispatch) || (!end.unended && !end.pause))
			break;
		if (!check_not_cancelled(&end, error))
			return false;
		if (end.pause &&
		    !(batch->purse.spent.tokens > tokens && can_share_again(batch, venue)))
			return kf_fail(error, KF_ERROR_PAUSED, "a shard has paused: %s", end.pause);

		bool got_further = kf_dispatch_open_lines(dispatch) < open ||
				   dispatch->settled_spans > settled;
		fruitless = got_further ? 0 : fruitless + 1;
	}
	return true;
}

/* Who starts a batch again after cancelling its job wants it to go on. */
static bool take_over(kf_dispatch *dispatch, GError **error)
{
	g_auto(ending) end = { 0 };
	bool was_over = is_on_slurm(dispatch) && job_is_over(dispatch, &end);

	kf_batch_note(dispatch->batch, "following the runs that are out already");
	return see_through(dispatch, &end, error) && (was_over || check_not_cancelled(&end, error));
}

static bool work_on(kf_batch *batch, const char *venue, GError **error)
{
	g_auto(kf_dispatch) dispatch = { 0 };

	return kf_dispatch_init(&dispatch, batch, error) &&
	       (!dispatch.plan || take_over(&dispatch, error)) &&
	       play_rounds(&dispatch, venue, error);
}

bool kf_batch_on_slurm(kf_batch *batch, GError **error)
{
	return kf_slurm_check(sbatch_options(batch), error) && work_on(batch, "slurm", error);
}

bool kf_batch_on_shards(kf_batch *batch, GError **error)
{
	return work_on(batch, "shards", error);
}

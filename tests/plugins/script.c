/* Calls the workspace functions that a list of steps names, and returns what each gave. */
#include <kflow/plugin.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 4

static const char *word(const json_t *step, size_t index)
{
	return json_string_value(json_array_get(step, index));
}

static kflow_side side(const json_t *step, size_t index)
{
	return json_integer_value(json_array_get(step, index));
}

static json_t *text_of(kflow_call *call, const kflow_bytes *bytes)
{
	json_t *text = bytes ? kflow_text(bytes->data, bytes->size) : NULL;

	kflow_release(call, bytes);
	return text;
}

struct walk {
	kflow_call *call;
	json_t *files;
	bool removes;
};

static kflow_walk_step visit(const kflow_entry *entry, void *data)
{
	struct walk *walk = data;

	if (entry->mode == KFLOW_MODE_FOLDER)
		return KFLOW_WALK_ON;
	json_object_set_new(walk->files, entry->path,
			    text_of(walk->call, kflow_read_id(walk->call, entry->id)));
	if (walk->removes)
		kflow_remove(walk->call, entry->path);
	return KFLOW_WALK_ON;
}

static json_t *read_all(kflow_call *call, kflow_side from, bool removes)
{
	json_auto_t *files = json_object();
	struct walk walk = { call, files, removes };

	return kflow_walk(call, from, "", visit, &walk) ? json_incref(files) : NULL;
}

static void *read_all_in_thread(void *call)
{
	return read_all(call, KFLOW_CURRENT, false);
}

static json_t *read_all_in_threads(kflow_call *call)
{
	pthread_t threads[THREADS];
	json_t *views = json_array();

	for (size_t i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, read_all_in_thread, call) != 0)
			abort();
	for (size_t i = 0; i < THREADS; i++) {
		void *view;

		pthread_join(threads[i], &view);
		json_array_append_new(views, view);
	}
	return views;
}

static json_t *done(bool succeeded)
{
	return succeeded ? json_true() : NULL;
}

#define STEP(NAME, EXPRESSION)                \
	if (strcmp(word(step, 0), NAME) == 0) \
	return EXPRESSION

static json_t *take_step(kflow_call *call, const json_t *step)
{
	const char *path = word(step, 1);

	STEP("read", text_of(call, kflow_read(call, side(step, 2), path)));
	STEP("walk", read_all(call, side(step, 1), false));
	STEP("walk-and-remove", read_all(call, KFLOW_CURRENT, true));
	STEP("threads", read_all_in_threads(call));
	STEP("changes", kflow_changes(call, side(step, 1), side(step, 2)));
	STEP("diff", text_of(call, kflow_diff(call, side(step, 2), side(step, 3), path)));
	STEP("write", done(kflow_write(call, path, 0, word(step, 2), strlen(word(step, 2)))));
	STEP("remove", done(kflow_remove(call, path)));
	STEP("fail", kflow_fail(call, "as told"));
	abort();
}

static json_t *run_steps(kflow_call *call, const json_t *args)
{
	const json_t *steps = json_object_get(args, "Steps");
	json_auto_t *values = json_array();

	for (size_t i = 0; i < json_array_size(steps); i++)
		if (json_array_append_new(values, take_step(call, json_array_get(steps, i))) < 0)
			return NULL;
	return json_pack("{s:O}", "Values", values);
}

#define SCRIPT                                                                       \
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Steps", KFLOW_ANY | KFLOW_LIST, "")), \
	.results = KFLOW_FIELDS(KFLOW_FIELD("Values", KFLOW_ANY | KFLOW_LIST, "")),  \
	.run = run_steps

static const kflow_tool editor = { KFLOW_TOOL_INIT, .name = "script", SCRIPT };
static const kflow_tool reader = {
	KFLOW_TOOL_INIT,
	.name = "read-only-script",
	SCRIPT,
	.flags = KFLOW_TOOL_READ_ONLY,
};

KFLOW_PLUGIN(KFLOW_NEEDS_EDIT, &editor, &reader);

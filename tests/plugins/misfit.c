/* Does what Act says, which is mostly what a tool should not. */
#include <kflow/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHANNEL 3
#define MIB (1 << 20)

static void say(const char *json)
{
	const uint32_t sizes[] = { strlen(json), 0 };

	if (write(CHANNEL, sizes, sizeof(sizes)) < 0 || write(CHANNEL, json, sizes[0]) < 0)
		abort();
}

static void hoard(void)
{
	for (char *volatile block;;) {
		block = malloc(MIB);
		memset(block, 1, MIB);
	}
}

static void flood(void)
{
	for (;;)
		printf("%4000s\n", "more");
}

static json_t *stop_when_asked(kflow_call *call)
{
	char path[4096];

	kflow_progress(call, "waiting");
	while (!kflow_cancelled(call))
		usleep(1000);
	snprintf(path, sizeof(path), "%s/stopped", kflow_cache_folder(call));
	fclose(fopen(path, "w"));
	return NULL;
}

static void never_return(kflow_call *call, const char *act, const char *text)
{
	if (strcmp(act, "crash") == 0) {
		printf("%s\n", text);
		raise(SIGSEGV);
	}
	if (strcmp(act, "exit") == 0)
		exit(7);
	if (strcmp(act, "hoard") == 0)
		hoard();
	if (strcmp(act, "flood") == 0)
		flood();
	if (strcmp(act, "say") == 0)
		say(text);
	while (strcmp(act, "chatter") == 0)
		kflow_progress(call, "still here");
	kflow_progress(call, "hanging");
	for (;;)
		pause();
}

static json_t *misbehave(kflow_call *call, const json_t *args)
{
	const char *act = kflow_string(args, "Act", "");
	const char *text = kflow_string(args, "Text", "");

	if (strcmp(act, "mistake") == 0)
		return kflow_mistake(call, "%s", text);
	if (strcmp(act, "null") == 0)
		return NULL;
	if (strcmp(act, "undeclared") == 0)
		return json_pack("{s:s}", "Pid", "one");
	if (strcmp(act, "polite") == 0)
		return stop_when_asked(call);
	if (strcmp(act, "read") == 0)
		return kflow_read(call, KFLOW_CURRENT, "README") ? json_object() : NULL;
	if (strcmp(act, "fetch") == 0)
		return kflow_fetch(call, text, NULL) ? json_object() : NULL;

	if (strcmp(act, "print") == 0) {
		printf("%s\n", text);
	} else if (strcmp(act, "progress") == 0) {
		kflow_progress(call, "%s", text);
	} else if (strcmp(act, "attach") == 0) {
		if (!kflow_attach(call, text, "a\0b", 3))
			return NULL;
	} else if (strcmp(act, "vm") == 0) {
		json_auto_t *reply = kflow_vm_run(call, args);

		if (!reply)
			return NULL;
	} else if (strcmp(act, "nothing") != 0) {
		never_return(call, act, text);
	}
	return json_pack("{s:i}", "Pid", getpid());
}

#define MISFIT                                                                             \
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Act", KFLOW_STRING, ""),                    \
				  KFLOW_FIELD("Text", KFLOW_STRING | KFLOW_OPTIONAL, "")), \
	.results = KFLOW_FIELDS(KFLOW_FIELD("Pid", KFLOW_INT, "")), .run = misbehave

static const kflow_tool patient = { KFLOW_TOOL_INIT, .name = "misfit", MISFIT };
static const kflow_tool hasty = { KFLOW_TOOL_INIT, .name = "hasty-misfit", MISFIT, .timeout = 1 };

KFLOW_PLUGIN(KFLOW_NEEDS_CACHE | KFLOW_NEEDS_SANDBOX, &patient, &hasty);

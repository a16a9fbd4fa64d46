/* Small tools from which the engine's tests build flows. */
#include <kflow/plugin.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *echo(kflow_call *call, const json_t *args)
{
	const char *text = kflow_string(args, "Text", "");

	if (strcmp(text, "mistake") == 0)
		return kflow_mistake(call, "that is a mistake");
	if (strcmp(text, "failure") == 0)
		return kflow_fail(call, "the toy is broken");
	if (strcmp(text, "crash") == 0)
		abort();
	for (json_int_t left = kflow_int(args, "Milliseconds", 0); left > 0; left--)
		if (usleep(1000) < 0 || kflow_cancelled(call))
			return NULL;
	if (strcmp(text, "attach") == 0 && !kflow_attach(call, "log.txt", "a\0log", 5))
		return NULL;
	return json_pack("{s:s}", "Echo", text);
}

static const kflow_tool echo_tool = {
	KFLOW_TOOL_INIT,
	.name = "echo",
	.description = "Returns its text, unless that names a way to go wrong.",
	.arguments =
		KFLOW_FIELDS(KFLOW_FIELD("Text", KFLOW_STRING, "What to return"),
			     KFLOW_FIELD("Milliseconds", KFLOW_INT | KFLOW_OPTIONAL, "A delay")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Echo", KFLOW_STRING, "The text")),
	.flags = KFLOW_TOOL_READ_ONLY,
	.run = echo,
};

static json_t *add(kflow_call *call, const json_t *args)
{
	(void)call;
	return json_pack("{s:I}", "Sum", kflow_int(args, "A", 0) + kflow_int(args, "B", 1));
}

static const kflow_tool add_tool = {
	KFLOW_TOOL_INIT,
	.name = "add",
	.description = "Adds two numbers.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("A", KFLOW_INT, "One"),
				  KFLOW_FIELD("B", KFLOW_INT | KFLOW_OPTIONAL, "By default 1")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Sum", KFLOW_INT, "Their sum")),
	.flags = KFLOW_TOOL_READ_ONLY,
	.run = add,
};

/* Doing this twice shows, which is what tests of resuming need. */
static json_t *append(kflow_call *call, const json_t *args)
{
	const char *path = kflow_string(args, "File", "");
	const kflow_bytes *old = kflow_read(call, KFLOW_CURRENT, path);
	json_auto_t *text =
		json_sprintf("%s%s\n", old ? old->data : "", kflow_string(args, "Line", ""));

	if (!kflow_write(call, path, 0, json_string_value(text), json_string_length(text)))
		return NULL;
	return json_pack("{s:O}", "Content", text);
}

static const kflow_tool append_tool = {
	KFLOW_TOOL_INIT,
	.name = "append",
	.description = "Adds a line to a file.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("File", KFLOW_STRING, "The file"),
				  KFLOW_FIELD("Line", KFLOW_STRING, "The line")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Content", KFLOW_STRING, "The file as it is now")),
	.run = append,
};

static json_t *round_down(kflow_call *call, const json_t *args)
{
	json_int_t count = kflow_int(args, "Count", 0), most = kflow_int(args, "Most", 0);

	if (count > most)
		return kflow_mistake(call, "Count is above %d", (int)most);
	return json_pack("{s:I}", "Count", count - count % 2);
}

static const kflow_tool round_down_tool = {
	KFLOW_TOOL_INIT,
	.name = "round-down",
	.description = "A validator that refuses a large count and makes an odd one even.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Count", KFLOW_INT, "The count"),
				  KFLOW_FIELD("Most", KFLOW_INT, "Its bound")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Count", KFLOW_INT, "The even count")),
	.flags = KFLOW_TOOL_READ_ONLY,
	.run = round_down,
};

KFLOW_PLUGIN(KFLOW_NEEDS_EDIT, &echo_tool, &add_tool, &append_tool, &round_down_tool);

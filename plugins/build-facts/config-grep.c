#include <string.h>
#include <sys/stat.h>

#include "lib/build/dotconfig.h"
#include "lib/build/notes.h"
#include "tools.h"

#define CONFIG_SIZE_LIMIT (4 << 20)
#define MOST_LINES 200

char *read_config_file(kflow_call *call, const char *path)
{
	g_autoptr(GError) error = NULL;
	struct stat status;
	char *text = NULL;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > CONFIG_SIZE_LIMIT)
		kflow_mistake(call, "%s is no config file of up to %d MiB", path,
			      CONFIG_SIZE_LIMIT >> 20);
	else if (!g_file_get_contents(path, &text, NULL, &error))
		kflow_mistake(call, "%s", error->message);
	return text;
}

static char *find_config(kflow_call *call, const json_t *args)
{
	const char *named = kflow_string(args, "ConfigFile", "");
	const char *text = kflow_string(args, "KernelConfig", "");
	kflow_side side;

	if (*named || *text)
		return *named ? read_config_file(call, named) : g_strdup(text);

	g_autofree char *latest = kf_build_recall(call, ".config", NULL, &side);
	if (latest)
		return read_config_file(call, latest);

	const kflow_bytes *tracked = kflow_read(call, KFLOW_CURRENT, ".config");
	if (!tracked)
		kflow_mistake(call, "this tree has not been configured: give ConfigFile or "
				    "KernelConfig, or run kernel-configure first");
	return tracked ? g_strdup(tracked->data) : NULL;
}

static json_t *list_matches(const GRegex *query, const kf_dotconfig *config)
{
	g_autofree char *text = kf_dotconfig_format(config);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) out = g_string_new(NULL);
	unsigned count = 0;

	for (char **line = lines; *line; line++)
		if (**line && g_regex_match(query, *line, 0, NULL) && ++count <= MOST_LINES)
			g_string_append_printf(out, "%s\n", *line);
	if (count > MOST_LINES)
		g_string_append_printf(out, "[%u more options match.]\n", count - MOST_LINES);
	if (!count)
		g_string_append(out, kf_dotconfig_is_full(config)
					     ? "No option matches. One that is not listed is off.\n"
					     : "No option matches. This is a fragment, so one that "
					       "is not listed may be on or off.\n");
	return json_pack("{s:o}", "Output", kflow_text(out->str, out->len));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GRegex) query = g_regex_new(kflow_string(args, "Query", ""),
					      G_REGEX_CASELESS | G_REGEX_RAW, 0, &error);

	if (!query)
		return kflow_mistake(call, "%.500s", error->message);

	g_autofree char *text = find_config(call, args);
	g_autofree char *fault = NULL;
	g_autoptr(kf_dotconfig) config = text ? kf_dotconfig_parse(text, &fault) : NULL;

	if (fault)
		return kflow_mistake(call, "the config is garbled: %s", fault);
	if (config && !config->names->len)
		return kflow_mistake(call, "the config sets no option; it must be uncompressed and "
					   "in UTF-8, with lines such as CONFIG_KASAN=y");
	return config ? list_matches(query, config) : NULL;
}

const kflow_tool config_tool = {
	KFLOW_TOOL_INIT,
	.name = "kernel-config-grep",
	.description = "Search the .config that the kernel is built with.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Query", KFLOW_STRING,
			    "A regular expression, in either letter case, such as KASAN or _SMP="),
		KFLOW_FIELD("ConfigFile", KFLOW_PATH | KFLOW_OPTIONAL,
			    "By default, the latest one that kflow made for this tree"),
		KFLOW_FIELD("KernelConfig", KFLOW_STRING | KFLOW_OPTIONAL,
			    "The text of a config, for want of a file")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING, "Up to 200 of its lines")),
	.run = run,
};

#include <stdlib.h>

#include "triage.h"

GStrv source_lines(kflow_call *call, const char *path)
{
	const kflow_bytes *content = kflow_read(call, KFLOW_CURRENT, path);

	if (!content)
		return NULL;

	GStrv lines = g_strsplit_set(content->data, "\n", -1);
	unsigned count = g_strv_length(lines);

	if (count && !*lines[count - 1])
		g_clear_pointer(&lines[count - 1], g_free);
	kflow_release(call, content);
	return lines;
}

static char *without_spaces(const char *text)
{
	char *copy = g_strdup(text), *to = copy;

	for (; *text; text++)
		if (!g_ascii_isspace(*text))
			*to++ = *text;
	*to = '\0';
	return copy;
}

unsigned source_find(GStrv lines, const char *code, unsigned near)
{
	g_autofree char *wanted = without_spaces(code);
	unsigned best = 0;

	for (unsigned number = 1; *wanted && lines[number - 1]; number++) {
		g_autofree char *line = without_spaces(lines[number - 1]);

		if (strstr(line, wanted) &&
		    (!best || labs((long)number - near) < labs((long)best - near)))
			best = number;
	}
	return best;
}

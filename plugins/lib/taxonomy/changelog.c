#include <stdlib.h>
#include <string.h>

#include "lib/crash/pattern.h"
#include "lib/taxonomy/sentences.h"

/* Group 1 is the version that an entry is about; group 2 the one before it. */
static const char heading[] =
	"(?i)^\\W*(?:(?:change\\w*(?: log)?\\W*)?(?|"
	"(?:from |since )?v\\d+ ?(?:-+>|=+>|→|to|-|\\.\\.) ?v?(\\d+)|(?:in |for )?(?:patch )?v(\\d+)|"
	"(?:since|from|after|to|vs\\.?) (?:patch )?v()(\\d+))\\b|change ?(?:log|s)(?=\\W*$))[^\\w(]*";

char *kf_changelog_entry(const char *changelog, unsigned version)
{
	g_autofree char *text = g_strdup(changelog);
	GString *entry = g_string_new(NULL);
	bool wanted = true;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		kf_groups found;

		if (kf_pattern_match(heading, line, &found)) {
			if (found.start[2])
				wanted = strtoul(found.start[2], NULL, 10) + 1 == version;
			else if (found.start[1])
				wanted = strtoul(found.start[1], NULL, 10) == version;
			line += found.length[0];
			g_string_append_c(entry, '\n');
		}
		if (wanted)
			g_string_append_printf(entry, "%s\n", g_strstrip(line));
	}
	return g_strstrip(g_string_free(entry, FALSE));
}

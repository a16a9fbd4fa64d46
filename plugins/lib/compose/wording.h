/* Makes a commit message of what a model wrote. All text is UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One line that begins with the subsystem of PATH. FALLBACK serves if DRAFT says nothing. */
char *kf_compose_subject(const char *draft, const char *fallback, const char *path);
/* Wrapped lines, none of which git or a mail reader takes for more than text. May be "". */
char *kf_compose_prose(const char *draft);
/* The same without tags, for a commit message. */
char *kf_compose_body(const char *draft);

/* Replaces each match in *TEXT. */
void kf_compose_replace(char **text, const char *pattern, const char *replacement);
/* A copy without control characters, but for tabs and newlines, and without tags. */
char *kf_compose_plain(const char *draft);

/* What goes to the advisor, and what may come back. */
#pragma once

#include <glib.h>

/* TEXT with LF line ends, and unable to close the tags that a prompt puts around it. */
char *advice_plain(const char *text);
/* The crash in at most LIMIT bytes, without register and memory dumps. */
char *advice_cut_report(const char *text, size_t limit);
/* A patch or its mail in at most LIMIT bytes, of which the diff gets most. */
char *advice_cut_patch(const char *text, size_t limit);

/* A copy of the first piece of code or diff in TEXT, or NULL. Naming a function is not code. */
char *advice_find_code(const char *text);

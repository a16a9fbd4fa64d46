/* Recall's results as a block of text for a prompt. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* As much of RESULTS as fits in LIMIT tokens, the weightiest first. ADVICE is for its BugType. */
char *context_write(const json_t *results, const char *advice, unsigned limit);

/* An estimate that errs upwards: hexadecimal ids and paths cost far more than prose. */
unsigned context_tokens(const char *text);

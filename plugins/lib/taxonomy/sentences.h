#pragma once

#include <glib.h>

/*
 * The sentences that the writer of a mail wrote, each on one line. Quotes, their attributions,
 * tags that only approve, greetings, code, diffs, logs and the signature are left out.
 */
GStrv kf_own_sentences(const char *body);

/* What a patch's list of changes says of VERSION, without the headings and the older entries. */
char *kf_changelog_entry(const char *changelog, unsigned version);

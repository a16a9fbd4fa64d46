#pragma once

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/web/services.h"

#define DASHBOARD "https://syzkaller.appspot.com"

extern const kflow_tool bug_tool, images_tool;

/*
 * crashes.c. A crash is the dashboard's JSON object, with "time", "kernel-image" and "disk-image"
 * where a page or a mail has them. These read text, and ask no server.
 */
/* The newest of those with the best kind of reproducer, or NULL. PAGE is the bug's, or "". */
json_t *crash_choose(const json_t *crashes, const char *page);
/* The one that the decoded text of syzbot's mail links to. */
json_t *crash_of_mail(const char *mail);
/* The arguments for `git fetch` that bring its commit, or "". */
char *crash_fetch_arguments(const json_t *crash);

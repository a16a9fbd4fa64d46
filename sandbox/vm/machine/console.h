/* What a guest's kernel printed, within a bound, and the first line that the caller looks for. */
#pragma once

#include "base/json.h"

#define KF_CONSOLE_HEAD (128 << 10)
#define KF_CONSOLE_BEFORE (384 << 10) /* the end; or what came just before the match */
#define KF_CONSOLE_AFTER (512 << 10)

typedef struct kf_console kf_console;

/* PATTERNS is a list of regular expressions, or NULL. */
kf_console *kf_console_new(const json_t *patterns, GError **error);
void kf_console_free(kf_console *console);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_console, kf_console_free)

void kf_console_add(kf_console *console, const char *bytes, size_t size);
/* The first line that matched, or NULL. */
const char *kf_console_match(const kf_console *console);
/* The g_get_monotonic_time() of that line; and of the latest byte, or else of the start. */
gint64 kf_console_matched_at(const kf_console *console);
gint64 kf_console_heard_at(const kf_console *console);
/* Ends the last line, and returns all as a JSON string. */
json_t *kf_console_finish(kf_console *console);

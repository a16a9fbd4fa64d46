#include "sandbox/run/progress.h"

#include "base/text.h"

#define LINE_WIDTH 160

bool kf_progress_is_due(kf_progress *progress)
{
	gint64 now = g_get_monotonic_time();

	if (!progress->started)
		progress->started = progress->said = now;
	return progress->hear &&
	       now - progress->said >= CLAMP((now - progress->started) / 4, 2 * G_USEC_PER_SEC,
					     30 * G_USEC_PER_SEC);
}

void kf_progress_say(kf_progress *progress, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);

	progress->said = g_get_monotonic_time();

	int seconds = (progress->said - progress->started) / G_USEC_PER_SEC;
	g_autofree char *whole = g_strdup_printf("%s (%d:%02d): %s", progress->label, seconds / 60,
						 seconds % 60, text);
	g_autofree char *line = kf_text_excerpt(whole, LINE_WIDTH);
	progress->hear(progress->data, line);
}

void kf_progress_waiting(void *progress)
{
	if (kf_progress_is_due(progress))
		kf_progress_say(progress, "waiting for another run that is doing the same work");
}

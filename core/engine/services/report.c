/* kflow_progress() and kflow_attach(). */
#include <string.h>

#include "base/text.h"
#include "engine/service.h"

#define PROGRESS_WIDTH 200
/* After a burst of lines, only one in each interval gets through. */
#define PROGRESS_BURST 100
#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 10)

#define ATTACHED_LIMIT (256 << 20)
#define LEAST_ATTACHMENT_COST (64 << 10)
#define LONGEST_NAME 255

static bool report_progress(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
			    G_GNUC_UNUSED kf_message *reply, G_GNUC_UNUSED GError **error)
{
	const char *text = kf_json_string(request->json, "line");
	gint64 now = g_get_monotonic_time();
	gint64 clock = MAX(call->used.progress_clock, now);

	if (!text || !call->observer.progress || clock - now > PROGRESS_BURST * PROGRESS_INTERVAL)
		return true;
	call->used.progress_clock = clock + PROGRESS_INTERVAL;

	g_autofree char *line = kf_text_excerpt(text, PROGRESS_WIDTH);
	call->observer.progress(call->observer.data, g_strchomp(line));
	return true;
}

static bool is_file_name(const char *name)
{
	if (!name || !*name || strlen(name) > LONGEST_NAME || strspn(name, ".") == strlen(name))
		return false;
	for (const char *at = name; *at; at++)
		if (*at == '/' || g_ascii_iscntrl(*at))
			return false;
	return true;
}

static bool attach(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
		   G_GNUC_UNUSED kf_message *reply, GError **error)
{
	const char *name = kf_json_string(request->json, "name");
	size_t cost = MAX(g_bytes_get_size(request->bytes), LEAST_ATTACHMENT_COST);

	if (!is_file_name(name))
		return kf_fail(error, KF_ERROR_FAILED, "an attachment needs a plain file name");
	if (call->used.attached + cost > ATTACHED_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "a call may attach %d files and %d MiB",
			       ATTACHED_LIMIT / LEAST_ATTACHMENT_COST, ATTACHED_LIMIT >> 20);
	call->used.attached += cost;
	return !call->observer.attach ||
	       call->observer.attach(call->observer.data, name, request->bytes, error);
}

static const kf_service progress_service = { .name = "progress", .serve = report_progress };
static const kf_service attach_service = { .name = "attach", .serve = attach };
KF_SERVICE(progress_service);
KF_SERVICE(attach_service);

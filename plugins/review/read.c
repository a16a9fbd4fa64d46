#include "review.h"

/* Without a mail's headers, checkpatch would take the message for text above the patch. */
static json_t *as_mail(const kf_part *part)
{
	if (!*part->subject)
		return json_string(part->diff);
	return json_sprintf("From: %s\nSubject: [PATCH] %s\n\n%s\n---\n%s", part->author,
			    part->subject, part->message, part->diff);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_submission) series = kf_submission_read(call, args);
	g_autoptr(GString) all = g_string_new(NULL);

	if (!series)
		return NULL;

	json_t *mails = json_array();
	kf_each(const kf_part, part, series->parts) {
		json_array_append_new(mails, as_mail(part));
		if (!series->is_applied)
			g_string_append_printf(all, "%s\n%s\n%s", part->subject, part->message,
					       part->diff);
	}
	return json_pack("{s:O, s:o, s:s}", "Series", series->json, "PatchMails", mails,
			 "Unapplied", all->str);
}

const kflow_tool read_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-read",
	.description = "Read the change, or a mail, as the patches that its author submitted.",
	.arguments = KFLOW_FIELDS(KF_SUBMISSION_FIELDS),
	.results =
		KFLOW_FIELDS(KFLOW_FIELD("Series", KFLOW_OBJECT, "For the other tools of review"),
			     KFLOW_FIELD("PatchMails", STRINGS, "Each patch, for checkpatch"),
			     KFLOW_FIELD("Unapplied", KFLOW_STRING,
					 "With Mail: all messages and diffs, for maintainers")),
	.run = run,
};

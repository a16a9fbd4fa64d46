#include "lib/compose/mail.h"
#include "revise.h"

const kflow_field comment_fields[] = {
	KFLOW_FIELD("Number", KFLOW_INT, "From 1, in the order of their dates"),
	KFLOW_FIELD("Patch", KFLOW_INT, "Which it is about, from 1; 0 for the cover letter"),
	KFLOW_FIELD("From", KFLOW_STRING, "Name <address>"),
	KFLOW_FIELD("Role", KFLOW_STRING, "Whose it is",
		    .choices = KFLOW_CHOICES("reviewer", "author", "bot")),
	KFLOW_FIELD("NeedsReply", KFLOW_BOOL,
		    "It is a reviewer's, and the author has not answered"),
	KFLOW_FIELD("Text", KFLOW_STRING, "With the last lines of each quote"),
	KFLOW_FIELD("Headers", KFLOW_STRING, "Of its mail"),
	{ .name = NULL },
};

const kflow_field offer_fields[] = {
	KFLOW_FIELD("Patch", KFLOW_INT, "From 1; 0 for all"),
	KFLOW_FIELD("Tag", KFLOW_STRING, "The whole line"),
	KFLOW_FIELD("From", KFLOW_STRING | KFLOW_OPTIONAL, "Who gave it, unless a bot did"),
	{ .name = NULL },
};

const json_t *find_numbered(const json_t *list, const char *name, json_int_t number)
{
	kf_json_each(item, list)
		if (kflow_int(item, name, -1) == number)
			return item;
	return NULL;
}

json_t *name_and_address(const kf_email *email)
{
	return json_sprintf("%s <%s>", *email->name ? email->name : email->sender, email->sender);
}

char *sender_of(const kf_submission *series)
{
	const kf_part *first = series->parts->pdata[0];
	g_autofree char *from = kf_header_text(first->headers, "From");

	return kf_compose_author(from) ?: kf_compose_author(first->author) ?: g_strdup(KF_DEFAULT_AUTHOR);
}

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_INPUTS, &thread_tool, &validate_tool, &version_tool,
	     &replies_tool);

/* The answers to reviewers: checked, and written as mails. */
#include "lib/compose/mail.h"
#include "lib/compose/wording.h"
#include "lib/mail/text.h"
#include "lib/mbox/mbox.h"
#include "revise.h"

static char *raw_header(const json_t *comment, const char *name)
{
	const char *headers = text_of(comment, "Headers");

	return kf_headers_get((kf_span){ headers, strlen(headers) }, name) ?: g_strdup("");
}

static char *joined_headers(const json_t *comment, const char *first, const char *gap,
			    const char *second)
{
	g_autofree char *a = raw_header(comment, first), *b = raw_header(comment, second);

	return g_strconcat(a, *a && *b ? gap : "", b, NULL);
}

static GString *write_body(const json_t *comment, const char *answer)
{
	g_autofree char *words = kf_text_own_words(text_of(comment, "Text"));
	g_autofree char *wrapped = kf_compose_prose(answer);
	GString *body = g_string_new(NULL);

	g_string_printf(body, "%s wrote:\n", text_of(comment, "From"));
	for (kf_span rest = { words, strlen(words) }; rest.size;) {
		kf_span line = kf_span_take(&rest);

		g_string_append_printf(body, ">%s%.*s\n", line.size ? " " : "", (int)line.size,
				       line.at);
	}
	g_string_append_printf(body, "\n%s", wrapped);
	return body;
}

static void add_reply(GString *mbox, const char *sender, const json_t *comment, const char *answer)
{
	g_autofree char *subject = kf_header_text(text_of(comment, "Headers"), "Subject");
	g_autofree char *to = kf_compose_author(text_of(comment, "From"));
	g_autofree char *others = joined_headers(comment, "To", ", ", "Cc");
	g_autofree char *id = raw_header(comment, "Message-ID");
	g_autofree char *references = joined_headers(comment, "References", " ", "Message-ID");
	g_autoptr(GString) body = write_body(comment, answer);

	g_string_append(mbox, mbox->len ? "\n" : "");
	kf_compose_begin(mbox, sender, g_ascii_strncasecmp(subject, "Re:", 3) ? "Re: " : "",
			 subject);
	kf_compose_header(mbox, "To", to);
	kf_compose_header(mbox, "Cc", others);
	kf_compose_header(mbox, "In-Reply-To", id);
	kf_compose_header(mbox, "References", references);
	kf_compose_end(mbox, body);
}

static const char *answer_to(const json_t *args, const json_t *comment)
{
	return text_of(find_numbered(json_object_get(args, "Answers"), "Comment",
				     kflow_int(comment, "Number", 0)),
		       "Text");
}

static json_t *write_replies(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_submission) series = kf_submission_read(call, args);
	g_autoptr(GString) mbox = g_string_new(NULL);

	if (!series)
		return NULL;

	g_autofree char *sender = sender_of(series);
	kf_json_each(comment, json_object_get(args, "Comments"))
		if (*answer_to(args, comment) && g_str_equal(text_of(comment, "Role"), "reviewer"))
			add_reply(mbox, sender, comment, answer_to(args, comment));
	return json_pack("{s:o}", "Replies", kflow_text(mbox->str, mbox->len));
}

static json_t *validate(kflow_call *call, const json_t *args)
{
	const json_t *messages = json_object_get(args, "Messages");
	size_t patches =
		json_array_size(json_object_get(json_object_get(args, "Series"), "Patches"));
	g_autoptr(GString) faults = g_string_new(NULL);

	kf_json_each(comment, json_object_get(args, "Comments"))
		if (kflow_bool(comment, "NeedsReply", false) &&
		    !kf_pattern_match("\\w", answer_to(args, comment), NULL))
			g_string_append_printf(faults, "Comment %lld has no answer. ",
					       kflow_int(comment, "Number", 0));
	kf_json_each(message, messages)
		if (kflow_int(message, "Patch", 0) < 1 ||
		    (size_t)kflow_int(message, "Patch", 0) > patches)
			g_string_append_printf(faults, "There is no patch %lld. ",
					       kflow_int(message, "Patch", 0));
	if ((*text_of(args, "PatchDiff") || json_array_size(messages)) &&
	    !json_array_size(json_object_get(args, "Changes")))
		g_string_append(faults, "The series has changed, so Changes must say how. ");
	return faults->len ? kflow_mistake(call, "%s", g_strchomp(faults->str)) : json_object();
}

#define ANSWER_FIELDS                                                                             \
	KFLOW_FIELD("Series", KFLOW_OBJECT, "From revise-thread"),                                \
		KFLOW_FIELD("Comments", OBJECTS, "From revise-thread", .fields = comment_fields), \
		KFLOW_FIELD("Answers", OBJECTS | KFLOW_OPTIONAL,                                  \
			    "Each has Comment, a number, and Text")

const kflow_tool replies_tool = {
	KFLOW_TOOL_INIT,
	.name = "revise-replies",
	.description = "Write the answers to reviewers as draft mails. Nothing is sent.",
	.arguments = KFLOW_FIELDS(ANSWER_FIELDS),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Replies", KFLOW_STRING, "An mbox")),
	.run = write_replies,
};

const kflow_tool validate_tool = {
	KFLOW_TOOL_INIT,
	.name = "revise-validate",
	.description =
		"Check that each reviewer has an answer, and each change an entry in the changelog.",
	.arguments = KFLOW_FIELDS(
		ANSWER_FIELDS, KFLOW_FIELD("Changes", STRINGS, "The entries"),
		KFLOW_FIELD("Messages", OBJECTS | KFLOW_OPTIONAL, "The reworded messages"),
		KFLOW_FIELD("PatchDiff", KFLOW_STRING | KFLOW_OPTIONAL, "The edits")),
	.run = validate,
};

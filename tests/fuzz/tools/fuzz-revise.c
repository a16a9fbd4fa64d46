/* The input is a thread, in which every mail's tags are offered to every patch. */
#include "fuzz.h"
#include "revise/message.h"

static void revise(const kf_submission *series, const kf_part *part, const json_t *offers)
{
	g_autoptr(json_t) lists = json_array();
	revision next = { series,           part,  part->number, NULL, offers,
			  part->number % 2, lists, lists,        lists };
	g_autofree char *subject = revised_subject(&next);
	g_autoptr(GString) message = revised_message(&next);

	g_assert_true(g_utf8_validate(subject, -1, NULL) && !strpbrk(subject, "\r\n"));
	g_assert_true(g_utf8_validate(message->str, (gssize)message->len, NULL));
	g_free(kf_part_notes(part));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) thread = kf_thread_new();
	g_autoptr(json_t) offers = json_array();
	g_autoptr(json_t) notes = json_array();

	kf_thread_read_text(thread, (kf_span){ (const char *)data, size });
	kf_each(const kf_thread_mail, mail, thread)
		collect_tags(offers, mail->email, 0, notes);

	g_autoptr(kf_submission) series = kf_submission_of(kf_submission_in(thread));
	if (!series)
		return 0;
	kf_each(const kf_part, part, series->parts)
		revise(series, part, offers);
	return 0;
}

/* Finding the patches in a letter's body and attachments, and what they say of themselves. */
#include "base/util.h"
#include "workspace/patch/letter.h"
#include "workspace/patch/log.h"
#include "workspace/patch/text.h"

/* Sets the fields that HEADERS has. */
static bool read_headers(kf_patch_info *info, kf_span headers, kf_mime *mime, GError **error)
{
	g_autofree char *from = kf_mime_header(mime, headers, "From", error);
	g_autofree char *subject = from ? kf_mime_header(mime, headers, "Subject", error) : NULL;
	g_autofree char *date = kf_headers_get(headers, "Date");

	if (!subject)
		return false;

	/* The quotes around a name with a dot or a comma belong to the header. */
	g_autoptr(GString) author = g_string_new(from);
	if (*from == '"')
		g_string_replace(author, "\"", "", 2);
	kf_patch_set_string(&info->author, author->str);
	kf_patch_set_string(&info->date, date);
	if (*subject)
		kf_patch_set(&info->subject, kf_subject_parse(subject).title);
	return true;
}

/* The From, Date and Subject lines with which a body overrides its mail's. */
static kf_span take_inner_headers(kf_span *text)
{
	kf_span rest = kf_skip_empty_lines(*text);

	kf_span_skip(&rest, ">");
	if (kf_mbox_begins(rest)) {
		kf_span_take(&rest);
		*text = rest;
		return kf_headers_take(text);
	}

	kf_span start = rest = kf_skip_empty_lines(*text);
	if (kf_span_starts(rest, "From:") || kf_span_starts(rest, "Subject:") ||
	    kf_span_starts(rest, "Date:")) {
		kf_span headers = kf_headers_take(&rest);

		/* If no empty line follows, it was a sentence, or tags are among them. */
		if (!kf_span_peek(rest).size) {
			*text = rest;
			return headers;
		}
		rest = start;
		kf_span_take(&rest);
		*text = rest;
	}
	return kf_span_between(start, rest);
}

static bool read_prose(kf_letter *letter, kf_patch *patch, kf_span prose, const char *charset,
		       kf_mime *mime, GError **error)
{
	g_autofree char *converted =
		charset ? g_convert(prose.at, prose.size, "UTF-8", charset, NULL, NULL, NULL)
			: NULL;
	kf_span text = converted ? (kf_span){ converted, strlen(converted) } : prose;

	text = kf_patch_text_below_scissors(text);

	kf_span headers = take_inner_headers(&text);
	kf_span message = kf_patch_text_message(text);
	g_autofree char *subject = kf_headers_get(headers, "Subject");

	letter->is_submitted |= subject && kf_subject_parse(subject).is_patch;
	if (message.size)
		kf_patch_set(&patch->info.message, message);
	return read_headers(&patch->info, headers, mime, error);
}

static bool is_repeated(const kf_patch *inlined, const kf_patch *attached)
{
	return g_str_equal(kf_file_diff_name(inlined->diff->files->pdata[0]),
			   kf_file_diff_name(attached->diff->files->pdata[0]));
}

/* BODY is the mail's first part, whose words also describe a bare attached diff. */
static bool read_part(kf_letter *letter, const kf_mime_part *part, const kf_mime_part *body,
		      kf_mime *mime, GError **error)
{
	g_autoptr(GBytes) text = kf_patch_text_clean(part->content, NULL);

	if (!text)
		return true;
	if (!letter->base_commit)
		letter->base_commit = kf_patch_text_base_commit(kf_span_of(text));

	g_autoptr(kf_patch) patch = kf_patch_new(text, error);
	if (!patch || !patch->diff->files->len)
		return patch;
	if (!read_headers(&patch->info, letter->mail.headers, mime, error) ||
	    (part != body &&
	     !read_prose(letter, patch, kf_span_of(body->content), body->charset, mime, error)) ||
	    !read_prose(letter, patch, patch->diff->preamble, part->charset, mime, error))
		return false;
	g_ptr_array_add(letter->patches, g_steal_pointer(&patch));
	return true;
}

/* Someone whose mail client damages patches attaches the same one too, so that one wins. */
static bool read_mail(kf_letter *letter, kf_mime *mime, GError **error)
{
	g_autoptr(GPtrArray) parts = kf_mime_parts(mime, &letter->mail, error);
	GPtrArray *patches = letter->patches;
	g_autoptr(GError) inline_error = NULL;

	if (!parts)
		return false;
	if (!parts->len) {
		kf_fail(&letter->problem, KF_ERROR_INPUT,
			"the mail has no plain text: it is cut off, or was sent as HTML");
		return true;
	}

	const kf_mime_part *body = parts->pdata[0];
	read_part(letter, body, body, mime, &inline_error);

	unsigned inlined = patches->len;
	for (unsigned i = 1; i < parts->len; i++)
		if (!read_part(letter, parts->pdata[i], body, mime, error))
			return false;
	if (inlined && patches->len > 1 && is_repeated(patches->pdata[0], patches->pdata[1]))
		g_ptr_array_remove_index(patches, 0);

	if (!patches->len && inline_error) {
		g_propagate_error(error, g_steal_pointer(&inline_error));
		return false;
	}
	if (!patches->len)
		kf_patch_text_fail(kf_span_of(body->content), &letter->problem);
	return true;
}

/* In quilt's custom, the first line of the description is the subject. */
static void read_description(kf_patch *patch)
{
	kf_span message = kf_patch_text_message(patch->diff->preamble);

	kf_patch_set(&patch->info.subject, kf_span_trim(kf_span_take(&message)));
	kf_patch_set(&patch->info.message, message);
}

static bool read_file(kf_letter *letter, GError **error)
{
	kf_span text = kf_span_of(letter->content);

	letter->base_commit = kf_patch_text_base_commit(text);
	if (kf_log_begins(text)) {
		if (!kf_log_read(letter->content, letter->patches, error))
			return false;
	} else {
		g_autoptr(kf_patch) patch = kf_patch_new(letter->content, error);

		if (!patch)
			return false;
		read_description(patch);
		if (patch->diff->files->len)
			g_ptr_array_add(letter->patches, g_steal_pointer(&patch));
	}
	if (!letter->patches->len)
		kf_patch_text_fail(text, &letter->problem);
	return true;
}

bool kf_letter_open(kf_letter *letter, kf_mime *mime)
{
	if (!letter->patches) {
		letter->patches = kf_patch_array_new();
		letter->is_damaged = letter->is_mail ? !read_mail(letter, mime, &letter->problem)
						     : !read_file(letter, &letter->problem);
	}
	return letter->is_damaged || !letter->problem;
}

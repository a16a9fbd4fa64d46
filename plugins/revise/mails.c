#include "mails.h"

#include "lib/compose/mail.h"
#include "lib/mail/text.h"
#include "lib/mbox/mbox.h"

#define NOT_READY "NOT READY: this version does not build."

/* Such as "[PATCH net v2 1/3] ". The old subject's other words, such as the tree, stay. */
static char *prefix_for(const next_version *next, unsigned number)
{
	const char *old = kf_submission_head(next->series)->prefix;
	g_autofree char *bare = kf_pattern_replace(
		"(?i)(?<=\\b|patch)v\\d+\\b|\\b\\d+/\\d+\\b|\\bre(?:send|post|:)|[^\\w./-]", old,
		" ");
	g_autofree char *words = g_strstrip(kf_pattern_replace(" +", bare, " "));
	g_autofree char *place = next->patches->len > 1 || next->series->cover
					 ? g_strdup_printf(" %u/%u", number, next->patches->len)
					 : NULL;

	return g_strdup_printf("[%s v%u%s] ", *words ? words : "PATCH", next->series->version + 1,
			       place ?: "");
}

static void add_copy(GString *all, const char *to, const char *person)
{
	g_autofree char *address = kf_pattern_extract("<([^<>]+)>$", person);
	g_autofree char *encoded = kf_compose_author(person);

	if (encoded && !strcasestr(all->str, address) && !strcasestr(to ?: "", address))
		g_string_append_printf(all, "%s%s", all->len ? ", " : "", encoded);
}

/* Whoever has reviewed a version, if only with a tag, gets the next. */
static char *copies_for(const next_version *next, const kf_part *old, const char *to)
{
	g_autofree char *cc = kf_headers_get((kf_span){ old->headers, strlen(old->headers) }, "Cc");
	GString *all = g_string_new(cc);

	kf_json_each(comment, json_object_get(next->args, "Comments"))
		if (g_str_equal(text_of(comment, "Role"), "reviewer"))
			add_copy(all, to, text_of(comment, "From"));
	kf_json_each(offer, json_object_get(next->args, "Offers"))
		add_copy(all, to, text_of(offer, "From"));
	return g_string_free(all, FALSE);
}

static void add_mail(GString *mbox, const next_version *next, const kf_part *old, unsigned number,
		     const char *subject, const GString *content)
{
	g_autofree char *from = kf_compose_author(old->author) ?: sender_of(next->series);
	g_autofree char *prefix = prefix_for(next, number);
	g_autofree char *to = kf_headers_get((kf_span){ old->headers, strlen(old->headers) }, "To");
	g_autofree char *cc = copies_for(next, old, to);

	g_string_append(mbox, mbox->len ? "\n" : "");
	kf_compose_begin(mbox, from, prefix, subject);
	kf_compose_header(mbox, "To", to);
	kf_compose_header(mbox, "Cc", cc);
	kf_compose_end(mbox, content);
}

/* What the author wrote below the "---", besides the changelog, may well hold for this version. */
static void carry_remarks(GString *content, const next_version *next, const kf_part *old,
			  unsigned number)
{
	g_autofree char *below = kf_part_notes(old);
	g_autofree char *older = kf_text_changelog(below);
	g_autoptr(GString) rest = g_string_new(below);

	if (*older)
		g_string_replace(rest, older, "", 1);

	g_autofree char *remarks =
		g_strstrip(kf_pattern_replace("(?m)^" NOT_READY "$", rest->str, ""));
	if (!*remarks)
		return;

	g_autofree char *name =
		number ? g_strdup_printf("Patch %u", number) : g_strdup("The cover letter");
	g_string_append_printf(content, "%s\n\n", remarks);
	json_array_append_new(next->notes, json_sprintf("%s keeps the old text from below the ---. "
							"Check that it still holds.",
							name));
}

/* Git writes it below the cover letter's diffstat, which need not have a "---" above it. */
static void carry_base(GString *content, const kf_part *old)
{
	g_autofree char *all = g_strconcat(old->number ? "" : old->message, "\n", old->notes, NULL);
	g_autofree char *base = kf_pattern_extract("(?m)((?:^" KF_BASE_FIELD ".*\\n?)+)", all);

	if (base)
		g_string_append_printf(content, "\n%s\n", g_strchomp(base));
}

static void add_patch(GString *mbox, const next_version *next, const new_patch *patch,
		      unsigned number)
{
	g_autoptr(GString) content = g_string_new(patch->message->str);
	g_autofree char *below = kf_part_notes(patch->old);
	g_autofree char *older = kf_text_changelog(below);

	g_string_append(content, "---\n");
	if (patch->is_changed && !kflow_bool(next->args, "Compiled", false))
		g_string_append(content, NOT_READY "\n\n");
	carry_remarks(content, next, patch->old, number);
	if (number == 1 && !next->series->cover)
		g_string_append(content, next->changelog->str);
	else
		g_string_append_printf(content, "v%u: %s\n%s%s", next->series->version + 1,
				       !patch->is_changed    ? "the code is unchanged"
				       : next->series->cover ? "see the cover letter"
							     : "see the first patch",
				       older, *older ? "\n" : "");
	if (!next->series->cover)
		carry_base(content, patch->old);
	g_string_append_c(content, '\n');
	g_string_append_len(content, patch->diff->str, (gssize)patch->diff->len);
	add_mail(mbox, next, patch->old, number, patch->subject, content);
}

json_t *write_patches(const next_version *next)
{
	g_autoptr(GString) mbox = g_string_new(NULL);

	for (unsigned i = 0; i < next->patches->len; i++)
		add_patch(mbox, next, next->patches->pdata[i], i + 1);
	return kflow_text(mbox->str, mbox->len);
}

/* The old one, down to its changelog, shortlog or diffstat, which are out of date. */
json_t *write_cover(const next_version *next)
{
	const kf_part *old = next->series->cover;
	g_autoptr(GString) mbox = g_string_new(NULL);

	if (!old)
		return json_string("");

	g_autofree char *older = kf_text_changelog(old->message);
	g_autofree char *text = kf_pattern_replace(
		"(?ms)^(?:\\S[^\\n]* \\(\\d+\\):$| \\S+ +\\| +\\d|" KF_BASE_FIELD ").*",
		old->message, "");
	char *end = *older ? strstr(text, older) : NULL;
	if (end)
		*end = '\0';

	g_autoptr(GString) content = g_string_new(g_strchomp(text));
	g_string_append(content, "\n\n");
	carry_remarks(content, next, old, 0);
	g_string_append_printf(content, "%s\n", next->changelog->str);
	kf_each(const new_patch, patch, next->patches)
		g_string_append_printf(content, "  %s\n", patch->subject);
	carry_base(content, old);
	add_mail(mbox, next, old, 0, old->subject, content);
	return kflow_text(mbox->str, mbox->len);
}

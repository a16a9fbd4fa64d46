/* Writes the next version of the series. */
#include "lib/compose/mail.h"
#include "lib/compose/wording.h"
#include "lib/mail/text.h"
#include "lib/mbox/archive.h"
#include "lib/mbox/mbox.h"
#include "message.h"
#include "weave.h"

#define NOT_READY "NOT READY: this version does not build."

/* A patch that is still there. */
typedef struct {
	const kf_part *old;
	char *subject;
	GString *message;
	const GString *diff;
	bool is_changed;
} new_patch;

typedef struct {
	const kf_submission *series;
	const json_t *args;
	GPtrArray *patches; /* new_patch */
	json_t *tags, *log, *notes;
	GString *changelog;
} next_version;

static void patch_free(void *data)
{
	new_patch *patch = data;

	g_free(patch->subject);
	g_string_free(patch->message, TRUE);
	g_free(patch);
}

static void next_version_clear(next_version *self)
{
	g_ptr_array_unref(self->patches);
	json_decref(self->tags);
	json_decref(self->log);
	json_decref(self->notes);
	g_string_free(self->changelog, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(next_version, next_version_clear)

static void revise_patch(next_version *next, const kf_part *part, const GString *diff,
			 bool is_changed)
{
	const json_t *wording =
		find_numbered(json_object_get(next->args, "Messages"), "Patch", part->number);
	revision of = {
		.series = next->series,
		.part = part,
		.number = next->patches->len + 1,
		.wording = wording,
		.offers = json_object_get(next->args, "Offers"),
		.is_changed = is_changed,
		.taken = next->tags,
		.log = next->log,
		.notes = next->notes,
	};

	if (!diff->len) {
		json_array_append_new(next->log,
				      json_sprintf("Drop the patch \"%s\"", part->subject));
		return;
	}

	new_patch patch = { part, revised_subject(&of), revised_message(&of), diff, is_changed };
	g_ptr_array_add(next->patches, g_memdup2(&patch, sizeof(patch)));
}

static void add_entry(GString *changelog, const char *text)
{
	g_autofree char *line = kf_pattern_replace("^[-*\\s]+|\\s+", text, " ");
	g_autofree char *item = g_strconcat("- ", g_strstrip(line), NULL);
	g_autofree char *wrapped = kf_compose_prose(item);

	if (*line && !strstr(changelog->str, wrapped))
		g_string_append(changelog, wrapped);
}

static void write_changelog(next_version *next)
{
	const kf_part *head = kf_submission_head(next->series);
	g_autofree char *below = kf_part_notes(head);
	g_autofree char *all = g_strconcat(head->number ? "" : head->message, "\n", below, NULL);
	g_autofree char *older = kf_text_changelog(all);
	g_autofree char *url = kf_archive_url(KF_LORE, head->id);

	g_string_printf(next->changelog, "Changes in v%u:\n", next->series->version + 1);
	kf_json_each(entry, json_object_get(next->args, "Changes"))
		add_entry(next->changelog, json_string_value(entry));
	if (json_array_size(next->tags))
		add_entry(next->changelog, "Add the tags that were given in review");
	kf_json_each(entry, next->log)
		add_entry(next->changelog, json_string_value(entry));
	if (*head->id)
		g_string_append_printf(next->changelog, "- Link to v%u: %s\n",
				       next->series->version, url);
	if (*older)
		g_string_append_printf(next->changelog, "\n%s\n", older);
}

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
		if (g_str_equal(text_in(comment, "Role"), "reviewer"))
			add_copy(all, to, text_in(comment, "From"));
	kf_json_each(offer, json_object_get(next->args, "Offers"))
		add_copy(all, to, text_in(offer, "From"));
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

/* The old one, down to its changelog, shortlog or diffstat, which are out of date. */
static json_t *write_cover(const next_version *next)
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

static bool any_patch_has(const next_version *next, const char *tag)
{
	kf_each(const new_patch, patch, next->patches)
		if (strstr(patch->message->str, tag))
			return true;
	return false;
}

static void note_unplaced_tags(const next_version *next)
{
	kf_json_each(offer, json_object_get(next->args, "Offers"))
		if (needs_a_patch(next->series, offer) &&
		    !any_patch_has(next, text_in(offer, "Tag")))
			json_array_append_new(
				next->notes,
				json_sprintf("'%s' came in a reply to the cover letter. "
					     "Add it to the patches that it is for.",
					     text_in(offer, "Tag")));
}

static json_t *describe(const next_version *next)
{
	g_autoptr(GString) mbox = g_string_new(NULL);
	json_t *notes = next->notes;
	bool any_changed = false;

	for (unsigned i = 0; i < next->patches->len; i++) {
		const new_patch *patch = next->patches->pdata[i];

		add_patch(mbox, next, patch, i + 1);
		any_changed |= patch->is_changed;
		if (patch->is_changed &&
		    kf_pattern_match("(?im)^(?:Reviewed|Acked)-by:", patch->message->str, NULL))
			json_array_append_new(
				notes,
				json_sprintf("Patch %u has changed since it was approved. If "
					     "much, take its Reviewed-by and Acked-by off.",
					     i + 1));
	}
	if (any_changed && next->patches->len > 1)
		json_array_append_new(
			notes, json_string("Only the whole series was compiled, not each patch."));
	if (!next->patches->len)
		json_array_append_new(
			notes,
			json_string("The edits undo the whole change, so there is no patch."));
	return json_pack("{s:o, s:o, s:o, s:O, s:i, s:O}", "PatchMail",
			 kflow_text(mbox->str, mbox->len), "CoverLetter", write_cover(next),
			 "Changelog", json_text(next->changelog->str), "Tags", next->tags,
			 "Version", next->series->version + 1, "Notes", notes);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_submission) series = kf_submission_read(call, args);

	if (!series)
		return NULL;

	g_autofree bool *is_changed = g_new0(bool, series->parts->len);
	g_autoptr(GPtrArray) diffs = fold_edits(call, series, is_changed);
	if (!diffs)
		return NULL;

	g_auto(next_version) next = {
		.series = series,
		.args = args,
		.patches = g_ptr_array_new_with_free_func(patch_free),
		.tags = json_array(),
		.log = json_array(),
		.notes = json_copy(json_object_get(args, "ThreadNotes")) ?: json_array(),
		.changelog = g_string_new(NULL),
	};
	for (unsigned i = 0; i < diffs->len; i++)
		revise_patch(&next, series->parts->pdata[i], diffs->pdata[i], is_changed[i]);
	note_unplaced_tags(&next);
	write_changelog(&next);
	return describe(&next);
}

const kflow_tool version_tool = {
	KFLOW_TOOL_INIT,
	.name = "revise-version",
	.description =
		"Write the change and the edits as the next version's mails. Nothing is sent.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Series", KFLOW_OBJECT | KFLOW_OPTIONAL, "From revise-thread"),
		KFLOW_FIELD("Comments", OBJECTS | KFLOW_OPTIONAL, "From revise-thread",
			    .fields = comment_fields),
		KFLOW_FIELD("Offers", OBJECTS | KFLOW_OPTIONAL, "From revise-thread",
			    .fields = offer_fields),
		KFLOW_FIELD("ThreadNotes", TEXTS | KFLOW_OPTIONAL, "From revise-thread"),
		KFLOW_FIELD("Changes", TEXTS | KFLOW_OPTIONAL, "The entries of the changelog"),
		KFLOW_FIELD("Messages", OBJECTS | KFLOW_OPTIONAL,
			    "Patch, and any of Subject, Body and Stable"),
		KFLOW_FIELD("Compiled", KFLOW_BOOL | KFLOW_OPTIONAL, "Whether the edits compiled")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("PatchMail", KFLOW_STRING, "The patches, as an mbox for git am"),
		KFLOW_FIELD("CoverLetter", KFLOW_STRING, "Empty if the last version had none"),
		KFLOW_FIELD("Changelog", KFLOW_STRING, "With the entries of earlier versions"),
		KFLOW_FIELD("Tags", OBJECTS, "Those that were collected", .fields = offer_fields),
		KFLOW_FIELD("Version", KFLOW_INT, "The new one"),
		KFLOW_FIELD("Notes", TEXTS, "What to check before sending")),
	.run = run,
};

/* Decides what the next version of the series holds. */
#include "lib/compose/wording.h"
#include "lib/mail/text.h"
#include "lib/mbox/archive.h"
#include "mails.h"
#include "message.h"
#include "weave.h"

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
		    !any_patch_has(next, text_of(offer, "Tag")))
			json_array_append_new(
				next->notes,
				json_sprintf("'%s' came in a reply to the cover letter. "
					     "Add it to the patches that it is for.",
					     text_of(offer, "Tag")));
}

static json_t *describe(const next_version *next)
{
	json_t *mails = write_patches(next);
	json_t *notes = next->notes;
	bool any_changed = false;

	for (unsigned i = 0; i < next->patches->len; i++) {
		const new_patch *patch = next->patches->pdata[i];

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
	return json_pack("{s:o, s:o, s:o, s:O, s:i, s:O}", "PatchMail", mails, "CoverLetter",
			 write_cover(next), "Changelog", json_of(next->changelog->str), "Tags",
			 next->tags, "Version", next->series->version + 1, "Notes", notes);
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
		KFLOW_FIELD("ThreadNotes", STRINGS | KFLOW_OPTIONAL, "From revise-thread"),
		KFLOW_FIELD("Changes", STRINGS | KFLOW_OPTIONAL, "The entries of the changelog"),
		KFLOW_FIELD("Messages", OBJECTS | KFLOW_OPTIONAL,
			    "Patch, and any of Subject, Body and Stable"),
		KFLOW_FIELD("Compiled", KFLOW_BOOL | KFLOW_OPTIONAL, "Whether the edits compiled")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("PatchMail", KFLOW_STRING, "The patches, as an mbox for git am"),
		KFLOW_FIELD("CoverLetter", KFLOW_STRING, "Empty if the last version had none"),
		KFLOW_FIELD("Changelog", KFLOW_STRING, "With the entries of earlier versions"),
		KFLOW_FIELD("Tags", OBJECTS, "Those that were collected", .fields = offer_fields),
		KFLOW_FIELD("Version", KFLOW_INT, "The new one"),
		KFLOW_FIELD("Notes", STRINGS, "What to check before sending")),
	.run = run,
};

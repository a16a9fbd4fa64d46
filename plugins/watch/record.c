/* A file for each review, which is also how a later pass knows what is done. */
#include <errno.h>

#include "watch.h"

#define FORMAT 1
#define KEY_DIGITS 20
#define LONGEST_REPORT 20000

char *site_folder(kflow_call *call, const json_t *args, const char *part)
{
	const char *name = kflow_string(args, "Name", "");
	const char *data = kflow_data_folder(call);

	if (!data)
		return NULL;
	if (!kf_pattern_match("^\\w[\\w.-]{0,63}\\z", name, NULL)) {
		kflow_bad_input(call, "Name takes up to 64 letters, digits, '.', '-' and '_'");
		return NULL;
	}

	g_autofree char *folder = g_build_filename(data, "watch", name, part, NULL);
	if (g_mkdir_with_parents(folder, 0755) == 0)
		return g_steal_pointer(&folder);
	kflow_fail(call, "cannot make %s: %s", folder, g_strerror(errno));
	return NULL;
}

char *key_of(const char *message_id)
{
	char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, message_id, -1);

	key[KEY_DIGITS] = '\0';
	return key;
}

char *record_path(const char *reviews_folder, const char *message_id)
{
	g_autofree char *key = key_of(message_id);

	return g_strdup_printf("%s/%s.json", reviews_folder, key);
}

bool save_file(kflow_call *call, const char *path, const char *text)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *old = NULL;

	/* A file that keeps its date need not be uploaded again. */
	if (g_file_get_contents(path, &old, NULL, NULL) && g_str_equal(old, text))
		return true;
	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644,
					&error) ||
	       kflow_fail(call, "%s", error->message);
}

json_t *record_load(const char *path)
{
	g_autoptr(json_t) record = json_load_file(path, 0, NULL);

	return kflow_int(record, "Format", 0) == FORMAT ? g_steal_pointer(&record) : NULL;
}

/* Without the headers, whose addresses need not be published once more. */
static json_t *patches_in(const char *mail)
{
	g_autoptr(GPtrArray) thread = kf_thread_new();
	json_t *patches = json_array();

	kf_thread_read_text(thread, (kf_span){ mail, strlen(mail) });

	g_autoptr(kf_submission) series = kf_submission_of(kf_submission_in(thread));
	kf_each(const kf_part, part, series ? series->parts : NULL)
		json_array_append_new(patches,
				      json_pack("{s:s, s:s, s:s}", "Subject", part->subject,
						"Message", part->message, "Diff", part->diff));
	return patches;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *report = kflow_string(args, "CrashReport", "");
	g_autofree char *folder = site_folder(call, args, "reviews");

	if (!folder)
		return NULL;

	g_autofree char *path = record_path(folder, kflow_string(args, "MessageId", ""));
	g_autoptr(json_t) record = json_pack(
		"{s:i, s:O, s:O*, s:I, s:o, s:o}", "Format", FORMAT, "Points",
		json_object_get(args, "Points"), "Notes", json_object_get(args, "Notes"), "Models",
		kflow_int(args, "Models", 0), "Patches", patches_in(kflow_string(args, "Mail", "")),
		"CrashReport", kflow_text(report, MIN(strlen(report), LONGEST_REPORT)));
	g_autofree char *text = json_dumps(record, JSON_COMPACT);

	return save_file(call, path, text) ? json_object() : NULL;
}

const kflow_tool record_tool = {
	KFLOW_TOOL_INIT,
	.name = "watch-record",
	.description = "Keep the review of a posting for its site.",
	.arguments =
		KFLOW_FIELDS(NAME_FIELD, KFLOW_FIELD("MessageId", KFLOW_STRING, "From Pending"),
			     KFLOW_FIELD("Mail", KFLOW_STRING, "From watch-posting"),
			     KFLOW_FIELD("CrashReport", KFLOW_STRING, "From watch-posting"),
			     KFLOW_FIELD("Points", OBJECTS, "From review"),
			     KFLOW_FIELD("Notes", STRINGS | KFLOW_OPTIONAL, "From review"),
			     KFLOW_FIELD("Models", KFLOW_INT, "From review")),
	.run = run,
};

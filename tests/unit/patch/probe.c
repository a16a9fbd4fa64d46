/* Prints, as a line of JSON, what --patch makes of each file named on standard input. */
#include <stdio.h>

#include "base/json.h"
#include "base/util.h"
#include "workspace/patch/hunk.h"
#include "workspace/patch/patch.h"

static void sum_lines(GChecksum *sum, const kf_file_diff *file, const kf_hunk *hunk, kf_side side)
{
	g_autofree kf_line *lines =
		kf_hunk_lines(hunk, side, file->saved_crlf ? KF_CR_DROP : KF_CR_IS_CONTENT);

	for (unsigned i = 0; i < hunk->count[side]; i++) {
		g_checksum_update(sum, (const guchar *)lines[i].text.at, lines[i].text.size);
		g_checksum_update(sum, (const guchar *)"\n", lines[i].newline);
	}
}

static json_t *describe_file(const kf_file_diff *file)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	int added = 0, removed = 0;

	for (unsigned i = 0; i < file->hunks->len; i++) {
		const kf_hunk *hunk = &g_array_index(file->hunks, kf_hunk, i);

		sum_lines(sum, file, hunk, KF_OLD);
		sum_lines(sum, file, hunk, KF_NEW);
		for (kf_span body = hunk->body; body.size; kf_span_take(&body)) {
			added += body.at[0] == '+';
			removed += body.at[0] == '-';
		}
	}
	return json_pack("{so si si ss}", "name", kf_json_text(kf_file_diff_name(file), -1),
			 "added", added, "removed", removed, "sum", g_checksum_get_string(sum));
}

static json_t *describe(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_series) series = kf_series_read(path, &error);

	if (!series)
		return json_pack("{so}", "error", kf_json_text(error->message, -1));

	json_t *patches = json_array(), *notes = json_array();
	kf_each(const kf_patch, patch, series->patches) {
		json_t *files = json_array();

		kf_each(const kf_file_diff, file, patch->diff->files)
			json_array_append_new(files, describe_file(file));
		json_array_append_new(patches,
				      json_pack("{ss ss ss so}", "author", patch->info.author,
						"subject", patch->info.subject, "message",
						patch->info.message, "files", files));
	}
	kf_each(const char, note, series->notes)
		json_array_append_new(notes, json_string(note));
	return json_pack("{so so}", "patches", patches, "notes", notes);
}

int main(void)
{
	char path[4096];

	while (fgets(path, sizeof(path), stdin)) {
		g_autoptr(json_t) description = describe(g_strchomp(path));
		g_autofree char *line = kf_json_dump(description);

		puts(line);
	}
	return 0;
}

/*
 * The static site. A patch's detail is a script, since a browser fetches no JSON for a page that it
 * opened from a file.
 */
#include <glib/gstdio.h>

#include "lib/embed.h"
#include "lib/mbox/archive.h"
#include "watch.h"

KF_EMBED(site_style, "site.css");
KF_EMBED(site_script, "site.js");

static const char page[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; script-src 'self'; style-src 'self'; img-src data:\">\n"
	"<title>%1$s: syzbot fixes with no v2 yet</title>\n"
	"<link rel=\"icon\" href=\"data:,\">\n<link rel=\"stylesheet\" href=\"site.css\">\n"
	"<script src=\"site.js\" defer></script>\n"
	"<h1>%1$s: syzbot fixes with no v2 yet</h1>\n"
	"<p>What reviewers are likely to raise, from checks, past reviews and models. These are "
	"leads: check each against the source and the thread.</p>\n"
	"<p><input type=\"search\" aria-label=\"Filter\" "
	"placeholder=\"Filter by subject, author, bug or category\"> <output>%2$u</output> shown</p>\n"
	"<main>\n%3$s</main>\n</html>\n";

typedef struct {
	kflow_call *call;
	char *reviews, *details;
	GString *rows;
	GHashTable *kept; /* the names of the files in details */
} site;

static void site_clear(site *self)
{
	g_free(self->reviews);
	g_free(self->details);
	g_string_free(self->rows, TRUE);
	g_hash_table_unref(self->kept);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(site, site_clear)

static char *categories_in(const json_t *record)
{
	GString *all = g_string_new(NULL);

	kf_json_each(point, json_object_get(record, "Points"))
		if (!strstr(all->str, kflow_string(point, "Category", "")))
			g_string_append_printf(all, "%s%s", all->len ? ", " : "",
					       kflow_string(point, "Category", ""));
	return g_string_free(all, FALSE);
}

static void add_row(site *self, const json_t *posting, const json_t *record, const char *key)
{
	g_autofree char *categories = categories_in(record);
	g_autofree char *row = g_markup_printf_escaped(
		"<details id=\"%s\"><summary><time>%s</time> <b>%s</b> <span>%s</span>\n"
		"<small>%s%s</small> <small>%s</small></summary></details>\n",
		key, kflow_string(posting, "Date", ""), kflow_string(posting, "Subject", ""),
		kflow_string(posting, "Author", ""),
		kflow_int(posting, "IsFixed", 0) ? "[fixed] " : "",
		*kflow_string(posting, "BugTitle", "") ? kflow_string(posting, "BugTitle", "")
						       : kflow_string(posting, "Bug", ""),
		*categories ? categories : "no points");

	g_string_append(self->rows, row);
}

static bool add_posting(site *self, const json_t *posting)
{
	const char *id = kflow_string(posting, "MessageId", "");
	g_autofree char *source = record_path(self->reviews, id);
	g_autoptr(json_t) record = record_load(source);

	if (!record)
		return true;

	g_autofree char *key = key_of(id), *thread = kf_archive_url(KF_LORE, id);
	json_object_set_new(record, "Thread", json_string(thread));
	json_object_set_new(record, "Bug", json_string(kflow_string(posting, "Bug", "")));
	add_row(self, posting, record, key);

	g_autofree char *json = json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII);
	g_autofree char *script = g_strdup_printf("showDetail(\"%s\", %s);\n", key, json);
	g_autofree char *path = g_strdup_printf("%s/%s.js", self->details, key);
	g_hash_table_add(self->kept, g_path_get_basename(path));
	return save_file(self->call, path, script);
}

static void remove_others(const site *self)
{
	g_autoptr(GDir) entries = g_dir_open(self->details, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(self->details, name, NULL);

		if (g_str_has_suffix(name, ".js") && !g_hash_table_contains(self->kept, name))
			g_unlink(path);
	}
}

static bool save_in(kflow_call *call, const char *folder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return save_file(call, path, text);
}

/* A posting's outcome is "" if it was reviewed, and else why not. */
static json_t *failures_in(const json_t *args)
{
	const json_t *outcomes = json_object_get(args, "Outcomes");
	json_t *failures = json_array();

	for (size_t i = 0; i < json_array_size(outcomes); i++)
		if (json_string_length(json_array_get(outcomes, i)))
			json_array_append(failures, json_array_get(outcomes, i));
	return failures;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(site) self = { call, site_folder(call, args, "reviews"),
			      site_folder(call, args, "site/patches"), g_string_new(NULL),
			      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };

	if (!self.reviews || !self.details)
		return NULL;
	kf_json_each(posting, json_object_get(args, "Open"))
		if (!add_posting(&self, posting))
			return NULL;

	unsigned listed = g_hash_table_size(self.kept);
	g_autofree char *folder = g_path_get_dirname(self.details);
	g_autofree char *index =
		g_strdup_printf(page, kflow_string(args, "Name", ""), listed, self.rows->str);
	if (!save_in(call, folder, "site.css", site_style) ||
	    !save_in(call, folder, "site.js", site_script) ||
	    !save_in(call, folder, "index.html", index))
		return NULL;
	remove_others(&self);

	json_t *failures = failures_in(args);
	json_int_t reviewed = (json_int_t)(json_array_size(json_object_get(args, "Outcomes")) -
					   json_array_size(failures));
	json_int_t waiting = (json_int_t)json_array_size(json_object_get(args, "Open")) - listed;
	return json_pack("{s:o, s:i, s:I, s:I, s:o}", "Site", kflow_text(folder, strlen(folder)),
			 "Listed", listed, "Reviewed", reviewed, "Waiting", waiting, "Failures",
			 failures);
}

const kflow_tool site_tool = {
	KFLOW_TOOL_INIT,
	.name = "watch-site",
	.description = "Write the static site of the open postings that have a review.",
	.arguments =
		KFLOW_FIELDS(NAME_FIELD, KFLOW_FIELD("Open", OBJECTS, "From watch-find"),
			     KFLOW_FIELD("Outcomes", STRINGS | KFLOW_OPTIONAL,
					 "For each review of this pass: empty, or why it failed")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Site", KFLOW_STRING, "The folder of index.html"),
		KFLOW_FIELD("Listed", KFLOW_INT, "The postings in it"),
		KFLOW_FIELD("Reviewed", KFLOW_INT, "How many this pass reviewed"),
		KFLOW_FIELD("Waiting", KFLOW_INT, "Open postings that have no review yet"),
		KFLOW_FIELD("Failures", STRINGS, "The outcomes that are not empty")),
	.run = run,
};

/* What belongs to the mail and not to the commit: the tree, the changelog and the recipients. */
#include "checks.h"
#include "lib/mail/text.h"
#include "lib/mbox/subject.h"

/* The subsystems that want their tree in the subject. The first row that fits a file counts. */
static const struct {
	const char *files;
	const char *tree; /* for fixes; with "-next" for the rest. NULL if none need be named */
} trees[] = {
	{ "^(?:net/(?:9p|bluetooth|ceph|mac80211|rfkill|sunrpc|wireless|can|batman-adv|ieee802154|"
	  "mac802154)|drivers/net/(?:wireless|can|ieee802154))/",
	  NULL },
	{ "^net/(?:(?:ipv[46]|bridge)/)?netfilter/", "nf" },
	{ "^net/(?:xfrm|key)/", "ipsec" },
	{ "^(?:kernel/bpf|net/bpf|net/xdp)/|^net/core/(?:filter|sock_map)\\.c", "bpf" },
	{ "^(?:net|drivers/net)/", "net" },
};

/* That of the first file, if no file is some other subsystem's. Headers and tests go with any. */
static const char *find_tree(const kf_submission *series)
{
	const char *tree = NULL;

	kf_each(const kf_part, part, series->parts)
		kf_each(const kf_patched_file, file, part->files) {
			size_t row = 0;

			if (kf_pattern_match("^(?:include|tools|Documentation)/", file->path, NULL))
				continue;
			while (row < G_N_ELEMENTS(trees) &&
			       !kf_pattern_match(trees[row].files, file->path, NULL))
				row++;
			if (row == G_N_ELEMENTS(trees) || !trees[row].tree)
				return NULL;
			tree = tree ?: trees[row].tree;
		}
	return tree;
}

void check_tree(inspection *in)
{
	const char *prefix = kf_submission_head(in->series)->prefix;
	const char *tree = find_tree(in->series);
	g_autofree char *next = kf_pattern_extract("(?i)\\b(net|bpf|nf|ipsec)-next\\b", prefix);
	bool all_fix = true;

	if (!*prefix || !tree || kf_subject_parse(prefix).is_backport)
		return;
	kf_each(const kf_part, part, in->series->parts)
		all_fix &= is_bug_fix(in, part) || strstr(part->subject, "selftest");
	if (!kf_pattern_match("(?i)\\b(?:net|next|bpf|nf|ipsec|iwl|mptcp)\\b", prefix, NULL))
		complain(in, "tree", NULL,
			 "The subject names no target tree, which this subsystem asks for. Write "
			 "[PATCH %s%s].",
			 tree, all_fix ? "" : "-next");
	else if (next && all_fix)
		complain(
			in, "tree", NULL,
			"The target tree is %s-next, but this is a fix. Unless only that tree has the "
			"bug, base it on %s and write [PATCH %s].",
			next, next, next);
}

static bool has_changelog(const char *text)
{
	g_autofree char *changelog = kf_text_changelog(text);

	return *changelog;
}

/* Below the "---", any words about a version will do, but not those in a path or a release. */
static bool explains_version(const kf_part *part)
{
	g_autofree char *words = kf_part_notes(part);

	return has_changelog(words) ||
	       kf_pattern_match("(?i)(?<![\\w/.-])(?:v\\d+|changes|changelog|previous version)\\b"
				"(?![./]\\w)",
				words, NULL);
}

void check_changelog(inspection *in)
{
	const kf_submission *series = in->series;
	const kf_part *first = series->parts->pdata[0];
	bool is_explained = series->cover && (has_changelog(series->cover->message) ||
					      explains_version(series->cover));

	if (series->version < 2)
		return;
	kf_each(const kf_part, part, series->parts) {
		bool is_above = has_changelog(part->message);

		/* The graphics tree keeps it in the commit. */
		if (is_above && !g_str_has_prefix(part->subject, "drm"))
			complain(
				in, "changelog", part,
				"The changelog would end up in the commit. Move it below the --- line.");
		is_explained |= is_above || explains_version(part);
	}
	if (is_explained)
		return;
	if (!series->cover && kf_subject_parse(first->prefix).parts > series->parts->len)
		json_array_append_new(in->notes,
				      json_string("The changelog was not checked: it may "
						  "be in another mail of the series."));
	else
		complain(
			in, "changelog", NULL,
			"This is v%u, but it has no changelog. Below the --- line, list what changed "
			"since v%u, and link to that version.",
			series->version, series->version - 1);
}

static void add_recipients(GString *all, const kf_part *part)
{
	g_autofree char *to = kf_header_text(part->headers, "To");
	g_autofree char *cc = kf_header_text(part->headers, "Cc");

	g_string_append_printf(all, "%s%s%s", to, *to || *cc ? ", " : "", cc);
}

static void add_if_missing(GString *missing, const char *recipients, const json_t *wanted)
{
	const char *text = json_string_value(wanted);

	if (text && !is_among(recipients, text))
		g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", text);
}

void check_recipients(inspection *in)
{
	g_autoptr(GString) recipients = g_string_new(NULL);
	g_autoptr(GString) missing = g_string_new(NULL);

	add_recipients(recipients, kf_submission_head(in->series));
	kf_each(const kf_part, part, in->series->parts)
		add_recipients(recipients, part);

	bool is_addressed = recipients->len;
	/* git send-email adds whoever a tag names. */
	kf_each(const kf_part, part, in->series->parts) {
		g_autofree char *tags =
			kf_pattern_replace("(?im)^(?!cc: |[a-z-]+-by: ).*", part->message, "");

		g_string_append_printf(recipients, "\n%s\n%s", part->author, tags);
	}
	kf_json_each(maintainer, json_object_get(in->args, "Maintainers"))
		add_if_missing(missing, recipients->str, maintainer);
	add_if_missing(missing, recipients->str,
		       json_array_get(json_object_get(in->args, "Lists"), 0));

	if (missing->len && is_addressed)
		complain(
			in, "maintainers", NULL,
			"The mail misses maintainers or the list of the files that it changes. Send it "
			"to %s too.",
			missing->str);
	else if (missing->len)
		json_array_append_new(
			in->notes,
			json_sprintf("It has no recipients yet. Send it to %s.", missing->str));
}

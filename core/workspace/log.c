/* Who made the change and why, in the layout of `git show`. */
#include <string.h>

#include "workspace/git.h"
#include "workspace/source.h"

#define TAB_WIDTH 8
#define MOST_COMMITS 1000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_mailmap, git_mailmap_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_note, git_note_free)

/* -1 for what has no width on a terminal. */
static int width_of(const char *text, const char *end)
{
	int width = 0;

	if (!g_utf8_validate_len(text, end - text, NULL))
		return -1;
	for (; text < end; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (g_unichar_iscntrl(c))
			return -1;
		width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}

/* Tabs become spaces, so that the indent does not spoil what they align. */
static void print_indented(GString *out, const char *line)
{
	g_string_append(out, "    ");
	for (const char *tab; (tab = strchr(line, '\t')); line = tab + 1) {
		int width = width_of(line, tab);

		if (width < 0)
			break;
		g_string_append_len(out, line, tab - line);
		g_string_append_printf(out, "%*s", TAB_WIDTH - width % TAB_WIDTH, "");
	}
	g_string_append_printf(out, "%s\n", line);
}

static void print_message(GString *out, const char *message)
{
	g_autofree char *trimmed = g_strchomp(g_strdup(message));
	g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
	GStrv line = lines;

	while (*line && !*g_strchomp(*line))
		line++;
	if (*line)
		g_string_append_c(out, '\n');
	for (; *line; line++)
		print_indented(out, g_strchomp(*line));
}

static void print_date(GString *out, const git_time *when)
{
	/* Not from strftime(), which follows the locale. */
	static const char days[] = "SunMonTueWedThuFriSat";
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	time_t local = (uint64_t)when->time + (uint64_t)when->offset * 60;
	struct tm date;

	if (!gmtime_r(&local, &date))
		gmtime_r(&(time_t){ 0 }, &date);
	g_string_append_printf(out, "Date:   %.3s %.3s %d %02d:%02d:%02d %ld %c%02d%02d\n",
			       days + date.tm_wday * 3, months + date.tm_mon * 3, date.tm_mday,
			       date.tm_hour, date.tm_min, date.tm_sec, date.tm_year + 1900L,
			       when->offset < 0 ? '-' : '+', ABS(when->offset) / 60,
			       ABS(when->offset) % 60);
}

static char *to_utf8(const git_commit *commit, const char *text)
{
	const char *encoding = git_commit_message_encoding(commit);
	char *converted =
		encoding ? g_convert(text, -1, "UTF-8", encoding, NULL, NULL, NULL) : NULL;

	return converted ? converted : g_strdup(text);
}

static void print_author(GString *out, const git_commit *commit, const git_mailmap *mailmap)
{
	const git_signature *author = git_commit_author(commit);
	g_autofree char *written = to_utf8(commit, author->name);
	const char *name, *address;

	git_mailmap_resolve(&name, &address, mailmap, written, author->email);
	g_string_append_printf(out, "Author: %s <%s>\n", name, address);
	print_date(out, &author->when);
}

static void print_parents(GString *out, kf_repo *repo, const git_commit *merge)
{
	g_string_append(out, "Merge:");
	for (unsigned i = 0; i < git_commit_parentcount(merge); i++) {
		char id[KF_ID_SIZE];

		git_oid_tostr(id, sizeof(id), git_commit_parent_id(merge, i));
		g_string_append_printf(out, " %.*s", kf_repo_abbreviate(id, repo), id);
	}
	g_string_append_c(out, '\n');
}

static void print_note(GString *out, const kf_repo *repo, const git_commit *commit)
{
	g_autoptr(git_note) note = NULL;

	if (git_note_read(&note, repo->git, NULL, git_commit_id(commit)) < 0)
		return;

	g_autofree char *text = g_strchomp(g_strdup(git_note_message(note)));
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	g_string_append(out, "\nNotes:\n");
	for (GStrv line = lines; *line; line++)
		g_string_append_printf(out, "    %s\n", *line);
}

static void separate(GString *out)
{
	if (out->len)
		g_string_append_c(out, '\n');
}

static bool print_commit(GString *out, kf_repo *repo, const char *id, const git_mailmap *mailmap,
			 GError **error)
{
	g_autoptr(git_commit) commit = kf_repo_commit(repo, id, error);

	if (!commit)
		return false;
	separate(out);
	g_string_append_printf(out, "commit %s\n", id);
	if (git_commit_parentcount(commit) > 1)
		print_parents(out, repo, commit);
	print_author(out, commit, mailmap);

	g_autofree char *message = to_utf8(commit, git_commit_message_raw(commit));
	print_message(out, message);
	print_note(out, repo, commit);
	return true;
}

static git_mailmap *read_mailmap(const kf_tree *tree)
{
	g_autoptr(GBytes) text = kf_tree_read(tree, ".mailmap", NULL);
	git_mailmap *mailmap = NULL;

	if (text && g_bytes_get_size(text))
		git_mailmap_from_buffer(&mailmap, g_bytes_get_data(text, NULL),
					g_bytes_get_size(text));
	return mailmap;
}

GStrv kf_source_list_commits(const kf_source *source, GError **error)
{
	g_auto(kf_git) git = { 0 };

	if (source->kind == KF_SOURCE_COMMIT)
		return g_strsplit(source->commit, "\n", -1);
	kf_git_init(&git, source->repo->path);

	g_autoptr(GBytes) ids = kf_git_run(&git, error, "rev-list", "--reverse", source->commit,
					   "--not", source->base_commit, "--", NULL);
	if (!ids)
		return NULL;

	g_autofree char *lines = g_strchomp(g_strdup(g_bytes_get_data(ids, NULL)));
	return g_strsplit(lines, "\n", -1);
}

static bool print_commits(GString *out, const kf_source *source, GError **error)
{
	g_autoptr(git_mailmap) mailmap = read_mailmap(source->start);
	g_auto(GStrv) ids = kf_source_list_commits(source, error);

	if (!ids)
		return false;

	size_t count = g_strv_length(ids);
	size_t first = count > MOST_COMMITS ? count - MOST_COMMITS : 0;

	if (first)
		g_string_append_printf(out, "The messages of %zu earlier commits are left out.\n",
				       first);
	for (size_t i = first; i < count; i++)
		if (!print_commit(out, source->repo, ids[i], mailmap, error))
			return false;
	return true;
}

static void print_patch(GString *out, const kf_series *series, size_t index)
{
	const kf_patch_info *info = kf_series_info(series, index);
	size_t count = kf_series_length(series);
	g_autofree char *message = g_strconcat(info->subject, "\n\n", info->message, NULL);

	/* A bare diff says nothing of itself. */
	if (!*info->author && !*info->date && !*info->subject && !*info->message)
		return;
	separate(out);
	g_string_append_printf(out, "patch %zu/%zu\n", index + 1, count);
	if (*info->author)
		g_string_append_printf(out, "Author: %s\n", info->author);
	if (*info->date)
		g_string_append_printf(out, "Date:   %s\n", info->date);
	print_message(out, message);
}

bool kf_source_print_log(const kf_source *source, GString *out, GError **error)
{
	if (source->kind == KF_SOURCE_COMMIT || source->kind == KF_SOURCE_RANGE)
		return print_commits(out, source, error);
	for (size_t i = 0; source->series && i < kf_series_length(source->series); i++)
		print_patch(out, source->series, i);
	return true;
}

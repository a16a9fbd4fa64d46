/* Which of a bug's crashes to take. The dashboard's JSON has no times and no images; its page has.
 */
#include "lib/crash/crash.h"
#include "syzbot.h"

#define FULL_ID 40

static const struct {
	const char *alias, *path, *branch;
} trees[] = {
	{ "upstream", "torvalds/linux", "master" },
	{ "linux-next", "next/linux-next", "--tags" },
	{ "net", "netdev/net", "main" },
	{ "net-next", "netdev/net-next", "main" },
	{ "bpf", "bpf/bpf", "master" },
	{ "bpf-next", "bpf/bpf-next", "master" },
};

static void set_text(json_t *crash, const char *member, const char *text)
{
	if (text)
		json_object_set_new(crash, member, json_of(text));
}

static void extract(json_t *crash, const char *member, const char *pattern, const char *text)
{
	g_autofree char *found = kf_pattern_extract(pattern, text);

	set_text(crash, member, found);
}

/* Each row of the page's table, by the id of its report. */
static GHashTable *read_rows(const char *page)
{
	GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	kf_groups row;

	for (; kf_pattern_match("(?s)<td class=\"time\">.*?(?:</tr>|\\z)", page, &row);
	     page = row.start[0] + row.length[0]) {
		g_autofree char *text = kf_pattern_group(&row, 0);
		char *id = kf_pattern_extract("CrashReport&(?:amp;)?x=(\\w+)\">report<", text);

		/* Tables of bisections and tests come first, and may link to the same report. */
		if (id)
			g_hash_table_insert(rows, id, g_steal_pointer(&text));
	}
	return rows;
}

static json_t *complete(const json_t *listed, GHashTable *rows)
{
	g_autofree char *id = kf_pattern_extract("x=(\\w+)$", text_of(listed, "crash-report-link"));
	const char *row = id ? g_hash_table_lookup(rows, id) : NULL;
	json_t *crash = json_deep_copy(listed);

	if (row) {
		extract(crash, "time", "^[^>]*>\\s*(\\d{4}/\\d\\d/\\d\\d \\d\\d:\\d\\d)", row);
		extract(crash, "kernel-image", "href=\"([^\"]{1,500})\">kernel image<", row);
		extract(crash, "disk-image", "href=\"([^\"]{1,500})\">disk image<", row);
	}
	return crash;
}

static int worth(const json_t *crash)
{
	return *text_of(crash, "c-reproducer") ? 2 : *text_of(crash, "syz-reproducer") ? 1 : 0;
}

static bool is_better(const json_t *crash, const json_t *other)
{
	if (worth(crash) != worth(other))
		return worth(crash) > worth(other);
	return strcmp(text_of(crash, "time"), text_of(other, "time")) > 0;
}

json_t *crash_choose(const json_t *crashes, const char *page)
{
	g_autoptr(GHashTable) rows = read_rows(page);
	json_t *best = NULL;

	kf_json_each(listed, crashes) {
		g_autoptr(json_t) crash = complete(listed, rows);

		if (*text_of(crash, "crash-report-link") && (!best || is_better(crash, best))) {
			json_decref(best);
			best = g_steal_pointer(&crash);
		}
	}
	return best;
}

json_t *crash_of_mail(const char *mail)
{
	g_autoptr(kf_crash_facts) facts = NULL;
	json_t *crash = json_object();

	kf_crash_free(kf_crash_read(mail, strlen(mail), &facts));
	set_text(crash, "dashboard", facts->dashboard_url);
	set_text(crash, "reported-by", facts->reported_by);
	set_text(crash, "c-reproducer", facts->repro_c_url);
	set_text(crash, "syz-reproducer", facts->repro_syz_url);
	set_text(crash, "kernel-config", facts->config_url);
	set_text(crash, "kernel-source-commit", facts->commit);
	set_text(crash, "kernel-source-git", facts->tree);
	extract(crash, "kernel-image", "kernel image:\\s+(https?://\\S{1,500})", mail);
	extract(crash, "disk-image", "disk image:\\s+(https?://\\S{1,500})", mail);
	return crash;
}

/* The user pastes the result into a shell, so the patterns let nothing else through. */
char *crash_fetch_arguments(const json_t *crash)
{
	static const char link[] =
		"^((?:https?|git)://[\\w.:/~-]{1,200}?)"
		"(?:/(?:\\+?log|commits?|\\+)/\\S*|/?(?: +(\\w[\\w./-]{0,100}))?)$";
	const char *tree = text_of(crash, "kernel-source-git");
	const char *commit = text_of(crash, "kernel-source-commit");
	bool is_full = strspn(commit, "0123456789abcdef") == FULL_ID && !commit[FULL_ID];
	kf_groups found;

	for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
		if (g_str_equal(tree, trees[i].alias))
			return g_strdup_printf(KF_CGIT "/%s.git %s", trees[i].path,
					       is_full ? commit : trees[i].branch);
	if (!kf_pattern_match(link, tree, &found))
		return g_strdup("");

	/* Only a whole id can be fetched. A short one comes with its branch. */
	g_autofree char *url = kf_pattern_group(&found, 1);
	g_autofree char *branch = kf_pattern_group(&found, 2);
	return g_strjoin(" ", url, is_full ? commit : branch, NULL);
}

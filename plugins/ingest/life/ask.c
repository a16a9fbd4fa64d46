/* Asking for facts. */
#include "ingest/life/life.h"

static void free_mail(void *data)
{
	mail *letter = data;

	kf_email_free(letter->email);
	g_free(letter);
}

static void free_answer(void *facts)
{
	if (facts)
		g_ptr_array_unref(facts);
}

static void free_posting(void *data)
{
	posting *post = data;

	g_ptr_array_unref(post->parts);
	g_free(post);
}

static void free_series(void *data)
{
	series *line = data;

	g_ptr_array_unref(line->postings);
	g_free(line);
}

life *life_new(kf_memory *memory, const char *id)
{
	life *bug = g_new(life, 1);
	g_autoptr(GString) aliases = g_string_new(NULL);

	kf_each_row(row, memory, "SELECT alias FROM aliases WHERE bug = ? ORDER BY alias", "s", id)
		g_string_append_printf(aliases, "%s ", kf_row_text(row, 0));
	*bug = (life){
		.memory = memory,
		.id = id,
		.aliases = g_strdup(aliases->str),
		.answers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_answer),
		.mails = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_mail),
		.strings = g_string_chunk_new(4096),
		.digest = digest_of(id, aliases->str, NULL),
		.records = g_ptr_array_new(),
		.cast = g_ptr_array_new(),
		.leads = g_ptr_array_new(),
		.postings = g_ptr_array_new_with_free_func(free_posting),
		.series = g_ptr_array_new_with_free_func(free_series),
		.claims = g_ptr_array_new_with_free_func(g_free),
	};
	return bug;
}

void life_free(life *bug)
{
	g_ptr_array_unref(bug->claims);
	g_ptr_array_unref(bug->series);
	g_ptr_array_unref(bug->postings);
	g_ptr_array_unref(bug->leads);
	g_ptr_array_unref(bug->cast);
	g_ptr_array_unref(bug->records);
	g_string_chunk_free(bug->strings);
	g_hash_table_unref(bug->mails);
	g_hash_table_unref(bug->answers);
	g_free(bug->aliases);
	g_free(bug);
}

const char *keep(life *bug, char *text)
{
	g_autofree char *given = text;

	return given ? g_string_chunk_insert(bug->strings, given) : "";
}

static GPtrArray *answer(life *bug, gint64 key, GPtrArray *facts)
{
	g_hash_table_insert(bug->answers, g_memdup2(&key, sizeof(key)), facts);
	return facts;
}

/* A better copy may replace a fact, and need not answer the question that found this one. */
static void depend_on(life *bug, gint64 own_key, gint64 digest)
{
	if (!g_hash_table_contains(bug->answers, &own_key))
		answer(bug, own_key, NULL);
	bug->digest += digest;
}

static char *copy(kf_row *row, int column)
{
	return g_strdup(kf_row_text(row, column));
}

static mail *mail_of(life *bug, kf_row *row)
{
	mail *letter = g_hash_table_lookup(bug->mails, kf_row_text(row, 0));

	if (letter)
		return letter;
	letter = g_new(mail, 1);
	*letter = (mail){ g_new(kf_email, 1), kf_row_int(row, 1), kf_row_int(row, 2), NULL, NULL };
	*letter->email = (kf_email){
		.id = copy(row, 0),
		.refs = copy(row, 4),
		.date = kf_row_int(row, 5),
		.sender = copy(row, 6),
		.name = copy(row, 7),
		.kind = kf_email_kind_named(kf_row_text(row, 8)),
		.title = copy(row, 9),
		.version = kf_row_int(row, 10),
		.part = kf_row_int(row, 11),
		.parts = kf_row_int(row, 12),
		.author = copy(row, 13),
		.bugs = copy(row, 14),
		.files = copy(row, 15),
		.cites = copy(row, 16),
		.trees = copy(row, 17),
		.upstream = copy(row, 18),
		.subject = copy(row, 19),
	};
	g_hash_table_insert(bug->mails, letter->email->id, letter);
	depend_on(bug, key_of(MAIL_WITH_ID, letter->email->id), kf_row_int(row, 3));
	return letter;
}

int compare_mails(const void *a, const void *b)
{
	const kf_email *first = (*(mail *const *)a)->email, *second = (*(mail *const *)b)->email;

	if (first->date != second->date)
		return first->date < second->date ? -1 : 1;
	return strcmp(first->id, second->id);
}

const GPtrArray *ask_mails(life *bug, gint64 key)
{
	GPtrArray *mails = g_hash_table_lookup(bug->answers, &key);

	if (mails)
		return mails;
	mails = answer(bug, key, g_ptr_array_new());
	kf_each_row(
		row, bug->memory,
		"SELECT id, number, rank, digest, refs, date, sender, name, kind, title, version,"
		"  part, parts, author, bugs, files, cites, trees, upstream, subject "
		"FROM clues JOIN messages USING (number) WHERE key = ? AND kind != 'removed'",
		"l", key)
		g_ptr_array_add(mails, mail_of(bug, row));
	g_ptr_array_sort(mails, compare_mails);
	return mails;
}

mail *ask_mail(life *bug, kf_span id)
{
	g_autofree char *text = kf_span_dup(id);
	mail *known = g_hash_table_lookup(bug->mails, text);

	if (known)
		return known;

	const GPtrArray *found = ask_mails(bug, key_of(MAIL_WITH_ID, text));
	return found->len ? found->pdata[0] : NULL;
}

const kf_email *read_whole(life *bug, mail *letter)
{
	kf_email *email = letter->email;

	if (email->body)
		return email;

	g_autoptr(kf_row) row =
		kf_memory_query(bug->memory, "SELECT body, diff FROM messages WHERE number = ?",
				"l", letter->number);
	bool found = kf_row_next(row);

	email->body = found ? copy(row, 0) : g_strdup("");
	email->diff = found ? copy(row, 1) : g_strdup("");
	return email;
}

const GPtrArray *ask_commits(life *bug, gint64 key)
{
	GPtrArray *commits = g_hash_table_lookup(bug->answers, &key);

	if (commits)
		return commits;
	commits = answer(bug, key, g_ptr_array_new_with_free_func((GDestroyNotify)kf_commit_free));
	kf_each_row(
		row, bug->memory,
		"SELECT id, digest, title, date, commit_date, upstream, tree, description, diff "
		"FROM clues JOIN commits USING (number) WHERE key = ? ORDER BY date, id",
		"l", key) {
		kf_commit *commit = g_new(kf_commit, 1);

		*commit = (kf_commit){
			.hash = copy(row, 0),
			.title = copy(row, 2),
			.date = kf_row_int(row, 3),
			.commit_date = kf_row_int(row, 4),
			.upstream = copy(row, 5),
			.tree = copy(row, 6),
			.description = copy(row, 7),
			.diff = copy(row, 8),
		};
		g_ptr_array_add(commits, commit);
		depend_on(bug, key_of(COMMIT_WITH_HASH, commit->hash), kf_row_int(row, 1));
	}
	return commits;
}

static void free_json(void *value)
{
	json_decref(value);
}

const GPtrArray *ask_records(life *bug, gint64 key)
{
	GPtrArray *records = answer(bug, key, g_ptr_array_new_with_free_func(free_json));

	kf_each_row(row, bug->memory,
		    "SELECT digest, content FROM clues JOIN records USING (number) WHERE key = ? "
		    "ORDER BY digest",
		    "l", key) {
		bug->digest += kf_row_int(row, 0);
		g_ptr_array_add(records, json_loads(kf_row_text(row, 1), 0, NULL));
	}
	return records;
}

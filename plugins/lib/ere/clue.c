/*
 * An expression is read from left to right, keeping the "run": all texts that its latest stretch
 * can match. Where those become too many or unknown, the run is cut and turns into a clue.
 */
#include "lib/ere/clue.h"

#include <string.h>

#define MOST_TEXTS 64
#define LONGEST_TEXT 64
#define LARGEST_SET 16
#define MOST_COPIES 8
/* What a new run keeps of a full one, so that no trigram is lost between them. */
#define OVERLAP 2

typedef struct {
	kf_clue *before; /* all that the earlier runs ask for */
	GPtrArray *run;
	bool was_cut; /* if not, the run is all that the expression matches */
} reading;

static void follow(reading *r, const kf_ere *ere);

kf_clue *kf_clue_new(kf_clue_kind kind)
{
	kf_clue *clue = g_new0(kf_clue, 1);

	clue->kind = kind;
	clue->parts = g_ptr_array_new_with_free_func((GDestroyNotify)kf_clue_free);
	return clue;
}

kf_clue *kf_clue_of_text(const char *text)
{
	kf_clue *clue = kf_clue_new(KF_CLUE_TEXT);

	clue->text = g_strdup(text);
	return clue;
}

void kf_clue_free(kf_clue *clue)
{
	g_ptr_array_unref(clue->parts);
	g_free(clue->text);
	g_free(clue);
}

static void add_text(GPtrArray *texts, const char *text)
{
	if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_ptr_array_add(texts, g_strdup(text));
}

static GPtrArray *texts_new(const char *first)
{
	GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

	if (first)
		add_text(texts, first);
	return texts;
}

static size_t longest(const GPtrArray *texts)
{
	size_t most = 0;

	for (unsigned i = 0; i < texts->len; i++)
		most = MAX(most, strlen(texts->pdata[i]));
	return most;
}

static reading read_ere(const kf_ere *ere)
{
	reading r = { .before = kf_clue_new(KF_CLUE_ALL), .run = texts_new("") };

	if (ere)
		follow(&r, ere);
	return r;
}

/* The next run starts with the last KEPT bytes of this one. */
static void cut(reading *r, size_t kept)
{
	g_autoptr(GPtrArray) run = g_steal_pointer(&r->run);
	g_autoptr(kf_clue) any = kf_clue_new(KF_CLUE_ANY);

	r->run = texts_new(NULL);
	r->was_cut = true;
	for (unsigned i = 0; i < run->len; i++) {
		const char *text = run->pdata[i];

		g_ptr_array_add(any->parts, kf_clue_of_text(text));
		add_text(r->run, text + strlen(text) - MIN(strlen(text), kept));
	}
	if (!g_ptr_array_find_with_equal_func(run, "", g_str_equal, NULL))
		g_ptr_array_add(r->before->parts, g_steal_pointer(&any));
}

static kf_clue *finish(reading *r)
{
	cut(r, 0);
	g_ptr_array_unref(r->run);
	return r->before;
}

static void extend(reading *r, const GPtrArray *texts)
{
	if (r->run->len * texts->len > MOST_TEXTS ||
	    longest(r->run) + longest(texts) > LONGEST_TEXT)
		cut(r, OVERLAP);
	if (r->run->len * texts->len > MOST_TEXTS)
		cut(r, 0);

	g_autoptr(GPtrArray) heads = g_steal_pointer(&r->run);
	r->run = texts_new(NULL);
	for (unsigned i = 0; i < heads->len * texts->len; i++) {
		const char *head = heads->pdata[i / texts->len];
		const char *tail = texts->pdata[i % texts->len];
		/* Two anchors in a row stand at the same place. */
		bool twice = *tail == '\n' && g_str_has_suffix(head, "\n");
		g_autofree char *joined = g_strconcat(head, tail + twice, NULL);

		add_text(r->run, joined);
	}
}

static void follow_text(reading *r, const char *text)
{
	g_autoptr(GPtrArray) texts = texts_new(text);

	extend(r, texts);
}

static void follow_character(reading *r, gunichar character)
{
	char bytes[8] = "";

	g_unichar_to_utf8(character, bytes);
	if (character == KF_PCRE_MASKED_LETTER)
		cut(r, 0);
	else
		follow_text(r, bytes);
}

static void follow_set(reading *r, const kf_ere_set *set)
{
	g_autoptr(GPtrArray) members = texts_new(NULL);

	for (int c = 1; c < 128 && members->len <= LARGEST_SET; c++)
		if (set->ascii[c] && c != '\n')
			add_text(members, (char[]){ c, '\0' });
	if (set->negated || set->others->len || set->ascii[0] || !members->len ||
	    members->len > LARGEST_SET)
		cut(r, 0);
	else
		extend(r, members);
}

/* A branch that is NULL matches the empty text. */
static void follow_choice(reading *r, void *const *branches, unsigned count)
{
	g_autoptr(kf_clue) any = kf_clue_new(KF_CLUE_ANY);
	g_autoptr(GPtrArray) texts = texts_new(NULL);
	bool known = true;

	for (unsigned i = 0; i < count; i++) {
		reading branch = read_ere(branches[i]);

		known &= !branch.was_cut && texts->len + branch.run->len <= MOST_TEXTS;
		for (unsigned j = 0; known && j < branch.run->len; j++)
			add_text(texts, branch.run->pdata[j]);
		g_ptr_array_add(any->parts, finish(&branch));
	}
	if (known) {
		extend(r, texts);
	} else {
		cut(r, 0);
		g_ptr_array_add(r->before->parts, g_steal_pointer(&any));
	}
}

/* In ab+c, the a comes before the first b and the c after the last. */
static void follow_copies(reading *r, const kf_ere *repeat)
{
	reading child = read_ere(repeat->children->pdata[0]);
	int copies = MIN(repeat->min, MOST_COPIES);

	if (child.was_cut) {
		cut(r, 0);
		g_ptr_array_add(r->before->parts, finish(&child));
		return;
	}
	for (int i = 0; i < copies; i++)
		extend(r, child.run);
	if (copies != repeat->max) {
		cut(r, 0);
		extend(r, child.run);
	}
	kf_clue_free(finish(&child));
}

static void follow(reading *r, const kf_ere *ere)
{
	void *const *children = ere->children->pdata;

	if (ere->kind == KF_ERE_CHARACTER)
		follow_character(r, ere->value);
	else if (ere->kind == KF_ERE_SET)
		follow_set(r, ere->set);
	else if (ere->kind == KF_ERE_ANCHOR)
		follow_text(r, ere->value == '^' || ere->value == '$' ? "\n" : "");
	else if (ere->kind == KF_ERE_CHOICE && ere->children->len > 1)
		follow_choice(r, children, ere->children->len);
	else if (ere->kind == KF_ERE_REPEAT && ere->min)
		follow_copies(r, ere);
	else if (ere->kind == KF_ERE_REPEAT && ere->max == 1)
		follow_choice(r, (void *[]){ children[0], NULL }, 2);
	else if (ere->kind == KF_ERE_REPEAT || ere->kind == KF_ERE_BACK_REFERENCE)
		cut(r, 0);
	else
		for (unsigned i = 0; i < ere->children->len; i++)
			follow(r, children[i]);
}

kf_clue *kf_clue_of(const GPtrArray *alternatives)
{
	reading r = read_ere(NULL);

	follow_choice(&r, alternatives->pdata, alternatives->len);
	return finish(&r);
}

/* Long texts are rare, and few are found faster than many. */
static double worth(const GPtrArray *texts)
{
	size_t shortest = LONGEST_TEXT;

	for (unsigned i = 0; i < texts->len; i++)
		shortest = MIN(shortest, strlen(texts->pdata[i]));
	return (double)shortest / g_bit_storage(texts->len);
}

static GPtrArray *best_of_any(const kf_clue *clue)
{
	g_autoptr(GPtrArray) all = texts_new(NULL);

	for (unsigned i = 0; i < clue->parts->len; i++) {
		g_autoptr(GPtrArray) texts = kf_clue_best_texts(clue->parts->pdata[i]);

		if (!texts || all->len + texts->len > MOST_TEXTS)
			return NULL;
		for (unsigned j = 0; j < texts->len; j++)
			add_text(all, texts->pdata[j]);
	}
	return g_steal_pointer(&all);
}

static GPtrArray *best_of_all(const kf_clue *clue)
{
	GPtrArray *best = NULL;

	for (unsigned i = 0; i < clue->parts->len; i++) {
		g_autoptr(GPtrArray) texts = kf_clue_best_texts(clue->parts->pdata[i]);

		if (texts && (!best || worth(texts) > worth(best))) {
			g_clear_pointer(&best, g_ptr_array_unref);
			best = g_steal_pointer(&texts);
		}
	}
	return best;
}

GPtrArray *kf_clue_best_texts(const kf_clue *clue)
{
	if (clue->kind != KF_CLUE_TEXT)
		return clue->kind == KF_CLUE_ANY ? best_of_any(clue) : best_of_all(clue);

	const char *start = clue->text + (*clue->text == '\n');
	g_autofree char *inside = g_strndup(start, strcspn(start, "\n"));
	return *inside ? texts_new(inside) : NULL;
}

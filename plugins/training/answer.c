/* The four fields of advice, put together from the accepted fix, the reviews and the changelog. */
#include <string.h>

#include "lib/crash/pattern.h"
#include "lib/taxonomy/sentences.h"
#include "training.h"

#define SHORTEST_SENTENCE 25
#define LONGEST_SENTENCE 280
#define SENTENCES 3
#define FILES_NAMED 3

/* Code, addresses, credit for the report, and the lead-in to something that was left out. */
static const char not_advice[] = "(?i)[;{}@]|[=!]=| = |&&|\\|\\||https?:|\\bsyz|^(?:Fixes|Cc):|:$|"
				 "\\[\\d\\]|\\b[0-9a-f]{12}|\\bthank|\\bv\\d\\b";
static const char remedy[] =
	"(?i)^(?:(?:so|thus|therefore|instead),? )?(?:let's |just )?(?:to )?"
	"(?:fix|solve|address|resolve|avoid|prevent|add|move|use|check|make|"
	"remove|drop|reject|return|initiali[sz]e|ensure)\\b|^this (?:patch|commit)";

/* A whole sentence that asks for something or objects, where others agree or explain. */
static const char objection[] =
	"(?i)\\?$|\\b(?:should|please|need|must|instead|rather|better|prefer|suggest|"
	"otherwise|but|not|wrong|miss)(?:s|es|ed|ing)?\\b.*[.!]$|n't\\b.*[.!]$";

/* These find fault with a patch. The other categories say what any fix must respect. */
static const char *const fault_categories[] = {
	"correctness",      "incomplete_fix", "scope", "commit_message",
	"style_convention", "documentation",  NULL
};

G_GNUC_PRINTF(2, 3) static void say(GString *field, const char *format, ...)
{
	va_list values;

	g_string_append(field, field->len ? " " : "");
	va_start(values, format);
	g_string_append_vprintf(field, format, values);
	va_end(values);
	if (field->len && !strchr(".?!\"", field->str[field->len - 1]))
		g_string_append_c(field, '.');
}

static bool is_advice(const char *sentence)
{
	size_t length = strlen(sentence);

	return length >= SHORTEST_SENTENCE && length <= LONGEST_SENTENCE &&
	       !kf_pattern_match(not_advice, sentence, NULL);
}

/* Names the files of FIX that OTHER, if given, does not change. */
static char *list_files(const kf_fix *fix, const kf_fix *other)
{
	GString *list = g_string_new(NULL);

	for (unsigned i = 0, named = 0; i < fix->files->len && named < FILES_NAMED; i++) {
		const kf_fix_file *file = fix->files->pdata[i];

		if (other && kf_fix_find(other, file->path))
			continue;
		g_string_append_printf(list, "%s%s", named++ ? ", " : "", file->path);
		if (file->functions->len)
			g_string_append_printf(list, " (%s)", (char *)file->functions->pdata[0]);
	}
	return g_string_free(list, FALSE);
}

static void say_where(GString *cause, const history *story)
{
	kf_locality site = kf_fix_site_locality(story->final.change, story->crash);
	kf_locality stack = kf_fix_stack_locality(story->final.change, story->crash);
	g_autofree char *files = list_files(story->final.change, NULL);

	say(cause, "The fix belongs in %s%s.", files,
	    site == KF_LOCALITY_UNKNOWN ? ""
	    : site == KF_SAME_FUNCTION  ? ", where the crash shows"
	    : stack == KF_SAME_FUNCTION ? ", on the stack but not where the crash shows"
					: ", in no function of the stack");
}

/* A kernel commit message tells the cause first, and then the cure. */
static void say_description(GString *cause, GString *strategy, const char *description)
{
	g_auto(GStrv) sentences = kf_own_sentences(description);
	unsigned causes = 0, cures = 0;
	bool curing = false;

	for (char **sentence = sentences; *sentence; sentence++) {
		bool opens_cure = kf_pattern_match(remedy, *sentence, NULL);

		curing = opens_cure || (curing && causes);
		if (is_advice(*sentence) && (curing ? cures++ : causes++) < SENTENCES)
			say(curing ? strategy : cause, "%s", *sentence);
	}
}

static void say_advice(GString *field, const kf_rules *rules, kf_classes set)
{
	for (unsigned i = 0; i < kf_rules_count(rules); i++)
		if (set & KF_CLASS_BIT(i) && *kf_rules_class(rules, i)->advice)
			say(field, "%s", kf_rules_class(rules, i)->advice);
}

/* The longest sentence in a category that is still unused, or NULL. */
static const char *best_point(const kf_review *review, unsigned category, GHashTable *used)
{
	char *best = NULL;

	for (unsigned i = 0; i < review->points->len; i++) {
		const kf_point *point = review->points->pdata[i];

		if (point->categories & KF_CLASS_BIT(category) && is_advice(point->text) &&
		    kf_pattern_match(objection, point->text, NULL) &&
		    !g_hash_table_contains(used, point->text) &&
		    (!best || strlen(point->text) > strlen(best)))
			best = point->text;
	}
	if (best)
		g_hash_table_add(used, best);
	return best;
}

static void say_review(GString *constraints, GString *pitfalls, const kf_rules *categories,
		       const kf_review *review)
{
	g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < kf_rules_count(categories); i++) {
		const char *name = kf_rules_class(categories, i)->name;
		GString *field = g_strv_contains(fault_categories, name) ? pitfalls : constraints;
		const char *point = best_point(review, i, used);

		/* The process requests say this more exactly. */
		if (!review->requests || !g_str_equal(name, "commit_message"))
			say_advice(field, categories, review->categories & KF_CLASS_BIT(i));
		if (point)
			say(field, "Review will say: \"%s\"", point);
	}
}

static void say_changes(GString *pitfalls, const history *story)
{
	g_auto(GStrv) notes = kf_own_sentences(story->changelog);
	g_autofree char *needless = list_files(story->candidate.change, story->final.change);
	g_autofree char *missing = list_files(story->final.change, story->candidate.change);
	unsigned said = 0;

	if (*needless)
		say(pitfalls, "The candidate changes %s, which the fix need not touch.", needless);
	if (*missing)
		say(pitfalls, "The candidate leaves out %s.", missing);
	for (char **note = notes; *note; note++)
		if (is_advice(*note) && said++ < SENTENCES)
			say(pitfalls, "Still to do: %s", *note);
}

static json_t *finish(GString *field, const char *fallback)
{
	json_t *text = field->len ? kflow_text(field->str, field->len) : json_string(fallback);

	g_string_free(field, TRUE);
	return text;
}

json_t *answer_for(const kf_taxonomy *taxonomy, const history *story, kf_classes *requests)
{
	g_autoptr(kf_review) review = kf_taxonomy_review(taxonomy, story->reviews);
	g_autofree char *goal =
		kf_pattern_replace("^(?:\\[.*?\\] *|[\\w/.,-]+: +)+", story->final.subject, "");
	GString *cause = g_string_new(NULL), *constraints = g_string_new(NULL);
	GString *strategy = g_string_new(NULL), *pitfalls = g_string_new(NULL);

	*requests = review->requests | requests_met(taxonomy, story);
	say_where(cause, story);
	say(strategy, "Aim: %s", goal);
	say_description(cause, strategy, story->final.description);
	say_advice(strategy, taxonomy->fix_patterns,
		   kf_taxonomy_fix_patterns(taxonomy, story->final.change, story->final.subject));
	say_review(constraints, pitfalls, taxonomy->categories, review);
	say_changes(pitfalls, story);
	say_advice(pitfalls, taxonomy->requests, *requests);
	return json_pack("{s:o, s:o, s:o, s:o}", "RootCause", finish(cause, ""), "Constraints",
			 finish(constraints, "None beyond the usual."), "Strategy",
			 finish(strategy, ""), "Pitfalls", finish(pitfalls, "None known."));
}

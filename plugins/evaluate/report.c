/* Sums up all cases for each contender: a role's model at one level of guidance. */
#include "evaluate.h"
#include "measures.h"

#define FIGURES_FORMAT 1

static bool is_same_contender(const json_t *a, const json_t *b)
{
	return member_is(a, "Role", text_of(b, "Role")) &&
	       member_is(a, "Guidance", text_of(b, "Guidance"));
}

static const json_t *first_score(const json_t *result)
{
	return json_array_get(json_object_get(result, "Scores"), 0);
}

/* A role is shown with the models that answered for it, fallbacks and the advisor included. */
static char *label_of(const json_t *results, const json_t *contender)
{
	g_autoptr(json_t) seen = json_array();
	g_autoptr(GString) label = g_string_new(text_of(contender, "Role"));

	kf_json_each(result, results)
		kf_json_each(score, json_object_get(result, "Scores"))
			kf_json_each(model,
				     json_object_get(json_object_get(score, "Usage"), "Models"))
				if (is_same_contender(score, contender) && json_is_string(model) &&
				    !lists(seen, json_string_value(model))) {
					g_string_append_printf(label, "%s%s",
							       json_array_size(seen) ? ", " : ": ",
							       json_string_value(model));
					json_array_append(seen, model);
				}
	return g_strdup(label->str);
}

static void add_row(table *rows, const measure *how, const json_t *results, const json_t *contender)
{
	g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(ratio));
	double scale = how->kind == PERCENT ? 100 : 1;
	ratio one;

	kf_json_each(result, results)
		kf_json_each(score, json_object_get(result, "Scores"))
			if (is_same_contender(score, contender) && how->count(result, score, &one))
				g_array_append_val(ratios, one);
	if (!ratios->len)
		return;

	g_autofree char *label = label_of(results, contender);
	estimate found = how->estimate(ratios);

	table_add(rows, label, text_of(contender, "Guidance"), ratios->len, scale * found.value,
		  scale * found.low, scale * found.high);
}

/* A score of each. A resumed run may have gained a model. */
static json_t *list_contenders(const json_t *results)
{
	json_t *by_name = json_object();

	kf_json_each(result, results)
		kf_json_each(score, json_object_get(result, "Scores")) {
			g_autofree char *name = g_strjoin(" ", text_of(score, "Role"),
							  text_of(score, "Guidance"), NULL);

			json_object_set(by_name, name, score);
		}
	return by_name;
}

static bool was_judged(const json_t *results)
{
	kf_json_each(result, results)
		if (json_array_size(json_object_get(result, "Ranking")) > 1)
			return true;
	return false;
}

static section *sum_up(const json_t *results)
{
	g_autoptr(json_t) contenders = list_contenders(results);
	const char *name;
	json_t *contender;
	section *out = section_new("Measures", "Measures",
				   "Low and High bound the 95% confidence interval.");

	for (const measure *how = measures; how->name; how++) {
		table *rows =
			section_table(out, how->name, how->caption,
				      COLUMNS(COLUMN("Model", TEXT), COLUMN("Guidance", TEXT),
					      COLUMN("Bugs", COUNT), CHARTED("Value", how->kind),
					      COLUMN("Low", how->kind), COLUMN("High", how->kind)));

		if (g_str_equal(how->name, "Rank") && !was_judged(results))
			continue;
		json_object_foreach(contenders, name, contender)
			add_row(rows, how, results, contender);
	}
	return out;
}

static section *list_trials(const json_t *results)
{
	section *out = section_new("Trials", "Trials", "`kflow show` has each in full.");
	table *rows = section_table(out, "All", "Each bug and contender",
				    COLUMNS(COLUMN("Bug", TEXT), COLUMN("Role", TEXT),
					    COLUMN("Guidance", TEXT), COLUMN("Verdict", TEXT),
					    COLUMN("Error", TEXT)));

	kf_json_each(result, results)
		kf_json_each(score, json_object_get(result, "Scores"))
			table_add(rows, text_of(result, "Id"), text_of(score, "Role"),
				  text_of(score, "Guidance"), text_of(score, "Verdict"),
				  text_of(score, "Error"));
	return out;
}

static void note_first(GString *scope, const json_t *results, const char *member, const char *what)
{
	kf_json_each(result, results)
		if (*text_of(result, member)) {
			g_string_append_printf(scope, " %s: %s.", what, text_of(result, member));
			return;
		}
}

static size_t count_trials(const json_t *results, bool failed)
{
	size_t count = 0;

	kf_json_each(result, results)
		kf_json_each(score, json_object_get(result, "Scores"))
			count += failed != member_is(score, "Error", "");
	return count;
}

static char *describe_scope(const json_t *args, const json_t *tried)
{
	size_t left_out =
		json_array_size(json_object_get(args, "Results")) - json_array_size(tried);
	GString *scope = g_string_new(NULL);

	g_string_printf(
		scope,
		"%s on %zu bugs. The memory has %lld from before %s. Reviews and advice get "
		"their categories from keywords.",
		text_of(args, "Flow"), json_array_size(tried), kflow_int(args, "Earlier", 0),
		text_of(args, "Since"));
	if (count_trials(tried, true))
		g_string_append_printf(scope, " Trials that failed, and count as misses: %zu.",
				       count_trials(tried, true));
	if (left_out)
		g_string_append_printf(scope, " Left out for lack of their commit: %zu.", left_out);
	note_first(scope, tried, "NoLookup", "A bug was not found on the dashboard");
	note_first(scope, tried, "NoSimilarity", "Similarity is missing");
	note_first(scope, tried, "NoRanking", "A ranking is missing");
	return g_string_free(scope, FALSE);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const json_t *results = json_object_get(args, "Results");
	g_autoptr(json_t) tried = json_array();

	kf_json_each(result, results)
		if (!member_is(first_score(result), "Verdict", "no-commit"))
			json_array_append(tried, result);
	if (!count_trials(tried, false))
		return kflow_bad_input(call, "every trial failed; the first: %s",
				       text_of(first_score(json_array_get(results, 0)), "Error"));

	g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);

	g_ptr_array_add(sections, sum_up(tried));
	g_ptr_array_add(sections, list_trials(results));

	g_autofree char *scope = describe_scope(args, tried);
	g_autofree char *text = sections_to_text(sections, scope);
	g_autofree char *html = sections_to_html(sections, "Evaluation", scope);
	json_t *figures = sections_to_json(sections);

	json_object_set_new(figures, "Format", json_integer(FIGURES_FORMAT));
	return json_pack("{s:o, s:o, s:o}", "Figures", figures, "Tables", json_of(text), "Html",
			 json_of(html));
}

const kflow_tool report_tool = {
	KFLOW_TOOL_INIT,
	.name = "evaluate-report",
	.description = "Sum up an evaluation, with confidence intervals.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Flow", KFLOW_STRING, "repair or review"),
		KFLOW_FIELD("Since", KFLOW_STRING, "The day of the split"),
		KFLOW_FIELD("Earlier", KFLOW_INT | KFLOW_OPTIONAL, "From evaluate-plan"),
		KFLOW_FIELD("Results", OBJECTS,
			    "For each bug: Id, Flow, HasRepro, Scores and Ranking")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Figures", KFLOW_OBJECT, "Every figure, by measure"),
				KFLOW_FIELD("Tables", KFLOW_STRING, "The same for a terminal"),
				KFLOW_FIELD("Html", KFLOW_STRING, "The same as a page")),
	.run = run,
};

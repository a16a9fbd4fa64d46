/* Chooses the points of a review: facts first, then the models' opinions, then precedent. */
#include "opinions.h"

#define MOST_POINTS 6
#define FEWEST_POINTS 4
#define MOST_CATEGORIES 5

static json_t *find_category(const json_t *points, const char *category)
{
	kf_json_each(point, points)
		if (g_str_equal(text_of(point, "Category"), category))
			return point;
	return NULL;
}

static void absorb(json_t *point, const json_t *other, bool is_series)
{
	const char *source = text_of(point, "Source"),
		   *check = strchr(text_of(other, "Source"), ' ');
	json_int_t part = kflow_int(other, "Patch", 0);
	g_autofree char *label = is_series && part ? g_strdup_printf("Patch %lld: ", part) : NULL;

	json_object_set_new(point, "Text",
			    json_sprintf("%s%s%s%s", text_of(point, "Text"),
					 *text_of(point, "Text") ? "\n" : "", label ?: "",
					 text_of(other, "Text")));
	if (check && !strstr(source, check))
		json_object_set_new(point, "Source", json_sprintf("%s,%s", source, check));
	if (part != kflow_int(point, "Patch", 0))
		json_object_set_new(point, "Patch", json_integer(0));
}

/* No fault is left out to make room: those of one category become one point. */
static json_t *fold(const json_t *findings, bool is_series)
{
	json_t *points = json_array();

	kf_json_each(finding, findings) {
		json_t *point = find_category(points, text_of(finding, "Category"));

		if (!point) {
			point = json_copy(finding);
			json_object_set_new(point, "Text", json_string(""));
			json_array_append_new(points, point);
		}
		absorb(point, finding, is_series);
	}
	return points;
}

static size_t count_categories(const json_t *points)
{
	size_t count = 0;

	kf_json_each(point, points)
		count += find_category(points, text_of(point, "Category")) == point;
	return count;
}

/* What reviewers said of like patches is the weakest source, so it only fills up. */
static void add_precedents(json_t *points, const json_t *precedents, size_t limit)
{
	kf_json_each(past, precedents)
		if (json_array_size(points) < limit && count_categories(points) < MOST_CATEGORIES &&
		    !find_category(points, text_of(past, "Category")))
			json_array_append_new(points, point_new(text_of(past, "Category"),
								text_of(past, "Text"), (place){ 0 },
								text_of(past, "Source")));
}

static void print_point(GString *out, const json_t *point, bool is_series, unsigned models)
{
	g_autofree char *text = kf_pattern_replace("\\n", text_of(point, "Text"), "\n   ");

	g_string_append(out, text_of(point, "Category"));
	if (is_series && kflow_int(point, "Patch", 0))
		g_string_append_printf(out, ", patch %lld", kflow_int(point, "Patch", 0));
	if (*text_of(point, "File"))
		g_string_append_printf(out, ", %s", text_of(point, "File"));
	if (kflow_int(point, "Line", 0))
		g_string_append_printf(out, ":%lld", kflow_int(point, "Line", 0));
	g_string_append_printf(out, "\n   %s\n   (%s", text, text_of(point, "Source"));
	if (models > 1 && kflow_int(point, "Agreement", 0))
		g_string_append_printf(out, "; %lld of %u models", kflow_int(point, "Agreement", 0),
				       models);
	g_string_append(out, ")\n\n");
}

static json_t *print(const json_t *points, const json_t *notes, bool is_series, unsigned models)
{
	g_autoptr(GString) out = g_string_new(json_array_size(points) ? "" : "No points.\n");

	for (size_t i = 0; i < json_array_size(points); i++) {
		g_string_append_printf(out, "%zu. ", i + 1);
		print_point(out, json_array_get(points, i), is_series, models);
	}
	kf_json_each(note, notes)
		g_string_append_printf(out, "Note: %s\n", json_string_value(note));

	/* A patch's subject or tag must not steer the terminal. */
	g_autofree char *plain = kf_pattern_replace(
		"[\\x01-\\x08\\x0b-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]", out->str, "?");
	return json_of(plain);
}

/* Returns how many have answered. Each that has failed gets a note. */
static unsigned count_models(const json_t *reviews, json_t *notes, const char **failure)
{
	unsigned count = 0;

	kf_json_each(review, reviews) {
		count += *text_of(review, "Model") != '\0';
		if (*text_of(review, "Error")) {
			*failure = text_of(review, "Error");
			json_array_append_new(notes, json_sprintf("A model failed: %s", *failure));
		}
	}
	return count;
}

static json_t *gather_notes(const json_t *lists)
{
	json_t *notes = json_array();

	kf_json_each(list, lists)
		kf_json_each(note, list)
			if (json_string_length(note))
				json_array_append(notes, note);
	return notes;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const json_t *findings = json_object_get(args, "Findings");
	const json_t *reviews = json_object_get(args, "Reviews");
	g_autoptr(kf_submission) series = kf_submission_read(call, args);
	g_autoptr(json_t) notes = gather_notes(json_object_get(args, "NoteLists"));
	const char *failure = NULL;
	unsigned models = count_models(reviews, notes, &failure);

	if (!series)
		return NULL;
	if (failure && !models)
		return kflow_fail(call, "no model has answered: %s", failure);

	bool is_series = series->parts->len > 1;
	json_t *dropped = json_array();
	g_autoptr(json_t) opinions = merge_opinions(call, series, reviews, dropped);
	json_t *points = json_array_size(findings) + json_array_size(opinions) > MOST_POINTS
				 ? fold(findings, is_series)
				 : json_deep_copy(findings) ?: json_array();

	kf_json_each(point, opinions) {
		bool has_room = json_array_size(points) < MOST_POINTS;

		if (!has_room)
			json_object_set_new(point, "Reason",
					    json_string("six points come before it"));
		json_array_append(has_room ? points : dropped, point);
	}
	add_precedents(points, json_object_get(args, "Precedents"),
		       models ? FEWEST_POINTS : MOST_POINTS);
	return json_pack("{s:o, s:o, s:I, s:O, s:o}", "Points", points, "Dropped", dropped,
			 "Models", (json_int_t)models, "Notes", notes, "Review",
			 print(points, notes, is_series, models));
}

const kflow_tool merge_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-merge",
	.description =
		"Check the models' points against the tree, merge them, and choose six at most.",
	.arguments = KFLOW_FIELDS(
		KF_SUBMISSION_FIELDS,
		KFLOW_FIELD("Findings", OBJECTS | KFLOW_OPTIONAL, "From review-checks",
			    .fields = point_fields),
		KFLOW_FIELD(
			"Reviews", OBJECTS | KFLOW_OPTIONAL, "One for each model",
			.fields = KFLOW_FIELDS(
				KFLOW_FIELD("Model", KFLOW_STRING | KFLOW_OPTIONAL,
					    "Its name; empty if none answered"),
				KFLOW_FIELD(
					"Points", OBJECTS | KFLOW_OPTIONAL,
					"Category, Text, Instead, and perhaps File, Line and Patch"),
				KFLOW_FIELD("Error", KFLOW_STRING | KFLOW_OPTIONAL,
					    "Why it failed"))),
		KFLOW_FIELD("Precedents", OBJECTS | KFLOW_OPTIONAL, "From review-categories"),
		KFLOW_FIELD("NoteLists", KFLOW_ANY | KFLOW_LIST | KFLOW_OPTIONAL,
			    "Lists of what limited the review")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Points", OBJECTS, "The review", .fields = point_fields),
		KFLOW_FIELD("Dropped", OBJECTS, "The models' other points, each with its Reason"),
		KFLOW_FIELD("Models", KFLOW_INT, "How many answered"),
		KFLOW_FIELD("Notes", STRINGS, "What limited the review"),
		KFLOW_FIELD("Review", KFLOW_STRING, "The points and notes, to be read")),
	.run = run,
};

#include "review.h"

const kflow_field point_fields[] = {
	KFLOW_FIELD("Category", KFLOW_STRING, "One of the revision categories"),
	KFLOW_FIELD("Text", KFLOW_STRING, "What is wrong, and what to do instead"),
	KFLOW_FIELD("File", KFLOW_STRING, "Empty if it is about no file"),
	KFLOW_FIELD("Line", KFLOW_INT, "With the whole series applied; 0 if it is about no line"),
	KFLOW_FIELD("Source", KFLOW_STRING, "The check, the past review or the models"),
	KFLOW_FIELD("Patch", KFLOW_INT, "Which of the series, from 1; 0 if it is about all"),
	KFLOW_FIELD("Agreement", KFLOW_INT, "How many models raised it"),
	{ .name = NULL },
};

json_t *point_new(const char *category, const char *text, place at, const char *source)
{
	return json_pack("{s:o, s:o, s:o, s:I, s:o, s:I, s:i}", "Category", json_of(category),
			 "Text", json_of(text), "File", json_of(at.file ?: ""), "Line",
			 (json_int_t)at.line, "Source", json_of(source), "Patch",
			 (json_int_t)at.part, "Agreement", 0);
}

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX, &read_tool, &checks_tool, &listing_tool,
	     &merge_tool);

#include "lib/fields.h"
#include "recall.h"

static const kflow_field similar_fields[] = {
	KFLOW_FIELD("Id", KFLOW_STRING, "The bug's id, for show-bug"),
	KFLOW_FIELD("Title", KFLOW_STRING, "Its title"),
	KFLOW_FIELD("BugType", KFLOW_STRING, "Its type"),
	KFLOW_FIELD("Score", KFLOW_NUMBER, "How alike it is; near 1 for the same report"),
	KFLOW_FIELD("FixTitle", KFLOW_STRING, "The subject of its fix"),
	KFLOW_FIELD("FixStatus", KFLOW_STRING, "merged, applied, or only posted"),
	KFLOW_FIELD("FixHash", KFLOW_STRING, "The commit, if it is known"),
	KFLOW_FIELD("Files", STRINGS, "What the fix changes"),
	KFLOW_FIELD("Patterns", STRINGS, "The fix patterns that it follows"),
	KFLOW_FIELD("Locality", KFLOW_STRING, "How near the fix is to the crash"),
	KFLOW_FIELD("Versions", KFLOW_INT, "How many were posted, as far as mail shows"),
	KFLOW_FIELD("Reasons", STRINGS, "The categories of what reviewers raised"),
	KFLOW_FIELD("Diff", KFLOW_STRING, "The first 2,000 bytes of the fix"),
	{ .name = NULL },
};

#define GROUP_FIELDS                                                                           \
	KFLOW_FIELD("Advice", KFLOW_STRING, "What to do, in one sentence"),                    \
		KFLOW_FIELD("Count", KFLOW_INT, "Its fixes among like bugs and of this type"), \
		KFLOW_FIELD("Share", KFLOW_NUMBER, "Their weighted share of all those"),       \
		KFLOW_FIELD("Bugs", STRINGS, "The ids of the likest of them")

static const kflow_field strategy_fields[] = {
	KFLOW_FIELD("Pattern", KFLOW_STRING, "Such as add-lock"),
	GROUP_FIELDS,
	KFLOW_FIELD("MedianLines", KFLOW_INT, "The usual size of those fixes"),
	KFLOW_FIELD("Pitfalls", STRINGS, "What reviewers most often raised against them"),
	{ .name = NULL },
};

static const kflow_field quote_fields[] = {
	KFLOW_FIELD("Bug", KFLOW_STRING, "The bug whose fix was under review"),
	KFLOW_FIELD("Text", KFLOW_STRING, "A reviewer's sentence"),
	{ .name = NULL },
};

static const kflow_field lesson_fields[] = {
	KFLOW_FIELD("Category", KFLOW_STRING, "Such as race_condition, or tags"),
	GROUP_FIELDS,
	KFLOW_FIELD("Quotes", OBJECTS, "From the likest bugs", .fields = quote_fields),
	{ .name = NULL },
};

static const kflow_field suspect_fields[] = {
	KFLOW_FIELD("File", KFLOW_STRING, "Each is listed once"),
	KFLOW_FIELD("Function", KFLOW_STRING, "Where in it to start; empty if nothing says"),
	KFLOW_FIELD("Chance", KFLOW_NUMBER, "Its share of the likelihood, from 0 to 1"),
	KFLOW_FIELD("Why", KFLOW_STRING, "How it comes to be listed"),
	KFLOW_FIELD("Bugs", STRINGS, "The ids of the likest bugs that were fixed in it"),
	KFLOW_FIELD("Features", KFLOW_OBJECT | KFLOW_OPTIONAL,
		    "With Explain: what it was ranked by"),
	{ .name = NULL },
};

static const kflow_field arguments[] = {
	KFLOW_FIELD("CrashReport", KFLOW_STRING, "A report, a log or syzbot's mail"),
	KFLOW_FIELD(
		"Before", KFLOW_STRING | KFLOW_OPTIONAL,
		"A date such as 2024-01-01: use only bugs that were reported and fixed earlier"),
	KFLOW_FIELD("Exclude", STRINGS | KFLOW_OPTIONAL,
		    "Ids of bugs not to use, nor any bug with the same fix"),
	KFLOW_FIELD("ContextTokens", KFLOW_INT | KFLOW_OPTIONAL,
		    "The most tokens in Context; 2000 by default"),
	KFLOW_FIELD("MaxSimilar", KFLOW_INT | KFLOW_OPTIONAL, "5 by default"),
	KFLOW_FIELD("MaxSuspects", KFLOW_INT | KFLOW_OPTIONAL, "10 by default"),
	KFLOW_FIELD("Explain", KFLOW_BOOL | KFLOW_OPTIONAL,
		    "List every candidate in Suspects, with its features"),
	{ .name = NULL },
};

static const kflow_field results[] = {
	KFLOW_FIELD("BugType", KFLOW_STRING, "Such as use-after-free, or else other"),
	KFLOW_FIELD("Similar", OBJECTS, "Earlier bugs, likest first, one for each fix",
		    .fields = similar_fields),
	KFLOW_FIELD("Strategies", OBJECTS, "How such bugs were fixed", .fields = strategy_fields),
	KFLOW_FIELD("Lessons", OBJECTS, "What reviewers asked of such fixes",
		    .fields = lesson_fields),
	KFLOW_FIELD("Suspects", OBJECTS, "Where the fix may lie, likeliest first",
		    .fields = suspect_fields),
	KFLOW_FIELD("Context", KFLOW_STRING, "All of that as text for a prompt"),
	KFLOW_FIELD("Searched", KFLOW_INT, "The number of fixed bugs that were used"),
	KFLOW_FIELD("Notes", STRINGS, "What limited the answer, such as an empty memory"),
	{ .name = NULL },
};

static const kflow_tool recall_tool = {
	KFLOW_TOOL_INIT,
	.name = "recall",
	.description = "Finds earlier kernel bugs that are like a crash, and says how they were "
		       "fixed, what reviewers asked for, and in which files this fix may lie.",
	.arguments = arguments,
	.results = results,
	.run = recall_run,
};

static const kflow_tool index_tool = {
	KFLOW_TOOL_INIT,
	.name = "memory-index",
	.description =
		"Brings recall's index up to date with the memory, and its vectors too if the "
		"role embed has a model.",
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Indexed", KFLOW_INT, "The fixed bugs that were new or had changed"),
		KFLOW_FIELD("Embedded", KFLOW_INT, "The bugs that were given vectors")),
	.run = memory_index_run,
	.timeout = 3600,
};

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED | KFLOW_NEEDS_NETWORK, &recall_tool,
	     &index_tool);

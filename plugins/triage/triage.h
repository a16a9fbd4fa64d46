#pragma once

#include <kflow/plugin.h>

extern const kflow_tool read_patch_diff, triage_rules, triage_validate;

/* What the rules and the model both answer with. */
#define VERDICT_FIELDS(LIST_FLAGS)                                                         \
	KFLOW_FIELD("WorthFuzzing", KFLOW_BOOL, "Whether fuzzing could reach the change"), \
		KFLOW_FIELD("Reasoning", KFLOW_STRING, "Why"),                             \
		KFLOW_FIELD("FocusSymbols", KFLOW_STRING | KFLOW_LIST | (LIST_FLAGS),      \
			    "Functions to steer the fuzzer to"),                           \
		KFLOW_FIELD("EnableConfigs", KFLOW_STRING | KFLOW_LIST | (LIST_FLAGS),     \
			    "Kconfig options that the changed code needs")

/* What the model is told beside the diff. */
#define FACT_FIELDS(FLAGS)                                                   \
	KFLOW_FIELD("Facts", KFLOW_STRING | (FLAGS),                         \
		    "When each changed file is compiled, and what uses it"), \
		KFLOW_FIELD("ChangedFunctions", KFLOW_STRING | (FLAGS),      \
			    "Their whole source, after the change")

#define TARGET_FIELD                                             \
	KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL, \
		    "The architecture to fuzz; amd64 by default")

#define LEAST_DIFF_LIMIT 1000
#define DIFF_LIMIT_FIELD                                     \
	KFLOW_FIELD("DiffLimit", KFLOW_INT | KFLOW_OPTIONAL, \
		    "Bytes of diff to show at most; changed functions get a third as many")

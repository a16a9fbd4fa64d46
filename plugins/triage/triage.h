#pragma once

#include <kflow/plugin.h>

extern const kflow_tool triage_rules, triage_validate;

/* What the rules and the model both answer with. */
#define VERDICT_FIELDS(LIST_FLAGS)                                                         \
	KFLOW_FIELD("WorthFuzzing", KFLOW_BOOL, "Whether fuzzing could reach the change"), \
		KFLOW_FIELD("Reasoning", KFLOW_STRING, "Why"),                             \
		KFLOW_FIELD("FocusSymbols", KFLOW_STRING | KFLOW_LIST | (LIST_FLAGS),      \
			    "Functions to steer the fuzzer to"),                           \
		KFLOW_FIELD("EnableConfigs", KFLOW_STRING | KFLOW_LIST | (LIST_FLAGS),     \
			    "Kconfig options that the changed code needs")

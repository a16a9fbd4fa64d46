#pragma once

#include "kernel.h"

#define CONFIG_RESULTS                                                                             \
	KFLOW_FIELD("TargetArch", KFLOW_STRING, "The architecture, by Go's name"),                 \
		KFLOW_FIELD("CompilerVersion", KFLOW_STRING, "The first line of its --version"),   \
		KFLOW_FIELD("BaseConfig", KFLOW_STRING,                                            \
			    "What the fragment went over; empty for a full config"),               \
		KFLOW_FIELD("Sanitizers", KFLOW_STRING | KFLOW_LIST,                               \
			    "The bug detectors that are on, such as KASAN and PROVE_LOCKING"),     \
		KFLOW_FIELD(                                                                       \
			"Dropped", KFLOW_OBJECT | KFLOW_LIST,                                      \
			"The options that did not come out as asked",                              \
			.fields = KFLOW_FIELDS(                                                    \
				KFLOW_FIELD("Name", KFLOW_STRING, "Without CONFIG_"),              \
				KFLOW_FIELD("Wanted", KFLOW_STRING, "The value given"),            \
				KFLOW_FIELD("Got", KFLOW_STRING, "The final one; n if unset"))),   \
		KFLOW_FIELD("ConfigFile", KFLOW_STRING, "Where on the host the final .config is"), \
		KFLOW_FIELD(                                                                       \
			"Make", KFLOW_STRING | KFLOW_LIST,                                         \
			"The make command for a sandbox over Layer, to which targets are added")

/* The sandbox's reply, with the file .config. The command may have failed. NULL after an error. */
json_t *configure(const kernel *self, kflow_side side);
/* CONFIG_RESULTS for such a reply. Attaches its log and its .config. */
json_t *describe_config(const kernel *self, const json_t *reply);

extern const kflow_tool configure_tool;

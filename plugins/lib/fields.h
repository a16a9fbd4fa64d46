/* Short forms for a tool's arguments and results. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define OPTIONAL_STRING (KFLOW_STRING | KFLOW_OPTIONAL)
#define STRINGS (KFLOW_STRING | KFLOW_LIST)
#define OBJECTS (KFLOW_OBJECT | KFLOW_LIST)

/* A string member, or "". */
static inline const char *text_of(const json_t *object, const char *name)
{
	return json_string_value(json_object_get(object, name)) ?: "";
}

static inline bool member_is(const json_t *object, const char *name, const char *value)
{
	return g_str_equal(text_of(object, name), value);
}

/* A JSON string of any bytes. NULL gives "". */
static inline json_t *json_of(const char *text)
{
	return text ? kflow_text(text, strlen(text)) : json_string("");
}

static inline bool lists(const json_t *strings, const char *wanted)
{
	for (size_t i = 0; i < json_array_size(strings); i++)
		if (g_str_equal(json_string_value(json_array_get(strings, i)), wanted))
			return true;
	return false;
}

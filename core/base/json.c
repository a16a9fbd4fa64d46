#include "base/json.h"

#include <string.h>

#include "base/text.h"

json_t *kf_json_text(const char *bytes, gssize size)
{
	g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", size);

	return json_string_nocheck(text);
}

const char *kf_json_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

json_int_t kf_json_int(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double kf_json_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool kf_json_bool(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

json_t *kf_json_parse(const char *text, gssize size, GError **error)
{
	size_t length = size < 0 ? strlen(text) : (size_t)size;
	size_t start = kf_text_bom_length(text, length);
	json_error_t fault;
	json_t *value =
		json_loadb(length ? text + start : "", length - start, JSON_DECODE_ANY, &fault);

	if (!value)
		kf_fail(error, KF_ERROR_INPUT, "bad JSON at line %d, column %d: %s", fault.line,
			fault.column, fault.text);
	return value;
}

static char *mend_characters(const char *text, size_t size)
{
	g_autofree char *valid = g_utf8_make_valid(text, size);
	g_autoptr(GRegex) unusable =
		g_regex_new("\\\\(?:ud[89ab]..\\\\ud[c-f]..|[^u])(*SKIP)(*FAIL)|"
			    "\\\\u(?:0000|d[89a-f][[:xdigit:]]{2})",
			    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(unusable, valid, -1, 0, "\\ufffd", 0, NULL);
}

json_t *kf_json_parse_foreign(const char *text, size_t size, GError **error)
{
	json_t *value = kf_json_parse(text, size, NULL);
	g_autofree char *mended = value ? NULL : mend_characters(text, size);

	return value ? value : kf_json_parse(mended ? mended : "", -1, error);
}

/* Since GLib 2.46 g_free() is free(), so jansson's strings need no copy. */
char *kf_json_dump(const json_t *value)
{
	return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

char *kf_json_dump_pretty(const json_t *value)
{
	return json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

#include "batch/jsonl.h"

#include <string.h>

#include "base/text.h"

static bool starts_with(const char *text, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Files that were joined with cat may each bring a byte order mark. */
static kf_jsonl_line trim(kf_jsonl_line line)
{
	const char *end = line.text + line.size;

	line.text += kf_text_bom_length(line.text, line.size);
	while (line.text < end && g_ascii_isspace(*line.text))
		line.text++;
	while (line.text < end && g_ascii_isspace(end[-1]))
		end--;
	line.size = end - line.text;
	return line;
}

static bool has_content(kf_jsonl_line line)
{
	return line.size && *line.text != '#' && !starts_with(line.text, line.size, "//");
}

/* A mistake in the file's form is told once, and not as a failure of each line. */
static bool check_form(const char *text, size_t size, const GArray *lines, GError **error)
{
	if (starts_with(text, size, "\xff\xfe") || starts_with(text, size, "\xfe\xff"))
		return kf_fail(error, KF_ERROR_INPUT, "it is UTF-16; save it as UTF-8");
	if (!lines->len)
		return true;

	const kf_jsonl_line *first = &g_array_index(lines, kf_jsonl_line, 0);
	if (lines->len > 1 && first->size == 1 && *first->text == '{' && *first[1].text == '"')
		return kf_fail(error, KF_ERROR_INPUT,
			       "its objects take several lines each; `jq -c .` puts each on one");

	g_autoptr(json_t) whole =
		*first->text == '[' ? kf_json_parse(first->text, text + size - first->text, NULL)
				    : NULL;
	return !whole || kf_fail(error, KF_ERROR_INPUT,
				 "it is one JSON array; `jq -c '.[]'` puts each object on a line");
}

GArray *kf_jsonl_split(GBytes *file, GError **error)
{
	size_t size, number = 0;
	const char *text = g_bytes_get_data(file, &size) ?: "";
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(kf_jsonl_line));

	for (size_t start = 0, end; start < size; start = end + 1) {
		for (end = start; end < size && text[end] != '\n' && text[end] != '\r';)
			end++;

		kf_jsonl_line line = trim((kf_jsonl_line){ ++number, text + start, end - start });
		if (has_content(line))
			g_array_append_val(lines, line);
		if (lines->len > KF_JSONL_MOST_LINES) {
			kf_fail(error, KF_ERROR_INPUT, "it has more than %d lines; split it",
				KF_JSONL_MOST_LINES);
			return NULL;
		}
		end += starts_with(text + end, size - end, "\r\n");
	}
	return check_form(text, size, lines, error) ? g_steal_pointer(&lines) : NULL;
}

/* "patch" or "rev" if NAME is that in any letter case, and no input of the flow. */
static const char *site_field(const char *name, const json_t *fields)
{
	if (json_object_get(fields, name))
		return NULL;
	if (g_ascii_strcasecmp(name, "patch") == 0)
		return "patch";
	return g_ascii_strcasecmp(name, "rev") == 0 ? "rev" : NULL;
}

static bool take_member(json_t *parsed, const char *name, json_t *value, const json_t *fields,
			GError **error)
{
	const char *field = site_field(name, fields);

	if (!field)
		return json_object_set(json_object_get(parsed, "inputs"), name, value) == 0;
	if (json_is_null(value))
		return true;
	if (!json_string_length(value))
		return kf_fail(error, KF_ERROR_INPUT, "%s must be a string that names a %s", name,
			       g_str_equal(field, "rev") ? "commit" : "file");
	if (json_object_get(parsed, field))
		return kf_fail(error, KF_ERROR_INPUT, "%s is there twice", name);
	return json_object_set(parsed, field, value) == 0;
}

static json_t *parse_object(const kf_jsonl_line *line, GError **error)
{
	g_autoptr(GError) fault = NULL;

	if (*line->text != '{') {
		kf_fail(error, KF_ERROR_INPUT,
			"a line must be a JSON object, as in {\"Patch\": \"fix.patch\"}, or start with #");
		return NULL;
	}

	json_t *object = kf_json_parse_foreign(line->text, line->size, &fault);
	if (object)
		return object;

	/* To the parser, each line is the first. */
	g_autoptr(GString) message = g_string_new(fault->message);
	g_string_replace(message, "line 1, ", "", 1);
	kf_fail(error, KF_ERROR_INPUT, "%s", message->str);
	return NULL;
}

json_t *kf_jsonl_parse(const kf_jsonl_line *line, const json_t *fields, GError **error)
{
	g_autoptr(json_t) parsed = json_pack("{s:{}}", "inputs");
	g_autoptr(json_t) object = parse_object(line, error);

	if (!object)
		return NULL;
	kf_json_each_member(value, object)
		if (!take_member(parsed, kf_json_key(value), value, fields, error))
			return NULL;
	return g_steal_pointer(&parsed);
}

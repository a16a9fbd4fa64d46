#include "cli/launch/inputs.h"

#include <string.h>

#include "base/files.h"
#include "base/schema.h"
#include "base/text.h"
#include "engine/inputs.h"

struct flags {
	const kf_flow *flow;
	json_t *values;
	json_t *inputs_by_flag;
	GStringChunk *strings;
};

/* CrashReport is crash-report, ReproC is repro-c, KMSANLog is kmsan-log. */
static char *flag_of(const char *input)
{
	GString *flag = g_string_new(NULL);

	for (const char *c = input; *c; c++) {
		if (c > input && g_ascii_isupper(*c) && c[-1] != '_' &&
		    (!g_ascii_isupper(c[-1]) || g_ascii_islower(c[1])))
			g_string_append_c(flag, '-');
		g_string_append_c(flag, *c == '_' ? '-' : g_ascii_tolower(*c));
	}
	return g_string_free(flag, FALSE);
}

static bool has_format(const json_t *type, const char *format)
{
	return g_strcmp0(kf_json_string(type, "format"), format) == 0;
}

static json_t *parse_bool(const char *text)
{
	g_autofree char *word = g_ascii_strdown(text, -1);

	if (g_strv_contains((const char *[]){ "true", "yes", "on", "1", NULL }, word))
		return json_true();
	if (g_strv_contains((const char *[]){ "false", "no", "off", "0", NULL }, word))
		return json_false();
	return NULL;
}

/* For what people type and JSON does not take: .5, +3, 0x1000. */
static json_t *parse_number(const char *text)
{
	char *end;
	double number = g_ascii_strtod(text, &end);

	return end > text && !*end ? json_real(number) : NULL;
}

static json_t *parse_value(const json_t *type, const char *text, GError **error)
{
	g_autoptr(json_t) value = NULL;

	if (has_format(type, "text"))
		return kf_input_read_text(text, error);
	if (kf_schema_is(type, "boolean"))
		value = parse_bool(text);
	else if (!kf_schema_is(type, "string"))
		value = kf_json_parse(text, -1, NULL);
	if (!value && (kf_schema_is(type, "integer") || kf_schema_is(type, "number")))
		value = parse_number(text);
	if (!value)
		value = kf_json_text(text, -1);
	return kf_schema_conform(type, value, error);
}

static bool take_value(struct flags *flags, const char *name, const char *text, GError **error)
{
	const json_t *type = kf_schema_field(flags->flow->inputs, name);

	if (!kf_schema_is(type, "array"))
		return json_object_set_new(flags->values, name, parse_value(type, text, error)) ==
		       0;

	/* A list is the flag repeated, or a JSON array. */
	g_autoptr(json_t) items = *text == '[' ? parse_value(type, text, NULL) : NULL;
	if (!json_object_get(flags->values, name))
		json_object_set_new(flags->values, name, json_array());

	json_t *list = json_object_get(flags->values, name);
	if (items)
		return json_array_extend(list, items) == 0;
	return json_array_append_new(list,
				     parse_value(json_object_get(type, "items"), text, error)) == 0;
}

static gboolean on_flag(const char *flag, const char *text, void *data, GError **error)
{
	struct flags *flags = data;
	const char *name = kf_json_string(flags->inputs_by_flag, flag + strlen("--"));

	if (!name) {
		name = kf_json_string(flags->inputs_by_flag, flag + strlen("--no-"));
		text = "false";
	}
	return take_value(flags, name, text ?: "true", error) || kf_fail_in(error, "%s", flag);
}

static const char *placeholder(const json_t *type)
{
	if (kf_schema_is(type, "array"))
		return placeholder(json_object_get(type, "items"));
	if (has_format(type, "text"))
		return "FILE";
	if (has_format(type, "path"))
		return "PATH";
	if (kf_schema_is(type, "boolean"))
		return "true|false";
	if (kf_schema_is(type, "integer") || kf_schema_is(type, "number"))
		return "N";
	return kf_schema_is(type, "string") ? "TEXT" : "JSON";
}

static char *describe(const kf_flow *flow, const char *name)
{
	const json_t *type = kf_schema_field(flow->inputs, name);
	g_autofree char *fallback = kf_json_dump(json_object_get(type, "default"));
	g_autofree char *choices = kf_json_dump(json_object_get(type, "enum"));
	g_autoptr(GString) text = g_string_new(name);

	if (kf_json_string(type, "description"))
		g_string_append_printf(text, ": %s", kf_json_string(type, "description"));
	if (choices)
		g_string_append_printf(text, " (one of %s)", choices);
	if (kf_schema_is(type, "array"))
		g_string_append(text, " (repeat it for more)");
	if (fallback)
		g_string_append_printf(text, " (default: %s)", fallback);
	if (kf_schema_requires(flow->inputs, name))
		g_string_append(text, " (required)");
	return kf_text_excerpt(text->str, 400);
}

static void add_flag(struct flags *flags, GOptionGroup *group, const char *name)
{
	const json_t *type = kf_schema_field(flags->flow->inputs, name);
	bool is_bool = kf_schema_is(type, "boolean");
	g_autofree char *flag = flag_of(name);
	g_autofree char *negated = g_strconcat("no-", flag, NULL);
	g_autofree char *description = describe(flags->flow, name);
	GOptionEntry entries[3] = {
		{ g_string_chunk_insert(flags->strings, flag), 0,
		  G_OPTION_FLAG_FILENAME | (is_bool ? G_OPTION_FLAG_OPTIONAL_ARG : 0),
		  G_OPTION_ARG_CALLBACK, on_flag,
		  g_string_chunk_insert(flags->strings, description), placeholder(type) },
	};

	if (is_bool)
		entries[1] = (GOptionEntry){ g_string_chunk_insert(flags->strings, negated),
					     0,
					     G_OPTION_FLAG_NO_ARG | G_OPTION_FLAG_HIDDEN,
					     G_OPTION_ARG_CALLBACK,
					     on_flag,
					     NULL,
					     NULL };
	json_object_set_new(flags->inputs_by_flag, flag, json_string(name));
	g_option_group_add_entries(group, entries);
}

static void flags_free(void *data)
{
	struct flags *flags = data;

	json_decref(flags->inputs_by_flag);
	g_string_chunk_free(flags->strings);
	g_free(flags);
}

void kf_inputs_add_flags(const kf_flow *flow, json_t *values, GOptionContext *options)
{
	struct flags *flags = g_new0(struct flags, 1);
	GOptionGroup *group = g_option_group_new(
		"inputs", "Inputs of the flow:", "Show only the flow's inputs", flags, flags_free);

	*flags = (struct flags){ flow, values, json_object(), g_string_chunk_new(1024) };
	kf_json_each_member(type, json_object_get(flow->inputs, "properties"))
		add_flag(flags, group, kf_json_key(type));
	g_option_context_add_group(options, group);
}

bool kf_inputs_read_file(const char *path, json_t *values, GError **error)
{
	g_autoptr(GBytes) text = kf_file_read(path, KF_INPUT_SIZE_LIMIT, error);
	if (!text)
		return false;

	g_autofree char *folder = kf_input_folder(path);
	g_autoptr(json_t) given =
		kf_json_parse_foreign(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);

	if (!given)
		return kf_fail_in(error, "%s", path);
	if (!json_is_object(given))
		return kf_fail(error, KF_ERROR_INPUT, "%s must hold one JSON object of inputs",
			       path);
	return kf_inputs_expand(given, folder, values, error) || kf_fail_in(error, "%s", path);
}

bool kf_inputs_check_complete(const kf_flow *flow, const json_t *values, GError **error)
{
	const json_t *fields = json_object_get(flow->inputs, "properties");
	g_autoptr(GString) missing = g_string_new(NULL);

	/* A misspelt name is the better explanation, and the schema's check gives it. */
	kf_json_each_member(value, values)
		if (!json_object_get(fields, kf_json_key(value)))
			return true;

	kf_json_each_member(type, fields) {
		const char *name = kf_json_key(type);
		g_autofree char *flag = flag_of(name);

		if (kf_schema_requires(flow->inputs, name) && !json_object_get(values, name))
			g_string_append_printf(missing, "%s%s (--%s %s)", missing->len ? ", " : "",
					       name, flag, placeholder(type));
	}
	return missing->len == 0 ||
	       kf_fail(error, KF_ERROR_INPUT, "%s needs the input %s", flow->name, missing->str);
}

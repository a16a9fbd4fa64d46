#include "sandbox/run/request.h"

#include <string.h>

#include "base/schema.h"
#include "sandbox/layer/resolve.h"

#define WORDS_SIZE_LIMIT (512 << 10)
#define WORD_SIZE_LIMIT (100 << 10)

#define STRINGS "{'type': 'array', 'items': {'type': 'string'}, 'default': []}"
#define FLAG "{'type': 'boolean', 'default': false}"

static json_t *request_schema(void)
{
	g_autofree char *text = g_strdup(
		"{'type': 'object', 'required': ['Command'], 'properties': {"
		"'Command': {'type': 'array', 'items': {'type': 'string'}},"
		"'Side': {'type': 'string', 'enum': ['current', 'start', 'base', 'none'],"
		"         'default': 'current'},"
		"'Folder': {'type': 'string', 'enum': ['/src', '/out'], 'default': '/src'},"
		"'Env': {'type': 'object', 'default': {}},"
		"'Files': {'type': 'object', 'default': {}},"
		"'Folders': " STRINGS ", 'Programs': " STRINGS ", 'Touch': " STRINGS ","
		"'Read': " STRINGS ", 'Locate': " STRINGS ","
		"'Layer': {'type': 'string', 'default': ''},"
		"'Key': {'type': 'string'},"
		"'Keep': " FLAG ", 'Nearest': " FLAG ", 'CachedOnly': " FLAG ", 'TakeEdits': " FLAG
		", 'History': " FLAG ","
		"'Timeout': {'type': 'number', 'default': 600},"
		"'OutputLimit': {'type': 'integer', 'default': 65536},"
		"'Log': {'type': 'string'},"
		"'Progress': {'type': 'string'}"
		"}}");

	return json_loads(g_strdelimit(text, "'", '"'), 0, NULL);
}

/* They become arguments of a program, for which the kernel has limits. */
static bool check_word(const json_t *word, size_t *total, GError **error)
{
	size_t size = json_string_length(word);

	if (!json_is_string(word) || strlen(json_string_value(word)) != size)
		return kf_fail(error, KF_ERROR_MISTAKE, "Command and Env take strings with no NUL");
	*total += size + sizeof(char *);
	return (size <= WORD_SIZE_LIMIT && *total <= WORDS_SIZE_LIMIT) ||
	       kf_fail(error, KF_ERROR_MISTAKE,
		       "Command and Env take %d KiB in all and %d KiB a word; use Files for more",
		       WORDS_SIZE_LIMIT >> 10, WORD_SIZE_LIMIT >> 10);
}

static bool check_words(const json_t *request, GError **error)
{
	const json_t *command = json_object_get(request, "Command");
	size_t total = 0;

	if (!json_string_length(json_array_get(command, 0)))
		return kf_fail(error, KF_ERROR_MISTAKE, "Command must name a program");
	kf_json_each(word, command)
		if (!check_word(word, &total, error))
			return false;
	kf_json_each_member(value, json_object_get(request, "Env")) {
		const char *name = kf_json_key(value);

		if (!*name || strchr(name, '='))
			return kf_fail(error, KF_ERROR_MISTAKE, "Env: '%.200s' is no name", name);
		total += strlen(name);
		if (!check_word(value, &total, error))
			return false;
	}
	return true;
}

static bool check_path(const char *field, const char *path, GError **error)
{
	return kf_path_is_plain(path) ||
	       kf_fail(error, KF_ERROR_MISTAKE, "%s: '%.200s' is not a plain relative path", field,
		       path);
}

static bool check_paths(const json_t *request, GError **error)
{
	static const char *const lists[] = { "Touch", "Read", "Locate", NULL };

	for (const char *const *field = lists; *field; field++)
		kf_json_each(path, json_object_get(request, *field))
			if (!check_path(*field, json_string_value(path), error))
				return false;
	kf_json_each_member(content, json_object_get(request, "Files")) {
		if (!check_path("Files", kf_json_key(content), error))
			return false;
		if (!json_is_string(content))
			return kf_fail(error, KF_ERROR_MISTAKE, "Files maps names to strings");
	}
	return true;
}

static const char *find_conflict(const json_t *request)
{
	bool has_key = json_object_get(request, "Key");
	bool is_kept = has_key || kf_json_bool(request, "Keep");

	if (kf_json_number(request, "Timeout") <= 0 || kf_json_int(request, "OutputLimit") < 0)
		return "Timeout must be above 0, and OutputLimit must not be below";
	if (!has_key && (kf_json_bool(request, "Nearest") || kf_json_bool(request, "CachedOnly")))
		return "Nearest and CachedOnly need a Key";
	if (!is_kept && json_array_size(json_object_get(request, "Locate")))
		return "Locate needs Keep or a Key";
	if (has_key && kf_json_bool(request, "History"))
		return "History takes no Key";
	if (kf_json_bool(request, "TakeEdits") &&
	    (has_key || !g_str_equal(kf_json_string(request, "Side"), "current")))
		return "TakeEdits needs the current Side and no Key";
	return NULL;
}

json_t *kf_request_check(const json_t *request, GError **error)
{
	g_autoptr(json_t) schema = request_schema();
	g_autoptr(json_t) checked = kf_schema_conform(schema, request, error);

	if (!checked || !check_words(checked, error) || !check_paths(checked, error))
		return NULL;

	const char *conflict = find_conflict(checked);
	if (conflict) {
		kf_fail(error, KF_ERROR_MISTAKE, "%s", conflict);
		return NULL;
	}
	return g_steal_pointer(&checked);
}

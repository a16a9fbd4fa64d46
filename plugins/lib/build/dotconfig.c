#include "lib/build/dotconfig.h"

#include <string.h>

#define PREFIX "CONFIG_"
#define WORD G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define BLANKS " \t"
#define BOM "\xef\xbb\xbf"

static bool skip_word(const char **text, const char *word)
{
	if (g_ascii_strncasecmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* Some names have small letters, so only one whose prefix has them too is taken as mistyped. */
static char *read_name(const char **text, bool *has_prefix)
{
	bool is_exact = g_str_has_prefix(*text, PREFIX);

	*has_prefix = skip_word(text, PREFIX);

	size_t length = strspn(*text, WORD);
	char *name =
		*has_prefix && !is_exact ? g_ascii_strup(*text, length) : g_strndup(*text, length);
	*text = skip_blanks(*text + length);
	return name;
}

static size_t string_length(const char *text)
{
	for (size_t i = 1; text[i]; i++) {
		if (text[i] == '"')
			return i + 1;
		i += text[i] == '\\' && text[i + 1];
	}
	return 0;
}

/* NULL unless TEXT is one value, and perhaps a comment. */
static char *read_value(const char *text)
{
	size_t length = *text == '"' ? string_length(text) : strspn(text, WORD "-");
	const char *rest = skip_blanks(text + length);

	if (*rest && *rest != '#')
		return NULL;
	return length == 1 ? g_ascii_strdown(text, 1) : g_strndup(text, length);
}

static void set(kf_dotconfig *config, const char *name, const char *value)
{
	char *own = g_strdup(name);

	g_ptr_array_add(config->names, own);
	g_hash_table_replace(config->values, own, g_strdup(value));
}

static void read_comment(kf_dotconfig *config, const char *text)
{
	bool has_prefix;

	if (skip_word(&text, "base:")) {
		text = skip_blanks(text);
		if (!config->base && g_str_has_suffix(text, "config") &&
		    !text[strspn(text, WORD "-")])
			config->base = g_strdup(text);
		return;
	}
	config->is_generated |= skip_word(&text, "Automatically generated");

	g_autofree char *name = read_name(&text, &has_prefix);
	if (has_prefix && *name && skip_word(&text, "is not set"))
		set(config, name, "n");
}

static bool is_tristate(const char *value)
{
	return value && strlen(value) == 1 && strchr("ymn", *value);
}

static bool read_line(kf_dotconfig *config, const char *line)
{
	bool has_prefix;

	if (*line == '#') {
		read_comment(config, skip_blanks(line + 1));
		return true;
	}

	g_autofree char *name = read_name(&line, &has_prefix);
	g_autofree char *value = *name && *line == '=' ? read_value(skip_blanks(line + 1)) : NULL;
	/* kconfig writes a number that has no value as nothing. */
	if (value && *value && (has_prefix || is_tristate(value)))
		set(config, name, value);
	return value || !has_prefix;
}

/* The last setting counts, also among the members of a choice. */
static void drop_overridden(kf_dotconfig *config)
{
	g_autoptr(GPtrArray) all = g_steal_pointer(&config->names);

	config->names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < all->len; i++) {
		void *last = NULL;

		g_hash_table_lookup_extended(config->values, all->pdata[i], &last, NULL);
		if (last == all->pdata[i])
			g_ptr_array_add(config->names, g_steal_pointer(&all->pdata[i]));
	}
}

kf_dotconfig *kf_dotconfig_parse(const char *text, char **fault)
{
	g_autoptr(kf_dotconfig) config = g_new0(kf_dotconfig, 1);

	config->names = g_ptr_array_new_with_free_func(g_free);
	config->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	for (size_t number = 1; *text; number++) {
		skip_word(&text, BOM);

		size_t length = strcspn(text, "\r\n");
		g_autofree char *line = g_strstrip(g_strndup(text, length));

		if (!read_line(config, line)) {
			g_autofree char *start = g_utf8_make_valid(line, MIN(strlen(line), 100));

			*fault = g_strdup_printf(
				"line %zu is not of the form CONFIG_NAME=VALUE: %s", number, start);
			return NULL;
		}
		text += length;
		text += *text == '\r';
		text += *text == '\n';
	}
	drop_overridden(config);
	return g_steal_pointer(&config);
}

void kf_dotconfig_free(kf_dotconfig *config)
{
	if (!config)
		return;
	g_hash_table_unref(config->values);
	g_ptr_array_unref(config->names);
	g_free(config->base);
	g_free(config);
}

const char *kf_dotconfig_get(const kf_dotconfig *config, const char *name)
{
	const char *value = g_hash_table_lookup(config->values, name);

	if (!value && skip_word(&name, PREFIX))
		value = g_hash_table_lookup(config->values, name);
	return value ? value : "n";
}

bool kf_dotconfig_has(const kf_dotconfig *config, const char *name)
{
	return !g_str_equal(kf_dotconfig_get(config, name), "n");
}

/* Nobody writes down the compiler's version in a fragment. */
bool kf_dotconfig_is_full(const kf_dotconfig *config)
{
	return config->is_generated || kf_dotconfig_has(config, "GCC_VERSION") ||
	       kf_dotconfig_has(config, "CC_VERSION_TEXT");
}

char *kf_dotconfig_format(const kf_dotconfig *config)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < config->names->len; i++) {
		const char *name = config->names->pdata[i];
		const char *value = g_hash_table_lookup(config->values, name);

		if (g_str_equal(value, "n"))
			g_string_append_printf(text, "# " PREFIX "%s is not set\n", name);
		else
			g_string_append_printf(text, PREFIX "%s=%s\n", name, value);
	}
	return g_string_free(text, FALSE);
}

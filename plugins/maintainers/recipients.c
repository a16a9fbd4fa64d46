#include "recipients.h"

#include <string.h>

/* A line of .mailmap that moves an address is "Name <new> <old>", perhaps with an old name. */
recipients recipients_new(const char *mailmap)
{
	recipients self = { g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
			    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
	g_auto(GStrv) lines = g_strsplit(mailmap, "\n", -1);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) parts = g_strsplit_set(*line, "<>", 5);

		if (**line != '#' && g_strv_length(parts) == 5)
			g_hash_table_insert(self.moved, g_ascii_strdown(parts[3], -1),
					    g_strdup(parts[1]));
	}
	return self;
}

void recipients_clear(recipients *self)
{
	g_hash_table_unref(self->moved);
	g_hash_table_unref(self->seen);
}

static bool is_new(recipients *self, const char *text)
{
	return !*text || g_hash_table_add(self->seen, g_ascii_strdown(text, -1));
}

void recipients_add(recipients *self, json_t *list, const char *text)
{
	const char *bracket = strchr(text, '<'), *start = bracket ? bracket + 1 : text;
	g_autofree char *name = g_strndup(text, bracket ? bracket - text : 0);
	g_autofree char *given = g_strndup(start, strcspn(start, "> \t\r"));
	g_autofree char *key = g_ascii_strdown(given, -1);
	const char *address = g_hash_table_lookup(self->moved, key) ?: given;

	g_strstrip(g_strdelimit(name, "\"\\\r\t", ' '));
	if (!strchr(address, '@') || !is_new(self, address) || !is_new(self, name))
		return;

	const char *quote = strpbrk(name, ",.:;@()[]") ? "\"" : "";
	g_autofree char *whole = *name ? g_strdup_printf("%s%s%s <%s>", quote, name, quote, address)
				       : g_strdup(address);
	json_array_append_new(list, kflow_text(whole, strlen(whole)));
}

#include "model/secrets.h"

#include "base/text.h"
#include "base/util.h"
#include "model/provider.h"

#define QUOTE_WIDTH 600

/*
 * Local servers are given keys like "x" or "ollama". Those are no secrets, and replacing them
 * would garble a patch. In a message less is at stake, so less is let through.
 */
#define SHORTEST_IN_MESSAGE 4
#define SHORTEST_IN_REPLY 8

/* NULL if there is nothing to hide. */
static char *hidden(const kf_model *model, const char *text, size_t shortest)
{
	GString *result = NULL;

	kf_each(char, secret, model->secrets) {
		if (strlen(secret) < shortest || !strstr(text, secret))
			continue;
		if (!result)
			result = g_string_new(text);

		g_auto(GStrv) pieces = g_strsplit(result->str, secret, 0);
		g_autofree char *joined = g_strjoinv("[key]", pieces);

		g_string_assign(result, joined);
	}
	return result ? g_string_free(result, false) : NULL;
}

char *kf_secrets_quote(const kf_model *model, const char *text)
{
	g_autofree char *safe = hidden(model, text, SHORTEST_IN_MESSAGE);

	return kf_text_excerpt(safe ? safe : text, QUOTE_WIDTH);
}

void kf_secrets_hide(const kf_model *model, json_t *value)
{
	const char *key;
	json_t *member;
	void *next;

	if (json_is_string(value)) {
		g_autofree char *safe = hidden(model, json_string_value(value), SHORTEST_IN_REPLY);

		if (safe)
			json_string_set(value, safe);
	}
	kf_json_each(item, value)
		kf_secrets_hide(model, item);
	json_object_foreach_safe(value, next, key, member) {
		g_autofree char *safe = hidden(model, key, SHORTEST_IN_REPLY);

		if (safe)
			json_object_del(value, key);
		else
			kf_secrets_hide(model, member);
	}
}

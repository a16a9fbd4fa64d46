/* From a spec, the settings and the environment to a model that can be asked. */
#include "base/text.h"
#include "model/provider.h"

static const kf_provider *const providers[] = {
	&kf_openai_chat,
	&kf_openai,
	&kf_anthropic,
	&kf_gemini,
};

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static bool set_provider(kf_model *model, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(providers); i++) {
		if (g_ascii_strcasecmp(name, providers[i]->name) == 0) {
			model->provider = providers[i];
			return true;
		}
		g_ptr_array_add(names, (char *)providers[i]->name);
	}

	g_autofree char *suggestion = kf_text_suggest(name, names);

	return kf_fail(error, KF_ERROR_INPUT, "unknown provider '%s'%s", name,
		       *suggestion
			       ? suggestion
			       : "; there are openai-chat, openai, anthropic, gemini and replay");
}

/* People give a server's root, its versioned path, or the whole endpoint. */
static char *base_path(const kf_provider *provider, const char *given)
{
	g_autoptr(GString) path = g_string_new(given);

	while (g_str_has_suffix(path->str, "/"))
		g_string_truncate(path, path->len - 1);
	if (provider->path && g_str_has_suffix(path->str, provider->path))
		return g_strndup(path->str, path->len - strlen(provider->path));
	if (path->len == 0 || (provider->version_always && !matches("/v\\d\\w*(/|$)", path->str)))
		g_string_append(path, provider->version);
	return g_strdup(path->str);
}

static void add_url_secrets(kf_model *model, GUri *url)
{
	const char *user = g_uri_get_userinfo(url);
	g_auto(GStrv) parameters = g_strsplit(model->query ? model->query : "", "&", 0);

	if (user) {
		const char *password = strchr(user, ':') ? strchr(user, ':') + 1 : user;
		char *plain = g_uri_unescape_string(password, NULL);

		g_ptr_array_add(model->secrets, plain ? plain : g_strdup(password));
	}
	for (char **parameter = parameters; *parameter; parameter++)
		if (matches("^[^=]*(key|token|secret|sig)[^=]*=", *parameter))
			g_ptr_array_add(model->secrets, g_strdup(strchr(*parameter, '=') + 1));
}

/* GIVEN is NULL for the vendor's own server. */
static bool set_url(kf_model *model, const char *given, GError **error)
{
	const kf_provider *provider = model->provider;
	g_autoptr(GUri) url =
		g_uri_parse(given ? given : provider->origin, G_URI_FLAGS_ENCODED, NULL);

	/* The URL is not repeated, since it may hold a password. */
	if (!url || kf_is_blank(g_uri_get_host(url)) || (given && strpbrk(given, " \t\r\n")))
		return kf_fail(error, KF_ERROR_INPUT,
			       "the base URL of '%s' is malformed; one looks like "
			       "http://127.0.0.1:8080/v1",
			       model->name);

	g_autofree char *path = base_path(provider, g_uri_get_path(url));
	/* Any query but the one that Azure needs could be a credential. */
	bool is_harmless =
		g_uri_get_query(url) && matches("^api-version=[\\w-]+$", g_uri_get_query(url));
	g_autofree char *shown =
		g_uri_to_string_partial(url, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT |
						     (is_harmless ? 0 : G_URI_HIDE_QUERY));

	model->base_url =
		g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(url), g_uri_get_userinfo(url),
			   g_uri_get_host(url), g_uri_get_port(url), path, NULL, NULL);
	model->query = g_strdup(g_uri_get_query(url));
	model->is_vendors =
		g_ascii_strcasecmp(g_uri_get_host(url), strrchr(provider->origin, '/') + 1) == 0;
	model->spec =
		g_strconcat(provider->name, ":", model->name, given ? "@" : NULL, shown, NULL);
	add_url_secrets(model, url);
	return true;
}

/* A model's name may hold '@' too, so the URL is known by its scheme. */
static const char *find_url(const char *text)
{
	for (const char *at = strchr(text, '@'); at; at = strchr(at + 1, '@'))
		if (matches("^@https?://", at))
			return at + 1;
	return NULL;
}

static bool read_spec(kf_model *model, const char *spec, GError **error)
{
	size_t length = strcspn(spec, ":@");

	if (spec[length] != ':' || !g_utf8_validate(spec, -1, NULL))
		return kf_fail(error, KF_ERROR_INPUT,
			       "a model is PROVIDER:MODEL[@BASE_URL], as in "
			       "openai-chat:qwen@http://127.0.0.1:8080/v1");

	g_autofree char *provider = g_strndup(spec, length);
	const char *name = spec + length + 1;
	const char *url = find_url(name);

	if (!set_provider(model, provider, error))
		return false;
	model->name = url ? g_strndup(name, url - 1 - name) : g_strdup(name);
	if (kf_is_blank(model->name) || strstr(model->name, "://"))
		return kf_fail(error, KF_ERROR_INPUT,
			       "a model is %s:MODEL, or %s:MODEL@http[s]://HOST/PATH", provider,
			       provider);
	/* Taken for part of the name, a mistyped address would send the work to the vendor. */
	if (!url && matches(".@($|localhost|https?:|\\[|.*:\\d+(/|$)|[\\w-]+(\\.[\\w-]+){2}|"
			    "[\\w-]+\\.[\\w-]+/)",
			    name))
		return kf_fail(error, KF_ERROR_INPUT,
			       "the base URL after '@' must start with http:// or https://");
	return set_url(model, url, error);
}

static bool read_key(kf_model *model, GError **error)
{
	const kf_provider *provider = model->provider;

	for (size_t i = 0; i < G_N_ELEMENTS(provider->key_variables) && !model->key; i++) {
		const char *variable = provider->key_variables[i];

		if (!variable || kf_is_blank(g_getenv(variable)))
			continue;
		model->key_variable = variable;
		model->key = g_strstrip(g_strdup(g_getenv(variable)));
		g_ptr_array_add(model->secrets, g_strdup(model->key));
	}
	if (!model->key && model->is_vendors && model->secrets->len == 0)
		return kf_fail(error, KF_ERROR_INPUT, "%s needs a key: set %s", model->spec,
			       provider->key_variables[0]);
	for (const char *at = model->key; at && *at; at++)
		if (!g_ascii_isprint(*at))
			return kf_fail(error, KF_ERROR_INPUT,
				       "%s holds a line break or another character that no key has",
				       model->key_variable);
	return true;
}

static double setting(const json_t *settings, const char *key, double fallback)
{
	return json_object_get(settings, key) ? kf_json_number(settings, key) : fallback;
}

static bool read_settings(kf_model *model, const json_t *settings, GError **error)
{
	const char *effort = kf_json_string(settings, "effort");

	model->attempts = (json_int_t)CLAMP(setting(settings, "attempts", 8), 1, G_MAXINT);
	model->backoff = setting(settings, "backoff", 1);
	model->silence = setting(settings, "silence", 600);
	model->stream = !json_is_false(json_object_get(settings, "stream"));
	model->max_output_tokens = kf_json_int(settings, "max_output_tokens");
	model->effort = kf_is_blank(effort) ? NULL : g_ascii_strdown(effort, -1);
	if (model->backoff < 0 || model->silence <= 0 || model->max_output_tokens < 0)
		return kf_fail(error, KF_ERROR_INPUT,
			       "under 'requests' in the config, silence must be above 0, and "
			       "backoff and max_output_tokens at least 0");
	return true;
}

kf_model *kf_model_new(const char *spec, const json_t *settings, GError **error)
{
	g_autoptr(kf_model) model = g_new0(kf_model, 1);
	g_autofree char *trimmed = g_strstrip(g_strdup(spec));

	model->secrets = g_ptr_array_new_with_free_func(g_free);
	if (!read_spec(model, trimmed, error) || !read_key(model, error) ||
	    !read_settings(model, settings, error))
		return NULL;
	return g_steal_pointer(&model);
}

void kf_model_free(kf_model *model)
{
	if (!model)
		return;
	g_free(model->name);
	g_free(model->spec);
	g_free(model->base_url);
	g_free(model->query);
	g_free(model->key);
	g_ptr_array_unref(model->secrets);
	g_free(model->effort);
	g_free(model);
}

const char *kf_model_name(const kf_model *model)
{
	return model->name;
}

const char *kf_model_spec(const kf_model *model)
{
	return model->spec;
}

bool kf_model_takes(const kf_model *model, const char *extra)
{
	for (size_t i = 0; i < G_N_ELEMENTS(model->provider->extras); i++)
		if (g_strcmp0(model->provider->extras[i], extra) == 0)
			return !(model->refused_extras & 1u << i);
	return true;
}

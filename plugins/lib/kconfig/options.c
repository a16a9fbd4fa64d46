#include <string.h>

#include "lib/kconfig/model.h"

kf_options *kf_options_new(GBytes *image, const kf_arch *target)
{
	kf_options *options = g_new0(kf_options, 1);
	const model_header *header = g_bytes_get_data(image, NULL);

	options->image = g_bytes_ref(image);
	options->header = header;
	options->nodes = (const node *)(header + 1);
	options->rules = (const rule *)(options->nodes + header->node_count);
	options->symbols = (const symbol *)(options->rules + header->rule_count);
	options->texts = (const char *)(options->symbols + header->symbol_count);
	options->target = target;
	options->bounds = g_new0(uint8_t, header->symbol_count);
	return options;
}

void kf_options_free(kf_options *options)
{
	g_bytes_unref(options->image);
	g_free(options->bounds);
	g_free(options);
}

const char *kf_options_name(const kf_options *options, uint32_t id)
{
	return options->texts + options->symbols[id].name;
}

uint32_t kf_options_find(const kf_options *options, const char *name)
{
	uint32_t id = options->header->buckets[g_str_hash(name) % BUCKETS];

	while (id && strcmp(kf_options_name(options, id), name) != 0)
		id = options->symbols[id].next_in_bucket;
	return id;
}

const char *kf_options_doubt(const kf_options *options)
{
	return options->header->doubt ? options->texts + options->header->doubt : NULL;
}

static symbol_type type_of(const kf_options *options, const char *name)
{
	return options->symbols[kf_options_find(options, name)].type;
}

bool kf_options_has(const kf_options *options, const char *name)
{
	return type_of(options, name) != TYPE_UNDEFINED;
}

bool kf_options_is_text(const kf_options *options, const char *name)
{
	return type_of(options, name) == TYPE_TEXT;
}

static void format_demand(GString *text, const kf_options *options, const kf_demand *demand)
{
	static const char *const forms[][2] = {
		[KF_OFF] = { "!", "" },
		[KF_MODULE] = { "", "=m" },
		[KF_BUILT_IN] = { "", "=y" },
		[KF_ON] = { "", "" },
		[KF_OFF | KF_MODULE] = { "", "!=y" },
		[KF_OFF | KF_BUILT_IN] = { "", "!=m" },
	};
	unsigned values = demand->values;

	if (demand->is_unknown) {
		g_string_append_printf(text, "%s[%s]", forms[values][0], demand->name);
		return;
	}
	/* Where there is no "m", there is no need to tell it from the others. */
	if (type_of(options, demand->name) != TYPE_TRISTATE && values == KF_BUILT_IN)
		values = KF_ON;
	if (type_of(options, demand->name) != TYPE_TRISTATE && values == (KF_OFF | KF_MODULE))
		values = KF_OFF;
	g_string_append_printf(text, "%s%s%s", forms[values][0], demand->name, forms[values][1]);
}

char *kf_options_format(const kf_options *options, const kf_condition *condition)
{
	if (!condition->count || kf_condition_is_always(condition))
		return g_strdup(condition->count ? "y" : "n");

	GString *text = g_string_new(NULL);
	for (unsigned i = 0; i < condition->count; i++) {
		const kf_term *term = condition->terms[i];
		bool brackets = condition->count > 1 && term->count > 1;

		g_string_append_printf(text, "%s%s", i ? " || " : "", brackets ? "(" : "");
		for (unsigned j = 0; j < term->count; j++)
			format_demand(g_string_append(text, j ? " && " : ""), options,
				      &term->demands[j]);
		g_string_append(text, brackets ? ")" : "");
	}
	return g_string_free(text, FALSE);
}

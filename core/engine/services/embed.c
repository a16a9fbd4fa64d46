/* kflow_embed(). */
#include <kflow/plugin.h>

#include "engine/service.h"
#include "model/model.h"

#define STATE_KEY "embedding model"

static kf_model *embedding_model(kf_host *host, GError **error)
{
	const kf_config *config = kf_host_config(host);
	const char *spec = kf_json_string(kf_config_section(config, "models"), "embed");
	kf_model *model = g_datalist_get_data(kf_host_state(host), STATE_KEY);

	if (model)
		return model;
	if (!spec || g_str_equal(spec, "none")) {
		kf_fail(error, KF_ERROR_INPUT,
			"there is no model for embeddings: give --model embed=SPEC, or set "
			"models.embed in the config file");
		return NULL;
	}
	model = kf_model_new(spec, kf_config_section(config, "requests"), error);
	if (model)
		g_datalist_set_data_full(kf_host_state(host), STATE_KEY, model,
					 (GDestroyNotify)kf_model_free);
	return model;
}

static bool embed(kf_host *host, G_GNUC_UNUSED kf_call *call, const kf_message *request,
		  kf_message *reply, GError **error)
{
	kf_model *model = embedding_model(host, error);
	g_autoptr(kf_turn) turn =
		model ? kf_turn_take(&kf_host_commons(host)->requests, error) : NULL;
	json_t *vectors =
		turn ? kf_model_embed(model, json_object_get(request->json, "texts"), error) : NULL;

	if (vectors)
		reply->json = json_pack("{s:o}", "vectors", vectors);
	return vectors;
}

static const kf_service embed_service = {
	.name = "embed",
	.need = KFLOW_NEEDS_NETWORK,
	.serve = embed,
};
KF_SERVICE(embed_service);

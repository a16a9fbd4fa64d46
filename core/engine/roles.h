/* Which model serves each of a flow's roles. */
#pragma once

#include "engine/config.h"
#include "flow/flow.h"
#include "model/model.h"
#include "trajectory/store.h"

/* It writes the summaries of long histories, if it is given a model of its own. */
#define KF_SUMMARY_ROLE "summary"

typedef struct {
	kf_model *model, *fallback;
	bool model_is_down;
	/* In place of a model: the row of the run whose answers are replayed. */
	json_t *recording;
} kf_role;

typedef struct kf_roles kf_roles;

/*
 * CHOSEN is the command line's specs by role, with "default" for all. EARLIER, from
 * kf_roles_save(), takes the place of the config file if it is not NULL. Fails with KF_ERROR_INPUT
 * if the flow cannot do without a role that has no model.
 */
kf_roles *kf_roles_new(const kf_flow *flow, const json_t *chosen, const json_t *earlier,
		       kf_config *config, kf_store *store, GError **error);
/*
 * CHOSEN for a run that goes on with the setup EARLIER. A role that had no model stays without, or
 * the flow would leave the way that it has come.
 */
json_t *kf_roles_narrow(const json_t *chosen, const json_t *earlier);
void kf_roles_free(kf_roles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_roles, kf_roles_free)

/* NULL if the role has no model. */
kf_role *kf_roles_get(const kf_roles *roles, const char *name);
/* Every kf_model, fallbacks included. */
GPtrArray *kf_roles_models(const kf_roles *roles);
/* The number of the run that a role replays, or 0. */
gint64 kf_roles_recording(const kf_roles *roles);
/* {"models": {ROLE: SPEC}, "fallbacks": {ROLE: SPEC}}, with no credentials. */
json_t *kf_roles_save(const kf_roles *roles);

/* The user's config.yaml, with the command line's overrides. docs/configuration.md has the keys. */
#pragma once

#include "base/json.h"

typedef struct kf_config kf_config;

/* A missing file is an empty one. Fails with KF_ERROR_INPUT, giving each mistake's place. */
kf_config *kf_config_load(GError **error);
void kf_config_free(kf_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_config, kf_config_free)

/* A top-level section, checked and with its defaults filled in. Borrowed; never NULL. */
const json_t *kf_config_section(const kf_config *config, const char *name);
/* Overrides one key of a section. Takes VALUE. Fails with KF_ERROR_INPUT if it does not fit. */
bool kf_config_set(kf_config *config, const char *section, const char *key, json_t *value,
		   GError **error);

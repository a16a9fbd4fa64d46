/* One question to a model's server, asked as often as it takes. */
#pragma once

#include "model/model.h"

typedef struct {
	kf_model *model;
	const kf_model_observer *observer; /* or NULL */
	const char *path;                  /* below the base URL */
	/* Lends the body for one attempt. */
	const char *(*write)(const kf_model *model, void *data);
	/* Makes the result of a reply. After KF_ERROR_FAILED the server gets another chance. */
	json_t *(*read)(const kf_model *model, json_t *reply, void *data, GError **error);
	void *data;
} kf_exchange;

/* Fails as kf_model_ask() does, or with KF_ERROR_REFUSED and nothing but the server's reason. */
json_t *kf_exchange_run(const kf_exchange *exchange, GError **error);

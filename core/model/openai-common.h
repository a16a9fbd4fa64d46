/* What OpenAI's two formats share: the server, the key and embeddings. */
#pragma once

#include "model/provider.h"

char *kf_openai_embed_path(const kf_model *model);
json_t *kf_openai_embed_request(const kf_model *model, const json_t *texts);
json_t *kf_openai_embed_vectors(const json_t *reply);
void kf_openai_write_user(json_t *messages, const char *text);

/* clang-format off */
#define KF_OPENAI_COMMON				\
	.origin = "https://api.openai.com",		\
	.version = "/v1",				\
	.key_variables = { "OPENAI_API_KEY" },		\
	.key_header = "Authorization: Bearer ",		\
	.write_user = kf_openai_write_user,		\
	.embed_batch = 256,				\
	.embed_path = kf_openai_embed_path,		\
	.embed_request = kf_openai_embed_request,	\
	.embed_vectors = kf_openai_embed_vectors
/* clang-format on */

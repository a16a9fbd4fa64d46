/* Keeps a model's keys out of all that its server says. */
#pragma once

#include "model/model.h"

/* TEXT as one printable line of bounded length, without secrets. */
char *kf_secrets_quote(const kf_model *model, const char *text);
/* Changes VALUE in place. */
void kf_secrets_hide(const kf_model *model, json_t *value);

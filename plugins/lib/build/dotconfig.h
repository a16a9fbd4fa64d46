/* A kernel's .config, or a fragment of one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	GPtrArray *names;   /* without CONFIG_, in the order in which they were last set */
	GHashTable *values; /* as written after the '='; "n" for one that is not set */
	char *base;         /* from a line "# base: TARGET", or NULL */
	bool is_generated;  /* it has the header that kconfig writes */
} kf_dotconfig;

/* Skips lines that are about no option. Returns NULL, and *fault, for one that is garbled. */
kf_dotconfig *kf_dotconfig_parse(const char *text, char **fault);
void kf_dotconfig_free(kf_dotconfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_dotconfig, kf_dotconfig_free)

/* NAME may have the prefix CONFIG_. An option that is not mentioned is "n". */
const char *kf_dotconfig_get(const kf_dotconfig *config, const char *name);
bool kf_dotconfig_has(const kf_dotconfig *config, const char *name);
/* Whether it is a whole config, as opposed to a fragment. */
bool kf_dotconfig_is_full(const kf_dotconfig *config);
/* The options as kconfig writes them, so that all spellings of a file give one text. */
char *kf_dotconfig_format(const kf_dotconfig *config);

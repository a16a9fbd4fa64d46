/* Reads Kconfig files, one at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool kf_kconfig_is_file(const char *path);

/* Its statements (char *): continued lines joined, with no indentation, comment or help text. */
GPtrArray *kf_kconfig_statements(const char *text, size_t size);
/* The options (char *) that it defines, without CONFIG_. */
GPtrArray *kf_kconfig_symbols(const char *text, size_t size);

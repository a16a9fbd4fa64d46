/* People and lists, each once and at their present address. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

typedef struct {
	GHashTable *moved; /* from an old address, in lower case, to the one that .mailmap gives */
	GHashTable *seen;  /* names and addresses, in lower case */
} recipients;

recipients recipients_new(const char *mailmap);
void recipients_clear(recipients *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recipients, recipients_clear)

/* Appends "Name <address>" or "address", less any remark after it, to LIST if it is new. */
void recipients_add(recipients *self, json_t *list, const char *text);

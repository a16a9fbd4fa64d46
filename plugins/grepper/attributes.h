/* What the tree's .gitattributes files say about showing a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The states of the attribute "diff" that name no driver. */
#define DIFF_UNSPECIFIED ""
#define DIFF_TEXT "+"
#define DIFF_BINARY "-"

typedef struct attributes attributes;

attributes *attributes_new(void);
void attributes_free(attributes *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(attributes, attributes_free)

/* Adds the .gitattributes file at PATH. */
void attributes_add(attributes *all, const char *path, const char *text);
/* The name of a file's diff driver, or one of the states above. */
const char *attributes_diff(const attributes *all, const char *path);

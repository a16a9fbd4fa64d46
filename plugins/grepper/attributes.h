/* What the tree's .gitattributes files say about showing a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The states of the attribute "diff" that name no driver. */
#define DIFF_UNSPECIFIED ""
#define DIFF_TEXT "+"
#define DIFF_BINARY "-"

typedef struct attributes attributes;

/* The text of the .gitattributes file at PATH, or NULL if there is none. */
typedef char *attributes_reader(const char *path, void *data);

/* Each file is read when it is first needed. */
attributes *attributes_new(attributes_reader *read, void *data);
void attributes_free(attributes *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(attributes, attributes_free)

/* The name of a file's diff driver, or one of the states above. Any thread may ask. */
const char *attributes_diff(attributes *all, const char *path);

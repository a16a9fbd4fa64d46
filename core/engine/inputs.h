/* Inputs that come from files. */
#pragma once

#include "base/json.h"

/* Below what one message to a worker holds, with room for JSON's escapes. */
#define KF_INPUT_SIZE_LIMIT (48 << 20)

json_t *kf_input_read_text(const char *path, GError **error);

/* The folder of the file PATH, or NULL if that is a pipe or standard input. */
char *kf_input_folder(const char *path);
/* PATH, which a file in FOLDER names: beside that file if it is there, else in the current folder.
 */
char *kf_input_locate(const char *path, const char *folder);

/*
 * Adds to VALUES the members of GIVEN that they lack. "@path" becomes that file's text, and "@@" a
 * plain "@".
 */
bool kf_inputs_expand(const json_t *given, const char *folder, json_t *values, GError **error);

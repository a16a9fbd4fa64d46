/* Paths within a tree, by their spelling alone. The root is "". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether PATH is FOLDER or lies below it. */
bool kf_path_is_within(const char *path, const char *folder);
const char *kf_path_name(const char *path);
char *kf_path_folder(const char *path);
/* How many folders, from the root down, the two have in common. */
int kf_path_shared_folders(const char *a, const char *b);
/* Adds every folder above PATH but the root to a set that owns its strings. */
void kf_path_add_folders(GHashTable *set, const char *path);

/* PATH as seen from FOLDER, without ".", ".." and extra slashes. NULL if it leaves the tree. */
char *kf_path_resolve(const char *folder, const char *path);

/* Git's globs: '*' stays within one name, and a "**" stands for any number of folders. */
bool kf_path_matches(const char *glob, const char *path, bool any_case);

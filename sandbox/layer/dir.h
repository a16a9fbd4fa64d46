/*
 * Folders that a sandboxed command wrote: huge, deep, unreadable, full of links. These follow no
 * link, and let other tasks run as they go.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* With its parents, for the user alone. */
bool kf_dir_make(const char *path, GError **error);
/* Removes what it can. It goes on even if the task is cancelled. */
void kf_dir_remove(const char *path);

/* FOLDER is open on the entry's folder. PATH is relative to where the walk began. */
typedef struct {
	int folder;
	const char *name, *path;
	struct stat status;
} kf_dir_entry;

typedef bool kf_dir_visitor(const kf_dir_entry *entry, void *data, GError **error);

/* Visits each folder before its content, having made it readable. Fails past 64 levels. */
bool kf_dir_walk(const char *path, kf_dir_visitor *visit, void *data, GError **error);

/* How overlayfs marks a folder that hides those below it. */
bool kf_is_opaque(const char *path);

/* For loops of many small steps: gives other tasks a turn every few milliseconds. */
bool kf_take_turns(GError **error);

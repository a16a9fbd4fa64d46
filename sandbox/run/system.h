/* What a sandbox sees of the host: its programs and libraries, and the folders that were granted.
 */
#pragma once

#include "base/json.h"

typedef struct {
	GStrv shared, hidden; /* as in kf_sandbox_job */
	char *search_path;
} kf_system;

/* FOLDERS, an array or NULL, are those that the user granted. "~/" is the user's home. */
kf_system *kf_system_new(const json_t *folders, GError **error);
void kf_system_free(kf_system *system);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_system, kf_system_free)

/* Whether a sandbox sees the absolute PATH. */
bool kf_system_shows(const kf_system *system, const char *path);
/* A value that changes when the program NAME is replaced. One that is missing is a mistake. */
json_t *kf_system_identify(const kf_system *system, const char *name, GError **error);

/* Writing a run out. RUN is a row of `runs`. See docs/import-export.md. */
#pragma once

#include <stdio.h>

#include "trajectory/store.h"
#include "workspace/workspace.h"

/* Everything, as a bundle. */
bool kf_export_json(kf_store *store, const json_t *run, FILE *out, GError **error);

/* OpenTelemetry's JSON. Prompts, replies, arguments and results go in only WITH_CONTENT. */
bool kf_export_otlp(kf_store *store, const json_t *run, bool with_content, FILE *out,
		    GError **error);

/* Into FOLDER, which must be new or empty. WORKSPACE has the run's last edits, or is NULL. */
bool kf_export_files(kf_store *store, const json_t *run, kf_workspace *workspace,
		     const char *folder, GError **error);

/* The first diff that an action of the run gave as a result, or JSON null. */
json_t *kf_recorded_diff(kf_store *store, const json_t *run, GError **error);

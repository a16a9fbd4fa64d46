/* The repository's history as a sandbox sees it: its objects, one commit as HEAD, and no refs. */
#pragma once

#include "sandbox/backend.h"
#include "sandbox/layer/store.h"
#include "workspace/workspace.h"

#define KF_HISTORY_GIT_DIR "/in/.git"

/*
 * Writes a bare repository among DRAFT's inputs. Returns the kf_sandbox_mount of the object
 * folders that it borrows from, which last as long as the workspace.
 */
GPtrArray *kf_history_prepare(const kf_layer *draft, kf_workspace *workspace, GError **error);

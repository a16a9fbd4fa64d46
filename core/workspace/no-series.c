/* Stands in until patch/ has a library, so that everything but --patch can be used. */
#include "workspace/patch/series.h"

#if !defined(KF_HAS_PATCH)
kf_series *kf_series_read(const char *path, GError **error)
{
	kf_fail(error, KF_ERROR_INPUT, "cannot read %s: this build lacks the patch reader", path);
	return NULL;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define UNREACHED { g_assert_not_reached(); }
void kf_series_free(kf_series *series) UNREACHED
bool kf_series_apply(const kf_series *series, kf_tree *tree, GError **error) UNREACHED
size_t kf_series_length(const kf_series *series) UNREACHED
const kf_patch_info *kf_series_info(const kf_series *series, size_t index) UNREACHED
const GPtrArray *kf_series_notes(const kf_series *series) UNREACHED
const char *kf_series_base_commit(const kf_series *series) UNREACHED
GBytes *kf_series_save(const kf_series *series) UNREACHED
kf_series *kf_series_load(GBytes *saved, GError **error) UNREACHED
#endif

/*
 * Whether a kernel compiles a file or a line, and under which options: docs/kbuild.md. Link
 * kf_kbuild, and declare KF_SEARCH_NEEDS.
 *
 * A condition from here may lack some ways to compile the code. But if kf_options_rule_out() holds
 * for it, the whole tree was searched for other ways, and there is none.
 */
#pragma once

#include "lib/kbuild/guards.h"
#include "lib/search/search.h"

typedef struct kf_kbuild kf_kbuild;

/* It sees the files as they are now, and must not outlive the call. NULL after an error. */
kf_kbuild *kf_kbuild_open(kflow_call *call, kflow_side side, const kf_arch *target);
void kf_kbuild_close(kf_kbuild *kbuild);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_kbuild, kf_kbuild_close)

kf_options *kf_kbuild_options(const kf_kbuild *kbuild);
kf_pool *kf_kbuild_pool(const kf_kbuild *kbuild);
/* Whether a search failed or was cancelled. The call has the error, and no answer counts. */
bool kf_kbuild_has_failed(const kf_kbuild *kbuild);

typedef struct {
	const kf_condition *when;
	const char *source; /* a Makefile that names it, or a file that includes it; or NULL */
} kf_inclusion;

/* Says that PATH will be asked about, so that one search of the tree serves several files. */
void kf_kbuild_expect(kf_kbuild *kbuild, const char *path);
kf_inclusion kf_kbuild_file(kf_kbuild *kbuild, const char *path);
/* From the Makefiles above it alone. That takes no search, and is no proof. */
const kf_condition *kf_kbuild_guess(kf_kbuild *kbuild, const char *path);
/* Of the code in PATH that stands under GUARD, a kf_region's condition. */
const kf_condition *kf_kbuild_code(kf_kbuild *kbuild, const char *path, const kf_condition *guard);

/* Whether it is in a folder of headers that all of the kernel can include. */
bool kf_is_public_header(const char *path);
/* Whether it is neither in another architecture's folder nor among the tools and documents. */
bool kf_is_in_kernel(const kf_arch *target, const char *path);

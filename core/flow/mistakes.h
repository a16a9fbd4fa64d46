/* Gathers the mistakes in a file, so that the user hears of all of them at once. */
#pragma once

#include "base/error.h"

typedef struct {
	const char *file;      /* interned */
	unsigned line, column; /* from 1 */
} kf_place;

typedef struct kf_mistakes kf_mistakes;

kf_mistakes *kf_mistakes_new(void);
void kf_mistakes_free(kf_mistakes *mistakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_mistakes, kf_mistakes_free)

void kf_mistake(kf_mistakes *mistakes, kf_place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* If there are any, fails with KF_ERROR_INPUT and a line "FILE:LINE:COLUMN: ..." for each. */
bool kf_mistakes_check(kf_mistakes *mistakes, GError **error);

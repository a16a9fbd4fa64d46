/* One patch of a series, and the series as its readers fill it. */
#pragma once

#include "workspace/patch/diff.h"
#include "workspace/patch/series.h"

/* Of the mails, commits or files that a series is taken from. */
#define KF_PATCH_COUNT_LIMIT 100000

typedef struct {
	kf_patch_info info;
	char *file_name; /* in a folder; else "" */
	GBytes *text;
	kf_diff *diff;
	int level;    /* from a quilt series file, or KF_STRIP_UNKNOWN */
	kf_side from; /* KF_NEW if that file says -R */
} kf_patch;

/* TEXT need not hold a diff. All of the info is "". */
kf_patch *kf_patch_new(GBytes *text, GError **error);
void kf_patch_free(kf_patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_patch, kf_patch_free)
GPtrArray *kf_patch_array_new(void);

/* Replaces *FIELD, a part of a patch's info, by TEXT made valid UTF-8 with LF line ends. */
void kf_patch_set(char **field, kf_span text);
void kf_patch_set_string(char **field, const char *text);

struct kf_series {
	char *name;
	GPtrArray *patches;
	GPtrArray *notes;
	GString *other_mails; /* those of its input that gave no patch, as an mboxrd */
	char *base_commit;
	char *wanted; /* the Message-ID that the user gave, or NULL */
};

kf_series *kf_series_new(const char *name);
void kf_series_note(kf_series *series, const char *format, ...) G_GNUC_PRINTF(2, 3);

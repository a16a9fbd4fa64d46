/* The literal texts without which a line cannot match an expression. */
#pragma once

#include "lib/ere/ere.h"

typedef enum {
	KF_CLUE_TEXT,
	KF_CLUE_ALL, /* of its parts; with none, it says nothing */
	KF_CLUE_ANY,
} kf_clue_kind;

typedef struct {
	kf_clue_kind kind;
	char *text; /* bytes; a newline stands for the start or the end of the line */
	GPtrArray *parts;
} kf_clue;

kf_clue *kf_clue_new(kf_clue_kind kind);
kf_clue *kf_clue_of_text(const char *text);
/* What a line must hold to match one of ALTERNATIVES (kf_ere). */
kf_clue *kf_clue_of(const GPtrArray *alternatives);
void kf_clue_free(kf_clue *clue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_clue, kf_clue_free)

/* A few texts (char *), as long as can be, one of which the line must hold. NULL if none is sure.
 */
GPtrArray *kf_clue_best_texts(const kf_clue *clue);

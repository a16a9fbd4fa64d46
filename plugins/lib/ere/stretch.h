/*
 * A clue for expressions with no literal text: [0-9]{40} needs forty digits in a row, and to find
 * them it is enough to look at every fortieth byte.
 */
#pragma once

#include "lib/ere/ere.h"

typedef struct {
	size_t length; /* 0 if no stretch is worth looking for */
	bool members[256];
} kf_stretch;

/* The rarest stretch that every match of ERE holds. */
void kf_stretch_of(const kf_ere *ere, kf_stretch *stretch);
/* Where the first one starts, or NULL. */
const char *kf_stretch_find(const kf_stretch *stretch, const char *text, const char *end);

#include "lib/ere/stretch.h"

/* Small letters and blanks are so common that it takes this many to be as rare as another byte. */
#define COMMON_LENGTH 8
#define LONGEST 4096

/* Any byte beyond ASCII may be part of a member. */
static kf_stretch stretch_of_set(const kf_ere_set *set, size_t length)
{
	kf_stretch stretch = { .length = length };

	for (int c = 0; c < 256; c++)
		stretch.members[c] = c >= 128 || (c != '\n' && set->ascii[c] != set->negated);
	return stretch;
}

static size_t rarity(const kf_stretch *stretch)
{
	bool common = stretch->members['e'] || stretch->members[' '];

	return common ? stretch->length / COMMON_LENGTH : stretch->length;
}

static void consider(const kf_ere *ere, size_t copies, kf_stretch *best)
{
	if (ere->kind == KF_ERE_SET) {
		kf_stretch stretch = stretch_of_set(ere->set, copies);

		if (rarity(&stretch) > rarity(best))
			*best = stretch;
	} else if (ere->kind == KF_ERE_REPEAT) {
		consider(ere->children->pdata[0], MIN(copies * ere->min, LONGEST), best);
	} else if (ere->children->len == 1) {
		consider(ere->children->pdata[0], copies, best);
	} else if (ere->kind == KF_ERE_SEQUENCE) {
		for (unsigned i = 0; i < ere->children->len; i++)
			consider(ere->children->pdata[i], MIN(copies, 1), best);
	}
}

void kf_stretch_of(const kf_ere *ere, kf_stretch *stretch)
{
	*stretch = (kf_stretch){ 0 };
	consider(ere, 1, stretch);
}

const char *kf_stretch_find(const kf_stretch *stretch, const char *text, const char *end)
{
	const guint8 *bytes = (const guint8 *)text;
	const bool *in = stretch->members;
	size_t length = stretch->length, size = end - text;

	for (size_t last = length - 1; last < size;) {
		size_t found = 0;

		if (last + 3 * length < size &&
		    !(in[bytes[last]] + in[bytes[last + length]] + in[bytes[last + 2 * length]] +
		      in[bytes[last + 3 * length]])) {
			last += 4 * length;
			continue;
		}
		while (found < length && in[bytes[last - found]])
			found++;
		if (found == length)
			return text + last + 1 - length;
		last += length - found;
	}
	return NULL;
}

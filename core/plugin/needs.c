#include "plugin/needs.h"

/* In the order of their bits. */
static const char *const names[] = {
	"read", "edit", "cache", "data", "inputs", "sandbox", "network", "shared",
};
G_STATIC_ASSERT(KFLOW_NEEDS_SHARED == 1 << (G_N_ELEMENTS(names) - 1));

json_t *kf_needs_list(unsigned needs)
{
	json_t *list = json_array();

	for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
		if (needs & 1U << bit)
			json_array_append_new(list, json_string(names[bit]));
	return list;
}

bool kf_needs_check(unsigned declared, unsigned wanted, GError **error)
{
	unsigned missing = wanted & ~declared;

	if (!missing)
		return true;

	g_autofree char *flag = g_ascii_strup(names[g_bit_nth_lsf(missing, -1)], -1);
	return kf_fail(error, KF_ERROR_FAILED, "the plugin has not declared KFLOW_NEEDS_%s", flag);
}

#include <string.h>

#include "lib/crash/pattern.h"
#include "lib/taxonomy/fix.h"

const char *kf_locality_name(kf_locality locality)
{
	static const char *const names[] = {
		[KF_SAME_FUNCTION] = "same-function",     [KF_SAME_FILE] = "same-file",
		[KF_SAME_DIRECTORY] = "same-directory",   [KF_SAME_SUBSYSTEM] = "same-subsystem",
		[KF_OTHER_SUBSYSTEM] = "other-subsystem", [KF_LOCALITY_UNKNOWN] = "unknown",
	};

	return names[locality];
}

/* The top folder, but two levels of drivers/, fs/ and arch/. include/net/ is part of net. */
static char *subsystem_of(const char *path)
{
	static const char subsystem[] = "^(?:include/(?=(?:net|sound|crypto)/))?"
					"((?:drivers|fs|arch)/[^/]+(?=/)|[^/]*)";

	return kf_pattern_extract(subsystem, path);
}

static bool in_same(char *(*part)(const char *), const char *a, const char *b)
{
	g_autofree char *of_a = part(a);
	g_autofree char *of_b = part(b);

	return g_str_equal(of_a, of_b);
}

static kf_locality distance(const kf_fix_file *changed, const char *file, const char *function)
{
	if (g_str_equal(changed->path, file))
		return function && g_ptr_array_find_with_equal_func(changed->functions, function,
								    g_str_equal, NULL)
			       ? KF_SAME_FUNCTION
			       : KF_SAME_FILE;
	if (in_same(g_path_get_dirname, changed->path, file))
		return KF_SAME_DIRECTORY;
	return in_same(subsystem_of, changed->path, file) ? KF_SAME_SUBSYSTEM : KF_OTHER_SUBSYSTEM;
}

/* The nearer of BEST and the fix's distance from one place. */
static kf_locality nearer(kf_locality best, const kf_fix *fix, const char *file,
			  const char *function)
{
	for (unsigned i = 0; file && best != KF_SAME_FUNCTION && i < fix->files->len; i++) {
		kf_locality this = distance(fix->files->pdata[i], file, function);

		best = MIN(best, this);
	}
	return best;
}

kf_locality kf_fix_site_locality(const kf_fix *fix, const kf_crash *crash)
{
	if (!crash || !crash->guilty_file)
		return KF_LOCALITY_UNKNOWN;

	kf_locality best = nearer(KF_LOCALITY_UNKNOWN, fix, crash->guilty_file, crash->function);

	/* The title names the outer function, where the innermost in that file may be inlined. */
	for (unsigned i = 0; i < crash->frames->len; i++) {
		const kf_frame *frame = crash->frames->pdata[i];

		if (g_strcmp0(frame->file, crash->guilty_file) == 0)
			return nearer(best, fix, frame->file, frame->function);
	}
	return best;
}

kf_locality kf_fix_stack_locality(const kf_fix *fix, const kf_crash *crash)
{
	if (!crash)
		return KF_LOCALITY_UNKNOWN;

	const GPtrArray *stacks[] = { crash->frames, crash->alloc_frames, crash->free_frames,
				      crash->other_frames };
	kf_locality best = kf_fix_site_locality(fix, crash);

	for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++)
		for (unsigned j = 0; j < stacks[i]->len; j++) {
			const kf_frame *frame = stacks[i]->pdata[j];

			best = nearer(best, fix, frame->file, frame->function);
		}
	return best;
}

#include "sandbox/vm/build-guest.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "sandbox/vm/hardware.h"
#include "sandbox/vm/request.h"

#define BOOT_TIME 600

/* clang-format off */
static const char *const needed_modules[] = {
	"virtio_pci", "virtio_mmio", "virtio_console", "virtio_blk", "9pnet_virtio", "9p",
	"crc32c_generic", "ext4", "overlay", NULL,
};
/* clang-format on */

/* ROOT/boot/vmlinuz-RELEASE has its modules in ROOT/lib/modules/RELEASE, or they lie beside it. */
static char *find_module_list(const char *kernel)
{
	g_autofree char *folder = g_path_get_dirname(kernel);
	g_autofree char *name = g_path_get_basename(kernel);
	const char *dash = strchr(name, '-');
	const char *const places[] = { ".", "../lib/modules", "../usr/lib/modules" };

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *list = g_build_filename(
			folder, places[i], i && dash ? dash + 1 : "", "modules.order", NULL);

		if (g_file_test(list, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&list);
	}
	return NULL;
}

static bool lists_9p(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "/9pnet_virtio.");
}

/* Kernels for clouds often leave 9p out. */
static bool check_kernel(const char *kernel, GError **error)
{
	if (access(kernel, R_OK) < 0)
		return kf_fail_errno(error, "cannot read %s", kernel);

	g_autofree char *list = find_module_list(kernel);
	if (!list)
		return kf_fail(error, KF_ERROR_FAILED, "cannot find the modules of %s", kernel);

	g_autofree char *folder = g_path_get_dirname(list);
	return lists_9p(folder, "modules.order") || lists_9p(folder, "modules.builtin") ||
	       kf_fail(error, KF_ERROR_FAILED, "%s has no 9p", kernel);
}

static int newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static char *find_kernel(GError **error)
{
	g_autofree char *unpacked = kf_home_path(KF_HOME_CACHE, "guest-kernel");
	g_autofree char *pattern = g_build_filename(unpacked, "boot/vmlinuz-*", NULL);
	g_autofree char *own = kf_prefix_path("share/kflow/guest-kernel/boot/vmlinuz-*");
	char *kernel = NULL;
	glob_t found;

	glob("/boot/vmlinuz-*", 0, NULL, &found);
	glob("/usr/lib/modules/*/vmlinuz", GLOB_APPEND, NULL, &found);
	glob(pattern, GLOB_APPEND, NULL, &found);
	glob(own, GLOB_APPEND, NULL, &found);
	if (found.gl_pathc)
		qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), newest_first);
	for (size_t i = 0; !kernel && i < found.gl_pathc; i++)
		if (check_kernel(found.gl_pathv[i], NULL))
			kernel = g_strdup(found.gl_pathv[i]);
	globfree(&found);

	if (!kernel)
		kf_fail(error, KF_ERROR_FAILED,
			"/boot has no readable kernel with 9p to build under: unpack your distribution's "
			"linux-image package into %s with `dpkg -x`, or set sandbox.guest_kernel",
			unpacked);
	return kernel;
}

static char *choose_kernel(const json_t *settings, GError **error)
{
	const char *chosen = kf_json_string(settings, "guest_kernel");

	if (!chosen || !*chosen)
		return find_kernel(error);

	g_autofree char *real = realpath(chosen, NULL);
	if (check_kernel(real ? real : chosen, error))
		return g_steal_pointer(&real);
	kf_fail_in(error, "sandbox.guest_kernel");
	return NULL;
}

/* A distribution may split its modules over packages, and list them all. */
static char *any_path(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *layer, const char *path,
		      GError **error)
{
	return g_strdup(error || g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL);
}

json_t *kf_vm_build_guest(const json_t *settings, GError **error)
{
	const kf_arch *arch = kf_arch_of_host();

	if (!arch) {
		kf_fail(error, KF_ERROR_FAILED, "builds run in a VM only on amd64 and arm64 hosts");
		return NULL;
	}

	g_autofree char *kernel = choose_kernel(settings, error);
	g_autofree char *list = kernel ? find_module_list(kernel) : NULL;
	g_autoptr(json_t) modules = json_array();
	if (!list ||
	    !kf_vm_find_modules(&(kf_vm_client){ .resolve = any_path }, NULL, list, modules, error))
		return NULL;

	json_t *load = json_array();
	for (const char *const *name = needed_modules; *name; name++)
		json_array_append_new(load, json_string(*name));
	return json_pack("{s:s, s:o, s:O, s:o, s:i, s:s, s:i}", "Arch", arch->name, "Kernel",
			 kf_json_text(kernel, -1), "Modules", modules, "Load", load, "Cpus", 1,
			 "Cmdline", "mitigations=off init_on_alloc=0 cryptomgr.notests", "BootTime",
			 BOOT_TIME);
}

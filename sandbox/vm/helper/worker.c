/*
 * Serves these requests. A VM lasts from "boot" or "restore" to the end of "save" or "run".
 *
 *   describe
 *   boot      Machine, Home (a folder for what "restore" needs), Silence
 *   save      Home
 *   restore   Machine, Home, Port
 *   run       the job, with Stream to get {"Stream": true} messages and Trees to fetch
 */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "base/channel.h"
#include "base/util.h"
#include "sandbox/vm/helper/helper.h"
#include "sandbox/vm/machine/disk.h"
#include "sandbox/vm/machine/domain.h"
#include "sandbox/vm/machine/initramfs.h"
#include "sandbox/vm/machine/tree.h"
#include "sandbox/vm/machine/unpack.h"
#include "sandbox/vm/machine/watch.h"
#include "sandbox/vm/pool.h"

#define KERNEL_LIMIT ((guint64)4 << 30)
#define IMAGE_LIMIT ((guint64)256 << 30)

struct worker {
	kf_hypervisor *hypervisor;
	const char *folder;
	const char *disk; /* the writable one of the running VM */
	bool keeps_vm;    /* after this request */
};

/* What a machine's Home holds. */
typedef struct {
	char *kernel, *initramfs, *image, *overlay, *memory;
} home;

static home home_of(const json_t *request)
{
	const char *folder = kf_json_string(request, "Home");

	return (home){
		g_build_filename(folder, "kernel", NULL),
		g_build_filename(folder, "initramfs", NULL),
		g_build_filename(folder, "image", NULL),
		g_build_filename(folder, "overlay", NULL),
		g_build_filename(folder, "memory", NULL),
	};
}

static void home_clear(home *files)
{
	g_free(files->kernel);
	g_free(files->initramfs);
	g_free(files->image);
	g_free(files->overlay);
	g_free(files->memory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(home, home_clear)

static json_int_t mebibytes_in(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 ? info.st_size >> 20 : 0;
}

/* Saving and restoring cost time for each page, so a small kernel gets a small machine. */
static void choose_memory(json_t *machine, const home *files)
{
	json_int_t for_kernel = MIN(384 + 64 * mebibytes_in(files->kernel), KF_VM_USUAL_MEMORY_MIB);

	if (kf_json_string(machine, "Image"))
		for_kernel = MAX(for_kernel, 2048);
	if (!kf_json_int(machine, "Memory"))
		json_object_set_new(machine, "Memory",
				    json_integer(for_kernel + 3 * mebibytes_in(files->initramfs)));
}

/* QEMU would run anything, and hang. */
static bool check_kernel(const json_t *machine, const char *path, GError **error)
{
	const kf_arch *arch = kf_arch_named(kf_json_string(machine, "Arch"));
	kf_autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[5] = "";

	if (pread(fd, magic, 4, arch->magic_at) == 4 && g_str_equal(magic, arch->magic))
		return true;
	return kf_fail(error, KF_ERROR_MISTAKE, "%s is not a kernel for %s; give its %s",
		       kf_json_string(machine, "Kernel"), arch->name, arch->image_name);
}

static bool prepare(json_t *machine, const home *files, GError **error)
{
	const char *image = kf_json_string(machine, "Image");
	g_autofree char *uuid = g_uuid_string_random();

	if (!kf_unpack_file(kf_json_string(machine, "Kernel"), files->kernel, KERNEL_LIMIT,
			    error) ||
	    !check_kernel(machine, files->kernel, error) ||
	    !kf_initramfs_write(machine, files->initramfs, error))
		return false;
	if (image && kf_is_packed(image)) {
		if (!kf_unpack_file(image, files->image, IMAGE_LIMIT, error))
			return false;
		json_object_set_new(machine, "Image", json_string(files->image));
	}
	json_object_set_new(machine, "Uuid", json_string(uuid));
	choose_memory(machine, files);
	return true;
}

static bool add_disk(kf_domain *domain, const char *path, GError **error)
{
	kf_disk image;

	if (kf_json_bool(domain->machine, "ScratchDisk")) {
		domain->disk = path;
		return kf_disk_create_scratch(path, error);
	}
	domain->image = kf_json_string(domain->machine, "Image");
	if (!domain->image)
		return true;
	if (!kf_disk_inspect(domain->image, &image, error))
		return kf_fail_in(error, "Image");
	domain->disk = path;
	domain->image_format = image.format;
	return kf_disk_create_overlay(path, image.size, error);
}

static bool start(struct worker *worker, const json_t *machine, const home *files, GError **error)
{
	kf_domain domain = {
		.machine = machine,
		.kernel = files->kernel,
		.initramfs = files->initramfs,
		.sockets = worker->hypervisor->temporary,
		.as_caller = worker->hypervisor->changes_user,
	};

	if (!add_disk(&domain, worker->disk, error))
		return false;

	g_autofree char *xml = kf_domain_xml(&domain);
	return kf_hypervisor_boot(worker->hypervisor, xml, error);
}

/* The random names in the paths of a VM's sockets and disk, by which one helper's differ. */
static json_t *own_names(const struct worker *worker)
{
	g_autofree char *of_sockets = g_path_get_basename(worker->hypervisor->temporary);
	g_autofree char *of_disk = g_path_get_basename(worker->folder);

	return json_pack("[ss]", of_sockets, of_disk);
}

static json_t *boot(struct worker *worker, json_t *request, GError **error)
{
	json_t *machine = json_object_get(request, "Machine");
	g_auto(home) files = home_of(request);

	if (!prepare(machine, &files, error) || !start(worker, machine, &files, error))
		return NULL;

	kf_guest *guest = worker->hypervisor->guest;
	json_t *reply = kf_watch_boot(guest, kf_json_number(machine, "BootTime"),
				      kf_json_number(request, "Silence"));

	worker->keeps_vm = kf_json_bool(reply, "Booted");
	json_object_set_new(machine, "Names", own_names(worker));
	json_object_set(reply, "Machine", machine);
	json_object_set_new(reply, "Port", json_integer(kf_guest_port(guest)));
	return reply;
}

static json_t *save(struct worker *worker, json_t *request, GError **error)
{
	g_auto(home) files = home_of(request);

	if (!kf_hypervisor_save(worker->hypervisor, files.memory, error))
		return NULL;
	if (g_file_test(worker->disk, G_FILE_TEST_EXISTS) &&
	    rename(worker->disk, files.overlay) < 0) {
		kf_fail_errno(error, "cannot keep the VM's disk");
		return NULL;
	}
	return json_object();
}

static json_t *restore(struct worker *worker, json_t *request, GError **error)
{
	const json_t *machine = json_object_get(request, "Machine");
	g_auto(home) files = home_of(request);
	g_autoptr(json_t) names = own_names(worker);
	g_autoptr(json_t) renames = json_object();

	for (size_t i = 0; i < json_array_size(names); i++)
		json_object_set(
			renames,
			json_string_value(json_array_get(json_object_get(machine, "Names"), i)),
			json_array_get(names, i));
	if (kf_json_string(machine, "Image") &&
	    !kf_unpack_file(files.overlay, worker->disk, IMAGE_LIMIT, error))
		return NULL;
	if (!kf_hypervisor_restore(worker->hypervisor, files.memory,
				   kf_json_string(machine, "Uuid"), renames, error))
		return NULL;
	kf_guest_set_port(worker->hypervisor->guest, kf_json_int(request, "Port"));
	worker->keeps_vm = true;
	return json_object();
}

static void stream(const char *bytes, size_t size)
{
	g_autoptr(json_t) notice = json_pack("{s:b}", "Stream", true);
	g_autoptr(GBytes) content = g_bytes_new_static(bytes, size);

	kf_channel_send(KF_VM_CHANNEL, notice, content, KF_NEVER, NULL);
}

static json_t *run(struct worker *worker, json_t *job, GError **error)
{
	kf_guest *guest = worker->hypervisor->guest;
	g_autoptr(json_t) result =
		kf_watch_run(guest, job, kf_json_bool(job, "Stream") ? stream : NULL, error);

	if (!result)
		return NULL;
	if (!g_str_equal(kf_json_string(result, "Status"), "exited"))
		return kf_hypervisor_check(worker->hypervisor, error) ? g_steal_pointer(&result)
								      : NULL;
	kf_json_each_member(to, json_object_get(job, "Trees"))
		if (!kf_guest_fetch_tree(guest, kf_json_key(to), json_string_value(to), error))
			return NULL;
	return g_steal_pointer(&result);
}

static json_t *serve(struct worker *worker, json_t *request, GError **error)
{
	static const struct {
		const char *name;
		json_t *(*serve)(struct worker *worker, json_t *request, GError **error);
	} verbs[] = { { "boot", boot }, { "save", save }, { "restore", restore }, { "run", run } };

	if (!kf_hypervisor_connect(worker->hypervisor, error))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
		if (!g_strcmp0(kf_json_string(request, "Do"), verbs[i].name))
			return verbs[i].serve(worker, request, error);
	return kf_hypervisor_describe(worker->hypervisor);
}

void kf_worker_serve(kf_hypervisor *hypervisor, const char *folder)
{
	g_autofree char *disk = g_build_filename(folder, "disk", NULL);
	g_auto(kf_message) request = { 0 };

	while (kf_channel_receive(KF_VM_CHANNEL, &request, KF_NEVER, NULL)) {
		struct worker worker = { hypervisor, folder, disk, false };
		g_autoptr(GError) error = NULL;
		g_autoptr(json_t) reply = serve(&worker, request.json, &error);

		if (!reply)
			reply = kf_message_from_error(error);
		if (worker.keeps_vm)
			json_object_set_new(reply, "KeepsVm", json_true());
		kf_channel_send(KF_VM_CHANNEL, reply, NULL, KF_NEVER, NULL);
		/* Only now, so that nobody waits for it. */
		if (!worker.keeps_vm) {
			kf_hypervisor_discard(hypervisor);
			g_unlink(disk);
		}
	}
}

/*
 * A sandbox job in a VM. Host folders are shared read-only, which QEMU enforces. The guest stacks
 * a disk of its own on them, and at the end sends back what was written there.
 */
#include <string.h>

#include "base/machine.h"
#include "base/text.h"
#include "sandbox/guest/protocol.h"
#include "sandbox/vm/build-guest.h"
#include "sandbox/vm/hardware.h"
#include "sandbox/vm/kvm.h"
#include "sandbox/vm/vm.h"

/* In the guest. */
#define ROOT "/sandbox"
#define DISK "/disk"
#define SHARES "/shares"

#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,cache=loose,msize=512000,access=any"
#define CONSOLE_SHOWN 2000
#define YEAR (365 * 86400) /* the job's deadline is kept here, not by the helper */

/* What the machine shares, and what its guest is told. */
struct plan {
	json_t *shares, *setup, *files, *trees;
};

static json_t *list_of(const char *const *words)
{
	json_t *list = json_array();

	for (; *words; words++)
		json_array_append_new(list, kf_json_text(*words, -1));
	return list;
}

static void order(const struct plan *plan, enum kf_frame_type type, const char *const *words)
{
	json_array_append_new(plan->setup,
			      json_pack("{s:i, s:o}", "Type", type, "Words", list_of(words)));
}
#define ORDER(PLAN, TYPE, ...) order(PLAN, TYPE, (const char *[]){ __VA_ARGS__, NULL })

static void share(const struct plan *plan, const char *folder, const char *target)
{
	g_autofree char *tag = g_strdup_printf("share%zu", json_object_size(plan->shares));

	json_object_set_new(plan->shares, tag, kf_json_text(folder, -1));
	ORDER(plan, KF_MOUNT, tag, target, "9p", SHARE_OPTIONS);
}

static void plan_shared(const struct plan *plan, const char *path)
{
	g_autofree char *inside = g_strconcat(ROOT, path, NULL);
	g_autofree char *link = g_file_read_link(path, NULL);

	/* Of links, only the like of /bin to usr/bin are sure to lead somewhere inside. */
	if (link && strrchr(path, '/') == path && g_str_has_prefix(link + (*link == '/'), "usr/"))
		ORDER(plan, KF_SYMLINK, link, inside);
	else if (g_file_test(path, G_FILE_TEST_IS_DIR))
		share(plan, path, inside);
	else
		json_array_append_new(plan->files,
				      json_pack("{s:o, s:o}", "Name", kf_json_text(inside, -1),
						"Path", kf_json_text(path, -1)));
}

static void plan_mount(const struct plan *plan, const kf_sandbox_mount *mount)
{
	g_autofree char *target = g_strconcat(ROOT, mount->target, NULL);
	g_autoptr(GString) options = g_string_new("userxattr,lowerdir=");

	if (!mount->upper && !mount->lower[1]) {
		share(plan, mount->lower[0], target);
		return;
	}
	for (size_t i = 0; mount->lower[i]; i++) {
		g_autofree char *lower = g_strdup_printf(SHARES "%s%zu", mount->target, i);

		share(plan, mount->lower[i], lower);
		g_string_append_printf(options, "%s%s", i ? ":" : "", lower);
	}
	if (mount->upper) {
		g_autofree char *upper = g_strconcat(DISK, mount->target, "/upper", NULL);
		g_autofree char *work = g_strconcat(DISK, mount->target, "/work", NULL);

		ORDER(plan, KF_FOLDER, upper);
		ORDER(plan, KF_FOLDER, work);
		g_string_append_printf(options, ",upperdir=%s,workdir=%s,volatile", upper, work);
		if (!mount->discarded)
			json_object_set_new(plan->trees, upper, kf_json_text(mount->upper, -1));
	}
	ORDER(plan, KF_MOUNT, "overlay", target, "overlay", options->str);
}

static void plan_job(const struct plan *plan, const kf_sandbox_job *job)
{
	static const char disk_tmp[] = DISK "/tmp", tmp[] = ROOT "/tmp", proc[] = ROOT "/proc";

	ORDER(plan, KF_MOUNT, "/dev/vda", DISK, "ext4", "");
	ORDER(plan, KF_FOLDER, disk_tmp);
	ORDER(plan, KF_MOUNT, disk_tmp, tmp, "bind", "");
	ORDER(plan, KF_MOUNT, "proc", proc, "proc", "");
	ORDER(plan, KF_DEVICES, ROOT);
	for (const char *const *path = job->shared; *path; path++)
		plan_shared(plan, *path);
	for (const char *const *path = job->hidden; *path; path++) {
		g_autofree char *inside = g_strconcat(ROOT, *path, NULL);

		ORDER(plan, KF_MOUNT, "tmpfs", inside, "tmpfs", "");
	}
	for (size_t i = 0; i < job->mount_count; i++)
		plan_mount(plan, &job->mounts[i]);
}

/* Returns the request for "run", having fitted MACHINE to it. */
static json_t *translate(const kf_sandbox_job *job, json_t *machine)
{
	struct plan plan = { json_object(), json_array(), json_array(), json_object() };
	unsigned cpus = CLAMP(job->cpus, 1, 128);
	/* Linking a large kernel takes gigabytes. Only what the guest touches costs anything. */
	json_int_t memory = MIN(4096 + 768 * cpus, kf_machine_memory_mib() / 2);

	plan_job(&plan, job);
	json_object_update_new(machine,
			       json_pack("{s:o, s:b, s:i, s:I}", "Shares", plan.shares,
					 "ScratchDisk", true, "Cpus", cpus, "Memory", memory));
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:o, s:i, s:b}", "Setup", plan.setup,
			 "Files", plan.files, "Trees", plan.trees, "Command", list_of(job->argv),
			 "Env", list_of(job->env), "Root", ROOT, "Folder",
			 kf_json_text(job->folder, -1), "Time", YEAR, "Stream", true);
}

static bool fail_with_console(const json_t *reply, GError **error)
{
	const char *console = kf_json_string(reply, "Console");
	size_t length = strlen(console);
	g_autofree char *end = kf_text_printable(console + length - MIN(length, CONSOLE_SHOWN));

	return kf_fail(error, KF_ERROR_FAILED, "the VM for builds failed: %s\n%s",
		       kf_json_string(reply, "Reason"), end);
}

static bool run_in(kf_vm_helper *helper, const json_t *request, const kf_sandbox_job *job,
		   int *status, GError **error)
{
	g_autoptr(json_t) result = kf_vm_helper_ask(helper, "run", request, job, error);

	if (!result)
		return false;
	if (g_str_equal(kf_json_string(result, "Status"), "exited")) {
		*status = kf_json_int(result, "ExitCode");
		return true;
	}

	const char *reason = kf_json_string(result, "Reason");
	if (!g_str_has_prefix(reason, KF_CANNOT_RUN))
		return fail_with_console(result, error);
	job->output(job->data, reason, strlen(reason));
	*status = 127;
	return true;
}

/* With no REQUEST it only boots. */
static bool use_machine(const json_t *settings, GData **state, const json_t *machine,
			const json_t *request, kf_sandbox_job job, int *status, const char **kind,
			GError **error)
{
	kf_vm_pool *pool = kf_vm_pool_of(settings, state, error);
	gint64 asked = g_get_monotonic_time();
	g_autoptr(kf_vm_helper) helper =
		pool ? kf_vm_helper_take(pool, kf_json_int(machine, "Memory"), error) : NULL;
	g_autofree char *home =
		helper ? kf_scratch_add_folder(kf_vm_pool_scratch(pool), error) : NULL;

	if (!home)
		return false;
	/* Waiting for a VM is not the command's time. */
	if (job.deadline != KF_NEVER)
		job.deadline += g_get_monotonic_time() - asked;

	g_autoptr(json_t) boot = kf_vm_boot(settings, helper, machine, home, &job, error);
	kf_scratch_remove(home);
	if (!boot)
		return false;
	*kind = kf_vm_kind(boot);
	if (!kf_json_bool(boot, "Booted"))
		return fail_with_console(boot, error);
	return !request || run_in(helper, request, &job, status, error);
}

bool kf_vm_build(const json_t *settings, GData **state, const kf_sandbox_job *job, int *status,
		 const char **kind, GError **error)
{
	g_autoptr(json_t) machine = kf_vm_build_guest(settings, error);
	g_autoptr(json_t) request = machine ? translate(job, machine) : NULL;

	*kind = "vm";
	return request && use_machine(settings, state, machine, request, *job, status, kind, error);
}

bool kf_vm_suits_builds(const json_t *settings, GData **state, GError **error)
{
	kf_kvm kvm = kf_kvm_verdict(settings, error);
	g_autoptr(json_t) machine = kvm == KF_KVM_FAILS ? NULL : kf_vm_build_guest(settings, error);
	const char *kind;

	if (!machine)
		return false;
	if (kvm == KF_KVM_WORKS)
		return true;
	return use_machine(settings, state, machine, NULL, (kf_sandbox_job){ .deadline = KF_NEVER },
			   NULL, &kind, error) &&
	       kf_kvm_verdict(settings, error) != KF_KVM_FAILS;
}

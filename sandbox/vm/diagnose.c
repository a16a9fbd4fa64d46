#include "sandbox/vm/build-guest.h"
#include "sandbox/vm/hardware.h"
#include "sandbox/vm/kvm.h"
#include "sandbox/vm/vm.h"

/* Takes DETAIL, which is what to say if there is no FAULT. */
static void add(json_t *findings, const char *name, const GError *fault, json_t *detail)
{
	json_array_append_new(
		findings,
		json_pack("{s:s, s:b, s:o}", "Name", name, "Works", !fault, "Detail",
			  fault ? kf_json_text(fault->message, -1) : json_incref(detail)));
	json_decref(detail);
}

static json_t *describe_libvirt(const json_t *settings, GData **state, GError **error)
{
	kf_vm_pool *pool = kf_vm_pool_of(settings, state, error);
	g_autoptr(kf_vm_helper) helper = pool ? kf_vm_helper_take(pool, 0, error) : NULL;

	return helper ? kf_vm_helper_ask(helper, "describe", NULL, NULL, error) : NULL;
}

static void check_arch(json_t *findings, const kf_arch *arch, const char *trouble)
{
	g_autofree char *qemu = g_strconcat("QEMU for ", arch->name, NULL);
	g_autofree char *guest = g_strconcat("guest program for ", arch->name, NULL);
	g_autoptr(GError) no_qemu = NULL;
	g_autoptr(GError) no_guest = NULL;
	g_autofree char *program = kf_arch_guest(arch, &no_guest);

	if (trouble && *trouble)
		kf_fail(&no_qemu, KF_ERROR_FAILED, "install %s (%s)", arch->qemu_package, trouble);
	if (trouble)
		add(findings, qemu, no_qemu, json_sprintf("qemu-system-%s", arch->processor));
	add(findings, guest, no_guest, kf_json_text(program ? program : "", -1));
}

static void check_program(json_t *findings, const char *name, const char *use, const char *package)
{
	g_autofree char *found = g_find_program_in_path(name);
	g_autofree char *in_sbin = g_strconcat("/sbin/", name, NULL);
	g_autoptr(GError) fault = NULL;

	if (!found && access(in_sbin, X_OK) < 0)
		kf_fail(&fault, KF_ERROR_FAILED, "%s need it: install %s", use, package);
	add(findings, name, fault, kf_json_text(found ? found : in_sbin, -1));
}

static void check_build_guest(json_t *findings, const json_t *settings)
{
	g_autoptr(GError) fault = NULL;
	g_autoptr(json_t) machine = kf_vm_build_guest(settings, &fault);

	add(findings, "kernel for builds in a VM", fault,
	    json_incref(json_object_get(machine, "Kernel")));
}

static void check_kvm(json_t *findings, const json_t *settings, GData **state)
{
	g_autoptr(GError) fault = NULL;

	if (kf_kvm_verdict(settings, NULL) == KF_KVM_UNTRIED)
		kf_vm_suits_builds(settings, state, NULL);
	if (kf_kvm_verdict(settings, &fault) == KF_KVM_UNTRIED)
		kf_fail(&fault, KF_ERROR_FAILED,
			"no guest has booted yet; the first one will try it");
	else if (fault)
		kf_fail_in(&fault, "guests are emulated, which is slow");
	add(findings, "KVM", fault, json_string("a guest has booted on it"));
}

json_t *kf_vm_diagnose(const json_t *settings, GError **error)
{
	g_autoptr(json_t) findings = json_array();
	g_autoptr(GError) fault = NULL;
	GData *state = NULL;
	g_autoptr(json_t) libvirt = describe_libvirt(settings, &state, &fault);
	const char *uri = kf_json_string(settings, "libvirt");

	add(findings, "libvirt", fault,
	    libvirt ? json_sprintf("%s, %s", kf_json_string(libvirt, "Version"),
				   uri && *uri ? uri : "embedded")
		    : NULL);
	for (const kf_arch *arch = kf_arches; arch->name; arch++)
		check_arch(findings, arch,
			   kf_json_string(json_object_get(libvirt, "Arches"), arch->name));
	check_program(findings, "qemu-img", "disk images", "qemu-utils");
	check_program(findings, "mkfs.ext4", "builds in a VM", "e2fsprogs");
	check_build_guest(findings, settings);
	check_kvm(findings, settings, &state);
	g_datalist_clear(&state);
	return kf_task_check(error) ? g_steal_pointer(&findings) : NULL;
}

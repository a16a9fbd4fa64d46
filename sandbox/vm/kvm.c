#include "sandbox/vm/kvm.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/files.h"
#include "sandbox/vm/hardware.h"

#define RECORD "vm/kvm-1.ini"
/* Seconds for which a booting kernel may print nothing. */
#define SILENCE 120.0
#define SILENCE_ON_TRIAL 15.0

static const char *const verdict_names[] = { "untried", "works", "fails" };

/* A home folder may be shared between machines, and an upgrade may mend KVM or break it. */
static char *this_host(const json_t *settings)
{
	const char *uri = kf_json_string(settings, "libvirt");
	struct utsname host;

	uname(&host);
	return g_strdelimit(g_strjoin(" ", host.nodename, host.release, uri, NULL), "[]\n", '_');
}

static GKeyFile *read_record(const char *path)
{
	GKeyFile *record = g_key_file_new();

	g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL);
	return record;
}

/* If it cannot be written, the next run only has to try again. */
static void remember(const json_t *settings, kf_kvm verdict)
{
	g_autofree char *path = kf_home_path(KF_HOME_CACHE, RECORD);
	g_autofree char *host = this_host(settings);
	g_autoptr(GKeyFile) record = read_record(path);

	g_key_file_set_string(record, host, "kvm", verdict_names[verdict]);
	g_key_file_save_to_file(record, path, NULL);
}

static bool processor_can_virtualise(void)
{
	g_autofree char *info = NULL;

	if (kf_arch_of_host() != kf_arch_named("amd64") ||
	    !g_file_get_contents("/proc/cpuinfo", &info, NULL, NULL))
		return true;
	return strstr(info, " vmx ") || strstr(info, " svm ");
}

static kf_kvm refuse(GError **error, const char *reason, const char *detail)
{
	kf_fail(error, KF_ERROR_FAILED, "%s%s", reason, detail);
	return KF_KVM_FAILS;
}

kf_kvm kf_kvm_verdict(const json_t *settings, GError **error)
{
	g_autofree char *path = kf_home_path(KF_HOME_CACHE, RECORD);
	g_autofree char *host = this_host(settings);
	g_autoptr(GKeyFile) record = read_record(path);
	g_autofree char *verdict = g_key_file_get_string(record, host, "kvm", NULL);

	if (!verdict && !processor_can_virtualise())
		return refuse(error, "the processor shows neither vmx nor svm: ",
			      "turn virtualisation on in the firmware, or nesting in the outer VM");
	if (access("/dev/kvm", R_OK | W_OK) < 0)
		return refuse(error, "cannot use /dev/kvm: ",
			      errno == ENOENT ? "load the kvm module, or pass it into the container"
					      : "join the group kvm");
	if (!g_strcmp0(verdict, verdict_names[KF_KVM_FAILS]))
		return refuse(error, "a guest booted only without it; to try again, delete ", path);
	return g_strcmp0(verdict, verdict_names[KF_KVM_WORKS]) ? KF_KVM_UNTRIED : KF_KVM_WORKS;
}

static json_t *boot(kf_vm_helper *helper, const json_t *machine, const char *home, kf_kvm kvm,
		    const kf_sandbox_job *job, GError **error)
{
	g_autoptr(json_t) request =
		json_pack("{s:o, s:s, s:f}", "Machine", json_copy((json_t *)machine), "Home", home,
			  "Silence", kvm == KF_KVM_UNTRIED ? SILENCE_ON_TRIAL : SILENCE);

	json_object_set_new(json_object_get(request, "Machine"), "Kvm",
			    json_boolean(kvm != KF_KVM_FAILS));
	return kf_vm_helper_ask(helper, "boot", request, job, error);
}

json_t *kf_vm_boot(const json_t *settings, kf_vm_helper *helper, const json_t *machine,
		   const char *home, const kf_sandbox_job *job, GError **error)
{
	bool is_native = kf_arch_named(kf_json_string(machine, "Arch")) == kf_arch_of_host();
	kf_kvm kvm = is_native ? kf_kvm_verdict(settings, NULL) : KF_KVM_FAILS;

	if (kvm != KF_KVM_UNTRIED)
		return boot(helper, machine, home, kvm, job, error);

	g_autoptr(GError) trouble = NULL;
	g_autoptr(json_t) trial = boot(helper, machine, home, kvm, job, &trouble);
	if (kf_json_bool(trial, "Booted")) {
		remember(settings, KF_KVM_WORKS);
		return g_steal_pointer(&trial);
	}
	if (trouble && kf_error_code_of(trouble) != KF_ERROR_FAILED) {
		g_propagate_error(error, g_steal_pointer(&trouble));
		return NULL;
	}

	/* A kernel that boots in neither way says nothing about KVM. */
	json_t *reply = boot(helper, machine, home, KF_KVM_FAILS, job, error);
	if (kf_json_bool(reply, "Booted"))
		remember(settings, KF_KVM_FAILS);
	return reply;
}

const char *kf_vm_kind(const json_t *boot)
{
	return kf_json_bool(json_object_get(boot, "Machine"), "Kvm") ? "vm (kvm)" : "vm (emulated)";
}

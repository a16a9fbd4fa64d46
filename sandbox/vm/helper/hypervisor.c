#include <fcntl.h>
#include <libvirt/virterror.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "sandbox/vm/helper/helper.h"

/* With no daemon there is no virtlogd. QEMU runs as the caller, under its own seccomp filter. */
#define QEMU_CONF                      \
	"stdio_handler = \"file\"\n"   \
	"security_driver = \"none\"\n" \
	"seccomp_sandbox = 1\n"        \
	"dynamic_ownership = 0\n"      \
	"remember_owner = 0\n"         \
	"namespaces = []\n"            \
	"cgroup_controllers = []\n"
#define QEMU_CONF_OF_ROOT QEMU_CONF "user = \"+0\"\ngroup = \"+0\"\n"

static bool fail_virt(GError **error, const char *what)
{
	return kf_fail(error, KF_ERROR_FAILED, "libvirt cannot %s: %s", what,
		       virGetLastErrorMessage());
}

static void ignore_error(G_GNUC_UNUSED void *data, G_GNUC_UNUSED virErrorPtr error)
{
}

static void *run_events(G_GNUC_UNUSED void *data)
{
	while (virEventRunDefaultImpl() == 0)
		;
	return NULL;
}

static void *start_library(G_GNUC_UNUSED void *data)
{
	virInitialize();
	virSetErrorFunc(NULL, ignore_error);
	virEventRegisterDefaultImpl();
	g_thread_unref(g_thread_new("events", run_events, NULL));
	return NULL;
}

/*
 * No two processes can share a root, and one that was left by a killed process names stale process
 * ids. So each has a fresh one. All that is worth keeping is what libvirt found out about QEMU,
 * which takes it seconds; that folder is shared.
 */
static char *make_embedded_root(const kf_hypervisor *hypervisor, GError **error)
{
	const char *root = hypervisor->temporary;
	g_autofree char *etc = g_build_filename(root, "etc", NULL);
	g_autofree char *conf = g_build_filename(etc, "qemu.conf", NULL);
	g_autofree char *cache = g_build_filename(root, "cache", NULL);
	g_autofree char *escaped = g_uri_escape_string(root, "/", FALSE);

	if (!g_file_test(cache, G_FILE_TEST_IS_SYMLINK) &&
	    (g_mkdir_with_parents(etc, 0700) < 0 || symlink(hypervisor->cache, cache) < 0)) {
		kf_fail_errno(error, "cannot set up %s", root);
		return NULL;
	}
	if (!g_file_set_contents_full(conf, geteuid() ? QEMU_CONF : QEMU_CONF_OF_ROOT, -1,
				      G_FILE_SET_CONTENTS_NONE, 0600, error))
		return NULL;
	return g_strconcat("qemu:///embed?root=", escaped, NULL);
}

static bool connect_embedded(kf_hypervisor *hypervisor, GError **error)
{
	g_autofree char *uri = make_embedded_root(hypervisor, error);

	if (!uri)
		return false;
	hypervisor->connection = virConnectOpen(uri);
	return hypervisor->connection ||
	       kf_fail(error, KF_ERROR_FAILED,
		       "libvirt cannot start its QEMU driver: %s; install libvirt-daemon-system, which need not run",
		       virGetLastErrorMessage());
}

static bool connect_daemon(kf_hypervisor *hypervisor, GError **error)
{
	hypervisor->connection = virConnectOpen(hypervisor->uri);
	if (!hypervisor->connection)
		return kf_fail(error, KF_ERROR_FAILED,
			       "cannot connect to %s: %s; with no URI, kflow needs no daemon",
			       hypervisor->uri, virGetLastErrorMessage());

	g_autofree char *capabilities = virConnectGetCapabilities(hypervisor->connection);
	hypervisor->changes_user = capabilities && strstr(capabilities, "<model>dac</model>");
	return true;
}

bool kf_hypervisor_connect(kf_hypervisor *hypervisor, GError **error)
{
	static GOnce once = G_ONCE_INIT;

	if (hypervisor->connection)
		return true;
	g_once(&once, start_library, NULL);
	return hypervisor->uri ? connect_daemon(hypervisor, error)
			       : connect_embedded(hypervisor, error);
}

json_t *kf_hypervisor_describe(kf_hypervisor *hypervisor)
{
	json_t *arches = json_object();
	unsigned long version = 0;

	for (const kf_arch *arch = kf_arches; arch->name; arch++) {
		g_autofree char *capabilities = virConnectGetDomainCapabilities(
			hypervisor->connection, NULL, arch->processor, arch->board, "qemu", 0);

		json_object_set_new(arches, arch->name,
				    kf_json_text(capabilities ? "" : virGetLastErrorMessage(), -1));
	}
	virConnectGetLibVersion(hypervisor->connection, &version);
	return json_pack("{s:o, s:o}", "Version",
			 json_sprintf("%lu.%lu", version / 1000000, version / 1000 % 1000),
			 "Arches", arches);
}

/*
 * libvirt ends neither an embedded nor a restored VM with its owner, and the keeper may be killed
 * too. But when one end of a pipe closes, for whatever reason, the kernel signals whoever owns the
 * other. This is a thread, so that it holds while libvirt is still busy starting the VM.
 */
static void *put_on_leash(void *data)
{
	kf_hypervisor *hypervisor = data;

	hypervisor->qemu = kf_guest_accept(hypervisor->guest);
	for (int i = 0; hypervisor->qemu > 0 && i < 2; i++) {
		fcntl(hypervisor->leash[i], F_SETSIG, SIGKILL);
		fcntl(hypervisor->leash[i], F_SETOWN, hypervisor->qemu);
		fcntl(hypervisor->leash[i], F_SETFL, O_ASYNC);
	}
	return NULL;
}

static GThread *expect_qemu(kf_hypervisor *hypervisor, GError **error)
{
	if (pipe2(hypervisor->leash, O_CLOEXEC) < 0) {
		kf_fail_errno(error, "cannot make a pipe");
		return NULL;
	}
	hypervisor->guest = kf_guest_listen(hypervisor->temporary, error);
	return hypervisor->guest ? g_thread_new("leash", put_on_leash, hypervisor) : NULL;
}

static bool greet_qemu(kf_hypervisor *hypervisor, GThread *leash, GError **error)
{
	kf_guest_stop_listening(hypervisor->guest);
	g_thread_join(leash);
	if (!hypervisor->domain)
		return fail_virt(error, "start the VM");
	return hypervisor->qemu >= 0 ||
	       kf_fail(error, KF_ERROR_FAILED,
		       "QEMU did not connect; libvirt must run on this machine");
}

bool kf_hypervisor_boot(kf_hypervisor *hypervisor, const char *xml, GError **error)
{
	unsigned flags = hypervisor->uri ? VIR_DOMAIN_START_AUTODESTROY : 0;
	GThread *leash = expect_qemu(hypervisor, error);

	if (!leash)
		return false;
	hypervisor->domain = virDomainCreateXML(hypervisor->connection, xml, flags);
	return greet_qemu(hypervisor, leash, error);
}

bool kf_hypervisor_restore(kf_hypervisor *hypervisor, const char *path, const char *uuid,
			   const json_t *renames, GError **error)
{
	virConnectPtr connection = hypervisor->connection;
	g_autofree char *saved = virDomainSaveImageGetXMLDesc(connection, path, 0);
	g_autoptr(GString) xml = g_string_new(saved);

	if (!saved)
		return fail_virt(error, "read the saved VM");
	kf_json_each_member(name, renames)
		g_string_replace(xml, kf_json_key(name), json_string_value(name), 0);

	GThread *leash = expect_qemu(hypervisor, error);
	if (!leash)
		return false;
	if (virDomainRestoreFlags(connection, path, xml->str, VIR_DOMAIN_SAVE_RUNNING) == 0)
		hypervisor->domain = virDomainLookupByUUIDString(connection, uuid);
	return greet_qemu(hypervisor, leash, error);
}

bool kf_hypervisor_save(kf_hypervisor *hypervisor, const char *path, GError **error)
{
	return virDomainSave(hypervisor->domain, path) == 0 || fail_virt(error, "save the VM");
}

bool kf_hypervisor_check(kf_hypervisor *hypervisor, GError **error)
{
	int state, reason;

	if (virDomainGetState(hypervisor->domain, &state, &reason, 0) < 0 ||
	    state != VIR_DOMAIN_PAUSED || reason != VIR_DOMAIN_PAUSED_IOERROR)
		return true;
	return kf_fail(error, KF_ERROR_PAUSED,
		       "the VM cannot write to its disk; make room in kflow's cache folder");
}

/* Closing the leash is enough. libvirt would look for the end only five times a second. */
static void kill_qemu(kf_hypervisor *hypervisor)
{
	kf_close(&hypervisor->leash[0]);
	kf_close(&hypervisor->leash[1]);
	for (int ms = 0; ms < 200 && hypervisor->qemu > 0 && kill(hypervisor->qemu, 0) == 0; ms++)
		g_usleep(1000);
	hypervisor->qemu = 0;
}

void kf_hypervisor_discard(kf_hypervisor *hypervisor)
{
	kill_qemu(hypervisor);
	if (hypervisor->domain) {
		virDomainDestroy(hypervisor->domain);
		virDomainFree(g_steal_pointer(&hypervisor->domain));
	}
	g_clear_pointer(&hypervisor->guest, kf_guest_free);
}

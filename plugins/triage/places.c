/*
 * These tables come from the Makefiles, #includes and links of Linux 6.1 and 6.12, with a margin
 * for older and newer kernels. A '*' also matches slashes.
 */
#include "places.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

#include "lib/kconfig/kconfig.h"
#include "lib/tree/path.h"

#define MATCHES_ANY(PATTERNS, PATH) matches_any(PATTERNS, G_N_ELEMENTS(PATTERNS), PATH)

// clang-format off
static const char *const documents[] = {
	"Documentation/*", "LICENSES/*", "COPYING", "CREDITS", "MAINTAINERS",
};

static const char *const document_names[] = {
	"*.rst", "*.md", "README", "README.txt", "TODO",
	".clang-format", ".cocciconfig", ".editorconfig", ".get_maintainer.ignore",
	".gitattributes", ".gitignore", ".mailmap", ".pylintrc", ".rustfmt.toml",
};

static const char *const user_space[] = {
	"tools/*", "samples/*/*", "usr/include/*", "usr/dummy-include/*",
};

static const char *const tools_in_the_build[] = {
	/* These rewrite the kernel's objects. */
	"tools/objtool/*", "tools/bpf/resolve_btfids/*",
	/* They and the build's host programs are made of these. The kernel has libbpf's CO-RE. */
	"tools/Makefile", "tools/build/*", "tools/scripts/*", "tools/include/*", "tools/lib/*",
	"tools/arch/*/include/*", "tools/arch/*/lib/*", "tools/arch/*/tools/*",
	/* The test modules in lib/ include it. */
	"tools/testing/selftests/kselftest_module.h",
};

static const char *const tools_never_in_the_build[] = {
	"tools/include/nolibc/*", "tools/lib/api/*", "tools/lib/perf/*", "tools/lib/symbol/*",
	"tools/lib/thermal/*", "tools/lib/traceevent/*",
};

/* Most of scripts/ builds the kernel, and libfdt is even part of it. These only help people. */
static const char *const helper_scripts[] = {
	"Lindent", "bloat-o-meter", "bootgraph.pl", "check-sysctl-docs", "checkdeclares.pl",
	"checkincludes.pl", "checkkconfigsymbols.py", "checkpatch.pl", "checkstack.pl",
	"checktransupdate.py", "checkversion.pl", "clang-tools/*", "cleanfile", "cleanpatch",
	"coccicheck", "coccinelle/*", "const_structs.checkpatch", "decode_stacktrace.sh",
	"decodecode", "diffconfig", "documentation-file-ref-check", "extract-ikconfig",
	"extract-vmlinux", "faddr2line", "find-unused-docs.sh", "gdb/*", "get_abi.p[ly]",
	"get_feat.pl", "get_maintainer.pl", "gfp-translate", "headerdep.pl", "kernel-doc*",
	"leaking_addresses.pl", "lib/abi/*", "lib/kdoc/*", "markup_oops.pl", "objdiff",
	"objdump-func", "parse-maintainers.pl", "patch-kernel", "show_delta", "spdxcheck*",
	"spdxexclude", "spelling.txt", "sphinx-pre-install", "split-man.pl", "stackdelta",
	"stackusage", "tags.sh", "tracing/*", "ver_linux",
};

/* What a target (its folder in arch/, as a pattern) takes from other architectures. */
static const struct {
	const char *target, *path;
} borrowed[] = {
	/* Included by drivers. */
	{ "*", "arch/alpha/kernel/pci_impl.h" },
	{ "*", "arch/arm/mach-omap2/control.h" },
	{ "*", "arch/arm/mach-sa1100/generic.h" },
	{ "*", "arch/arm64/boot/dts/broadcom/rp1*" },
	{ "*", "arch/sh/include/cpu-*" },
	{ "*", "arch/x86/include/asm/cpu_device_id.h" },
	{ "*", "arch/x86/include/asm/intel-family.h" },
	/* Read by every build. */
	{ "*", "arch/*/crypto/Kconfig" },
	{ "*", "arch/x86/ras/Kconfig" },
	{ "*", "arch/x86/entry/syscalls/syscall_32.tbl" },

	{ "arm64", "arch/arm/xen/*" },
	{ "arm64", "arch/arm/vdso/vdsomunge.c" },
	{ "arm64", "arch/arm/include/asm/opcodes.h" },
	{ "arm64", "arch/arm/include/asm/xen/*" },
	{ "s390", "arch/arm64/include/*" },
	{ "s390", "arch/arm64/kvm/*" },
	/* Boards share device trees. */
	{ "arm*", "arch/arm*/boot/dts/*" },
	{ "arm*", "arch/riscv/boot/dts/*" },
	{ "riscv", "arch/arm*/boot/dts/*" },
};

static const char *const side_targets[] = {
	"Documentation/*", "README", "scripts/*", "tools/bpf/", "tools/docs/*", "tools/perf/*",
	"tools/testing/selftests/", "usr/include/*",
};

/* They hold the names in /proc/cpuinfo, and the numbers of OIDs. */
static const char *const live_comments[] = {
	"arch/x86/include/asm/cpufeatures.h", "arch/x86/include/asm/vmxfeatures.h",
	"include/linux/oid_registry.h",
};
// clang-format on

static bool matches_any(const char *const *patterns, size_t count, const char *path)
{
	for (size_t i = 0; i < count; i++)
		if ((*patterns[i] == *path || *patterns[i] == '*') &&
		    fnmatch(patterns[i], path, 0) == 0)
			return true;
	return false;
}

static bool is_other_arch(const kf_arch *target, const char *path)
{
	if (!g_str_has_prefix(path, "arch/"))
		return false;

	const char *below = path + strlen("arch/");
	if (!strchr(below, '/') || kf_path_is_within(below, target->folder))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(borrowed); i++)
		if (fnmatch(borrowed[i].target, target->folder, 0) == 0 &&
		    fnmatch(borrowed[i].path, path, 0) == 0)
			return false;
	return true;
}

static bool is_user_space(const char *path)
{
	if (g_str_has_prefix(path, "scripts/"))
		return MATCHES_ANY(helper_scripts, path + strlen("scripts/"));
	if (MATCHES_ANY(tools_in_the_build, path))
		return MATCHES_ANY(tools_never_in_the_build, path);
	return MATCHES_ANY(user_space, path);
}

effect place_effect(const kf_arch *target, const char *path)
{
	if (MATCHES_ANY(document_names, kf_path_name(path)))
		return EFFECT_DOCUMENTATION;
	if (is_other_arch(target, path))
		return EFFECT_OTHER_ARCH;
	/* The kernel's own Kconfig takes in those of Documentation/ and samples/. */
	if (kf_kconfig_is_file(path))
		return EFFECT_KERNEL;
	if (MATCHES_ANY(documents, path))
		return EFFECT_DOCUMENTATION;
	return is_user_space(path) ? EFFECT_USER_SPACE : EFFECT_KERNEL;
}

bool place_is_side_target(const char *path)
{
	return MATCHES_ANY(side_targets, path);
}

bool place_has_live_comments(const char *path)
{
	return MATCHES_ANY(live_comments, path);
}

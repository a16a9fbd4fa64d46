#include "lib/arch/arch.h"

#include <glib.h>

// clang-format off
static const kf_arch known[] = {
	{ "amd64", "x86", { "x86_64", "x86-64", "x86" },
	  "x86_64", "x86_64_defconfig", "64BIT", true, "__x64_", "__ia32_" },
	{ "386", "x86", { "i386", "i686" },
	  "i386", "i386_defconfig", "64BIT", false, "__ia32_", "__ia32_" },
	{ "arm64", "arm64", { "aarch64" },
	  "arm64", "defconfig", NULL, false, "__arm64_", "__arm64_" },
	{ "arm", "arm", { "armhf", "armel" },
	  "arm", "multi_v7_defconfig", NULL, false, "", "" },
	{ "loong64", "loongarch", { "loongarch", "loongarch64" },
	  "loongarch", "loongson3_defconfig", NULL, false, "", "" },
	{ "mips64le", "mips", { "mips", "mips64", "mips64el" },
	  "mips", "loongson3_defconfig", NULL, false, "", "" },
	{ "ppc64le", "powerpc", { "powerpc", "ppc64", "ppc64el" },
	  "powerpc", "powernv_defconfig", "PPC64", true, "", "" },
	{ "riscv64", "riscv", { "riscv" },
	  "riscv", "defconfig", "64BIT", true, "__riscv_", "__riscv_" },
	{ "s390x", "s390", { "s390" },
	  "s390", "defconfig", NULL, false, "__s390x_", "__s390_" },
};
// clang-format on

static bool is_called(const kf_arch *arch, const char *name)
{
	for (const char *const *alias = arch->aliases; *alias; alias++)
		if (g_ascii_strcasecmp(name, *alias) == 0)
			return true;
	return g_ascii_strcasecmp(name, arch->name) == 0;
}

const kf_arch *kf_arch_find(kflow_call *call, const char *name)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (is_called(&known[i], name))
			return &known[i];
		g_string_append_printf(names, "%s%s", i ? ", " : "", known[i].name);
	}
	kflow_mistake(call, "unknown TargetArch '%s'; use one of %s", name, names->str);
	return NULL;
}

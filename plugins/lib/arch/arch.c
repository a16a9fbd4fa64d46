#include "lib/arch/arch.h"

#include <glib.h>

static const kf_arch known[] = {
	{ "amd64", "x86", { "x86_64", "x86-64", "x86" } },
	{ "386", "x86", { "i386", "i686" } },
	{ "arm64", "arm64", { "aarch64" } },
	{ "arm", "arm", { "armhf", "armel" } },
	{ "loong64", "loongarch", { "loongarch", "loongarch64" } },
	{ "mips64le", "mips", { "mips", "mips64", "mips64el" } },
	{ "ppc64le", "powerpc", { "powerpc", "ppc64", "ppc64el" } },
	{ "riscv64", "riscv", { "riscv" } },
	{ "s390x", "s390", { "s390" } },
};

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

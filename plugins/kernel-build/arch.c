#include "arch.h"

#include <string.h>

#if defined(__x86_64__)
#define NATIVE " amd64 386 "
#elif defined(__aarch64__)
#define NATIVE " arm64 "
#elif defined(__riscv)
#define NATIVE " riscv64 "
#elif defined(__powerpc64__)
#define NATIVE " ppc64le "
#elif defined(__s390x__)
#define NATIVE " s390x "
#else
#define NATIVE ""
#endif

/* clang-format off */
static const arch arches[] = {
	{ "amd64", " x86_64 x86-64 x86 x64 ", "x86_64", "X86_64", "arch/x86/boot/bzImage", "defconfig",
	  { "x86_64-linux-gnu", "x86_64-linux" } },
	{ "386", " i386 i686 ", "i386", "X86_32", "arch/x86/boot/bzImage", "defconfig",
	  { "i686-linux-gnu", "i386-linux" } },
	{ "arm64", " aarch64 ", "arm64", "ARM64", "arch/arm64/boot/Image", "defconfig",
	  { "aarch64-linux-gnu", "aarch64-linux", "aarch64-none-linux-gnu" } },
	{ "arm", " arm32 armhf ", "arm", "ARM", "arch/arm/boot/zImage", "multi_v7_defconfig",
	  { "arm-linux-gnueabihf", "arm-linux-gnueabi", "arm-none-linux-gnueabihf" } },
	{ "riscv64", " riscv ", "riscv", "RISCV", "arch/riscv/boot/Image", "defconfig",
	  { "riscv64-linux-gnu", "riscv64-linux" } },
	{ "ppc64le", " powerpc ", "powerpc", "PPC64", "vmlinux", "ppc64le_defconfig",
	  { "powerpc64le-linux-gnu", "powerpc64-linux" } },
	{ "s390x", " s390 ", "s390", "S390", "arch/s390/boot/bzImage", "defconfig",
	  { "s390x-linux-gnu", "s390-linux" } },
};
/* clang-format on */

static bool is_among(const char *name, const char *names)
{
	g_autofree char *framed = g_strconcat(" ", name, " ", NULL);

	return strstr(names, framed);
}

const arch *arch_named(kflow_call *call, const char *field, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(arches); i++) {
		if (g_str_equal(lower, arches[i].name) || is_among(lower, arches[i].aliases))
			return &arches[i];
		g_string_append_printf(known, "%s%s", i ? ", " : "", arches[i].name);
	}
	kflow_bad_input(call, "%s '%.64s' is none of %s", field, name, known->str);
	return NULL;
}

const arch *arch_of_config(const kf_dotconfig *config)
{
	for (size_t i = 0; i < G_N_ELEMENTS(arches); i++)
		if (kf_dotconfig_has(config, arches[i].option))
			return &arches[i];
	return NULL;
}

bool arch_is_native(const arch *target)
{
	return is_among(target->name, NATIVE);
}

#include "toolchain.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._+-@~"

typedef struct {
	kflow_call *call;
	const arch *target;
	toolchain *found;
} search;

static bool has(const search *self, const char *program)
{
	return has_programs(self->call, json_pack("[s]", program), self->found->folders);
}

static void set(const search *self, const char *variable, const char *value)
{
	json_array_append_new(self->found->variables, json_sprintf("%s=%s", variable, value));
}

static void use(const search *self, const char *variable, const char *program)
{
	set(self, variable, program);
	json_array_append_new(self->found->programs, json_string(program));
}

/* PREFIX is what the names of the GNU binutils begin with. */
static bool use_binutils(const search *self, const char *prefix)
{
	g_autofree char *linker = g_strconcat(prefix, "ld", NULL);

	if (!has(self, linker))
		return false;
	if (*prefix)
		set(self, "CROSS_COMPILE", prefix);
	json_array_append_new(self->found->programs, json_string(linker));
	return true;
}

static bool use_system_binutils(const search *self)
{
	if (arch_is_native(self->target))
		return use_binutils(self, "");
	for (const char *const *triple = self->target->triples; *triple; triple++) {
		g_autofree char *prefix = g_strconcat(*triple, "-", NULL);

		if (use_binutils(self, prefix))
			return true;
	}
	return false;
}

/* Each is named, since LLVM= takes a folder or a version only from Linux 5.18 on. */
static bool use_llvm(const search *self, const char *folder, const char *version)
{
	static const char *const tools[][2] = {
		{ "LD", "ld.lld" },
		{ "AR", "llvm-ar" },
		{ "NM", "llvm-nm" },
		{ "STRIP", "llvm-strip" },
		{ "OBJCOPY", "llvm-objcopy" },
		{ "OBJDUMP", "llvm-objdump" },
		{ "READELF", "llvm-readelf" },
	};
	g_autoptr(json_t) programs = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
		json_array_append_new(programs,
				      json_sprintf("%s%s%s", folder, tools[i][1], version));
	if (!has_programs(self->call, json_incref(programs), self->found->folders))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
		use(self, tools[i][0], json_string_value(json_array_get(programs, i)));
	if (!arch_is_native(self->target))
		json_array_append_new(self->found->variables,
				      json_sprintf("CROSS_COMPILE=%s-", self->target->triples[0]));
	return true;
}

/* FOLDER is "" or ends in a slash. NAME is as in "clang-15". */
static bool try_clang(const search *self, const char *folder, const char *name)
{
	g_autofree char *clang = g_strconcat(folder, name, NULL);

	if (!has(self, clang) ||
	    !(use_llvm(self, folder, strstr(name, "clang") + strlen("clang")) ||
	      use_system_binutils(self)))
		return false;
	use(self, "CC", clang);
	return true;
}

/* NAME is as in "gcc-12" or "aarch64-linux-gcc". The binutils beside it are preferred. */
static bool try_exact_gcc(const search *self, const char *folder, const char *name)
{
	const char *gcc = strstr(name, "gcc");
	g_autofree char *program = g_strconcat(folder, name, NULL);
	g_autofree char *prefix =
		g_strdup_printf("%s%.*s", folder, gcc ? (int)(gcc - name) : 0, name);

	if (!has(self, program) || !(use_binutils(self, prefix) || use_system_binutils(self)))
		return false;
	use(self, "CC", program);
	return true;
}

static bool try_gcc(const search *self, const char *folder, const char *name)
{
	bool is_plain = g_str_has_prefix(name, "gcc");

	if ((!is_plain || arch_is_native(self->target)) && try_exact_gcc(self, folder, name))
		return true;
	for (const char *const *triple = self->target->triples; is_plain && *triple; triple++) {
		g_autofree char *cross = g_strconcat(*triple, "-", name, NULL);

		if (try_exact_gcc(self, folder, cross))
			return true;
	}
	return false;
}

static bool try_program(const search *self, const char *folder, const char *name)
{
	return strstr(name, "clang") ? try_clang(self, folder, name) : try_gcc(self, folder, name);
}

static bool try_path(const search *self, const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	g_autofree char *parent = g_strndup(path, name - path);
	g_autofree char *top = g_build_filename(path, "/", NULL);
	g_autofree char *bin = g_build_filename(path, "bin/", NULL);

	if (*name && has(self, path))
		return try_program(self, parent, name);
	json_array_append_new(self->found->folders, json_string(path));
	return try_clang(self, bin, "clang") || try_gcc(self, bin, "gcc") ||
	       try_clang(self, top, "clang") || try_gcc(self, top, "gcc");
}

/* As in "Debian clang version 15.0.6, ..." and "gcc (Debian 12.2.0-14) 12.2.0, ...". */
static bool try_version_line(const search *self, const char *line)
{
	const char *family = strstr(line, "clang") ? "clang" : "gcc";
	const char *after = strstr(line, family);

	if (!after)
		return false;

	const char *major = after + strcspn(after, G_CSET_DIGITS);
	g_autofree char *exact =
		g_strdup_printf("%s-%.*s", family, (int)strspn(major, G_CSET_DIGITS), major);
	return try_program(self, "", exact) || try_program(self, "", family);
}

bool toolchain_find(kflow_call *call, const char *compiler, const arch *target, toolchain *found)
{
	const search self = { call, target, found };
	bool is_name = !compiler[strspn(compiler, NAME_CHARACTERS)];
	bool is_path = is_name && strchr(compiler, '/');

	*found = (toolchain){ json_array(), json_array(), json_array() };
	if (is_path && *compiler != '/') {
		kflow_bad_input(call, "Compiler '%.200s' must be a name, or a path from /",
				compiler);
		return false;
	}
	if (is_path   ? try_path(&self, compiler)
	    : is_name ? try_program(&self, "", g_str_equal(compiler, "llvm") ? "clang" : compiler)
		      : *compiler != '/' && try_version_line(&self, compiler))
		return true;

	/* If the sandbox may not see the folder, or is set up wrongly, that is the thing to say. */
	if (has_programs(call, json_array(), found->folders))
		kflow_bad_input(
			call,
			"there is no compiler '%.200s' with a linker for %s. Install one (Debian's "
			"are gcc-%s, or clang, lld and llvm), or list its folder under "
			"sandbox.folders in config.yaml",
			compiler, target->name, target->triples[0]);
	return false;
}

void toolchain_clear(toolchain *self)
{
	g_clear_pointer(&self->variables, json_decref);
	g_clear_pointer(&self->programs, json_decref);
	g_clear_pointer(&self->folders, json_decref);
}

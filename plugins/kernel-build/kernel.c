#include "kernel.h"

#include <string.h>

#define CONFIG_SIZE_LIMIT (4 << 20)
#define LOG_SIZE_LIMIT (8 << 20)
#define DAY (24 * 60 * 60)

/* Goes over defconfig when no config is given. */
static const char default_options[] = "CONFIG_DEBUG_KERNEL=y\n"
				      "CONFIG_DEBUG_INFO=y\n"
				      "CONFIG_DEBUG_INFO_DWARF4=y\n"
				      "CONFIG_DEBUG_FS=y\n"
				      "CONFIG_KASAN=y\n"
				      "CONFIG_PROVE_LOCKING=y\n"
				      "CONFIG_DEBUG_ATOMIC_SLEEP=y\n"
				      "CONFIG_DETECT_HUNG_TASK=y\n";

static kf_dotconfig *parse(kflow_call *call, const char *field, const char *text)
{
	g_autofree char *fault = NULL;
	kf_dotconfig *config = kf_dotconfig_parse(text, &fault);

	if (!config)
		kflow_bad_input(call, "%s: %s", field, fault);
	return config;
}

static kf_dotconfig *read_config(kflow_call *call, const char *text)
{
	if (strlen(text) > CONFIG_SIZE_LIMIT) {
		kflow_bad_input(call, "KernelConfig is larger than %d MiB",
				CONFIG_SIZE_LIMIT >> 20);
		return NULL;
	}

	g_autoptr(kf_dotconfig) config = parse(call, "KernelConfig", text);
	if (config && !config->names->len && !config->base && text[strspn(text, " \t\r\n")]) {
		kflow_bad_input(call,
				"KernelConfig sets no option. It takes the text of a config, "
				"uncompressed and in UTF-8, with lines such as CONFIG_KASAN=y");
		return NULL;
	}
	return g_steal_pointer(&config);
}

/* GIVEN, which is formatted, with EnableConfigs. */
static kf_dotconfig *add_enabled(kflow_call *call, const char *given, const json_t *names)
{
	g_autoptr(GString) text = g_string_new(given);

	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		g_string_append_printf(text, "%s%s%s\n",
				       g_ascii_strncasecmp(name, "CONFIG_", 7) ? "CONFIG_" : "",
				       name, strchr(name, '=') ? "" : "=y");
	}
	return parse(call, "EnableConfigs", text->str);
}

static const char *choose_base(const kernel *self, const kf_dotconfig *given, const char *asked)
{
	if (*asked)
		return asked;
	if (given->base)
		return given->base;
	if (kf_dotconfig_is_full(given))
		return "";
	/* Only a fragment that is meant for a bare kernel has reason to ask for these. */
	if (kf_dotconfig_has(given, "PRINTK") || kf_dotconfig_has(given, "TTY"))
		return "tinyconfig";
	return self->arch->defconfig;
}

static bool choose_arch(kernel *self, const char *asked)
{
	const arch *configured = arch_of_config(self->wanted);

	self->arch = !*asked && configured
			     ? configured
			     : arch_named(self->call, "TargetArch", *asked ? asked : "amd64");
	if (self->arch && configured && configured != self->arch) {
		kflow_bad_input(self->call, "TargetArch is %s, but KernelConfig is for %s",
				self->arch->name, configured->name);
		return false;
	}
	return self->arch;
}

static bool choose_compiler(kernel *self, const char *asked)
{
	bool wants_clang = kf_dotconfig_has(self->wanted, "CC_IS_CLANG") ||
			   kf_dotconfig_has(self->wanted, "KMSAN");

	if (!*asked && wants_clang && toolchain_find(self->call, "clang", self->arch, &self->tools))
		return true;
	toolchain_clear(&self->tools);
	return toolchain_find(self->call, *asked ? asked : "gcc", self->arch, &self->tools);
}

static bool is_kernel_tree(kflow_call *call, kflow_side side)
{
	return kflow_read(call, side, "Makefile") && kflow_read(call, side, "Kconfig");
}

static bool choose_sides(kernel *self, const char *asked)
{
	self->side = g_str_equal(asked, "base")    ? KFLOW_BASE
		     : g_str_equal(asked, "start") ? KFLOW_START
						   : KFLOW_CURRENT;
	self->ground = is_kernel_tree(self->call, KFLOW_BASE) ? KFLOW_BASE : KFLOW_START;
	if (self->ground == KFLOW_BASE)
		return true;
	if (!is_kernel_tree(self->call, KFLOW_START)) {
		if (kflow_error_is_mistake(self->call))
			kflow_bad_input(self->call,
					"this is no kernel tree: it needs a Makefile and "
					"a Kconfig at the top. --src names another");
		return false;
	}
	if (self->side == KFLOW_BASE)
		kflow_bad_input(self->call,
				"there is no base to build, as the commit has no parent; "
				"give --patch, or another --rev");
	return self->side != KFLOW_BASE;
}

/* The fixed stamps let a build that changes nothing link nothing. */
static json_t *make_command(const kernel *self)
{
	json_t *make = json_pack("[s, s, s, s, s+]", "make", "-C", "/src", "O=/out",
				 "ARCH=", self->arch->kbuild);
	g_autoptr(json_t) stamps =
		json_pack("[s, s, s, s]", "KBUILD_BUILD_USER=kflow", "KBUILD_BUILD_HOST=sandbox",
			  "KBUILD_BUILD_VERSION=1", "KBUILD_BUILD_TIMESTAMP=2000-01-01");

	json_array_extend(make, self->tools.variables);
	json_array_extend(make, stamps);
	return make;
}

bool kernel_init(kernel *self, kflow_call *call, const json_t *args)
{
	g_autoptr(kf_dotconfig) given = read_config(call, kflow_string(args, "KernelConfig", ""));
	g_autofree char *given_text = given ? kf_dotconfig_format(given) : NULL;

	self->call = call;
	if (!given ||
	    !(self->wanted =
		      add_enabled(call, given_text, json_object_get(args, "EnableConfigs"))) ||
	    !choose_arch(self, kflow_string(args, "TargetArch", "")) ||
	    !choose_sides(self, kflow_string(args, "Side", "current")) ||
	    !choose_compiler(self, kflow_string(args, "Compiler", "")) ||
	    !has_programs(call, json_pack("[s, s, s, s, s]", "make", "gcc", "flex", "bison", "bc"),
			  NULL))
		return false;

	const char *asked_base = kflow_string(args, "BaseConfig", "");
	if (*asked_base && !g_regex_match_simple("^\\w[\\w-]*config$", asked_base, 0, 0)) {
		kflow_bad_input(call,
				"BaseConfig must be a make target such as defconfig or tinyconfig");
		return false;
	}

	g_autofree char *wanted_text = kf_dotconfig_format(self->wanted);
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given_text, -1);
	bool is_default = !given->names->len && !given->base && !*asked_base;

	self->options = g_strconcat(is_default ? default_options : "", wanted_text, NULL);
	self->base_config = g_strdup(choose_base(self, given, asked_base));
	self->key = g_strjoin(" ", self->arch->name, self->base_config, hash, NULL);
	self->make = make_command(self);
	return true;
}

void kernel_clear(kernel *self)
{
	toolchain_clear(&self->tools);
	kf_dotconfig_free(self->wanted);
	g_free(self->options);
	g_free(self->base_config);
	g_free(self->key);
	json_decref(self->make);
}

json_t *kernel_request(const kernel *self, kflow_side side, const char *script, const json_t *under)
{
	static const char *const side_names[] = {
		[KFLOW_CURRENT] = "current", [KFLOW_START] = "start", [KFLOW_BASE] = "base"
	};
	json_t *command = json_pack("[s, s, s, s]", "sh", "-c", script, "sh");
	json_t *request = json_object();

	json_array_extend(command, self->make);
	put(request, "Command", command);
	put(request, "Side", json_string(side_names[side]));
	put(request, "Folder", json_string("/out"));
	put(request, "Layer", json_string(kflow_string(under, "Layer", "")));
	put(request, "Nearest", json_boolean(!under));
	put(request, "Programs", json_incref(self->tools.programs));
	put(request, "Folders", json_incref(self->tools.folders));
	put(request, "Timeout", json_integer(DAY));
	put(request, "OutputLimit", json_integer(LOG_SIZE_LIMIT));
	return request;
}

json_t *kernel_changes(const kernel *self, kflow_side from, kflow_side to)
{
	g_autoptr(json_t) changes = from == to ? json_array() : kflow_changes(self->call, from, to);
	json_t *paths = changes ? json_array() : NULL;

	for (size_t i = 0; i < json_array_size(changes); i++)
		json_array_append(paths, json_object_get(json_array_get(changes, i), "Path"));
	return paths;
}

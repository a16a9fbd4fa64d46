#include "sandbox/by-hand/script.h"

#include <string.h>

#include "sandbox/vm/hardware.h"

#define DEFAULT_MEMORY_MIB 2048
#define DEFAULT_CPUS 2

#define SCRATCH_FOLDER "IN=$(mktemp -d)\ntrap 'rm -rf \"$IN\"' EXIT\n"

/* cpio's format "newc", written out because many machines have no cpio. */
static const char pack_initramfs[] =
	"(cd \"$IN\"/fs && find . | while IFS= read -r name; do\n"
	"\tif [ -d \"$name\" ]; then mode=040755 data=/dev/null; else mode=0100755 data=$name; fi\n"
	"\tprintf '070701%08d%08X%016d%08d%08d%08X%032d%08X%08d%s\\0' 0 $mode 0 1 0 \\\n"
	"\t\t\"$(wc -c <\"$data\")\" 0 \"$(echo \"$name\" | wc -c)\" 0 \"$name\" >>../initrd\n"
	"\ttruncate -s %4 ../initrd && cat \"$data\" >>../initrd && truncate -s %4 ../initrd\n"
	"done)\n";

static void put_quoted(GString *script, const char *text)
{
	g_autofree char *quoted = g_shell_quote(text);
	bool is_plain =
		*text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%")];

	g_string_append(script, is_plain ? text : quoted);
}

/* The same, with the sandbox's folders replaced by the script's variables. */
static void put_moved(GString *script, const char *text)
{
	g_auto(GStrv) parts =
		g_regex_split_simple("(?<![\\w./}*-])/(src|out|in)(?![\\w.-])", text, 0, 0);

	if (!*text)
		put_quoted(script, text);
	for (size_t i = 0; parts[i]; i++) {
		g_autofree char *variable = i % 2 ? g_ascii_strup(parts[i], -1) : NULL;

		if (variable)
			g_string_append_printf(script, "\"$%s\"", variable);
		else if (*parts[i])
			put_quoted(script, parts[i]);
	}
}

static void put_in_scratch(GString *script, const char *name)
{
	g_string_append(script, "\"$IN\"/");
	put_quoted(script, name);
}

static void put_folder_for(GString *script, const char *name)
{
	g_autofree char *folder = g_path_get_dirname(name);

	if (!strchr(name, '/'))
		return;
	g_string_append(script, "mkdir -p ");
	put_in_scratch(script, folder);
	g_string_append_c(script, '\n');
}

/* Only a script's paths are paths for certain. Any other file stays as it is. */
static void put_file(GString *script, const char *name, const char *text, bool move_paths)
{
	put_folder_for(script, name);
	g_string_append(script, "printf %s ");
	(move_paths && g_str_has_prefix(text, "#!") ? put_moved : put_quoted)(script, text);
	g_string_append(script, " >");
	put_in_scratch(script, name);
	g_string_append_c(script, '\n');
}

GString *kf_script_for_command(const json_t *request)
{
	GString *script = g_string_new(NULL);

	g_string_append_printf(
		script,
		"#!/bin/sh\n"
		"# What kflow ran in a sandbox, on the tree '%s'. Here nothing confines it.\n"
		"set -eu\n"
		"SRC=$(realpath \"${SRC:?a checkout that the command may change}\")\n"
		"OUT=$(realpath -m \"${OUT:?a folder for what it makes}\")\n" SCRATCH_FOLDER
		"JOBS=$(nproc)\n"
		"export JOBS MAKEFLAGS=\"-j$JOBS\" LC_ALL=C\n"
		"mkdir -p \"$OUT\"\n"
		": >\"$IN\"/.changed\n",
		kf_json_string(request, "Side"));
	kf_json_each_member(text, json_object_get(request, "Files"))
		put_file(script, kf_json_key(text), json_string_value(text) ?: "", true);

	g_string_append(script, "cd ");
	put_moved(script, kf_json_string(request, "Folder") ?: "/src");
	g_string_append(script, "\nenv --");
	kf_json_each_member(value, json_object_get(request, "Env")) {
		g_autofree char *setting =
			g_strconcat(kf_json_key(value), "=", json_string_value(value), NULL);

		put_moved(g_string_append_c(script, ' '), setting);
	}
	kf_json_each(word, json_object_get(request, "Command"))
		put_moved(g_string_append_c(script, ' '), json_string_value(word));
	return g_string_append_c(script, '\n');
}

static void put_source(GString *script, const json_t *source, const kf_vm_client *client)
{
	g_autofree char *path = client->resolve(client->data, kf_json_string(source, "Layer"),
						kf_json_string(source, "Path") ?: "", NULL);

	put_quoted(script, path ?: "");
}

static void put_default(GString *script, const char *variable, const json_t *source,
			const kf_vm_client *client)
{
	g_string_append_printf(script, "[ -n \"${%s-}\" ] || %s=", variable, variable);
	put_source(script, source, client);
	g_string_append_c(script, '\n');
}

static char *path_in_guest(const char *name)
{
	return g_canonicalize_filename(name ?: "", "/root");
}

static void put_initramfs(GString *script, const json_t *files, const kf_vm_client *client)
{
	g_string_append(script, SCRATCH_FOLDER "mkdir \"$IN\"/fs\n");
	kf_json_each(file, files) {
		g_autofree char *path = path_in_guest(kf_json_string(file, "Name"));
		g_autofree char *name = g_strconcat("fs", path, NULL);

		if (kf_json_string(file, "Text")) {
			put_file(script, name, kf_json_string(file, "Text"), false);
			continue;
		}
		put_folder_for(script, name);
		put_source(g_string_append(script, "cp "), file, client);
		put_in_scratch(g_string_append_c(script, ' '), name);
		g_string_append_c(script, '\n');
	}
	g_string_append(script, pack_initramfs);
}

static char *kernel_cmdline(const json_t *request, const kf_arch *arch)
{
	const json_t *command = json_object_get(request, "Command");
	g_autofree char *program = path_in_guest(json_string_value(json_array_get(command, 0)));
	GString *line = g_string_new(NULL);

	g_string_append_printf(line, "%s panic=-1 %s", arch->cmdline,
			       kf_json_string(request, "Cmdline") ?: "");
	if (json_object_get(request, "Image"))
		return g_strchomp(g_string_free(line, FALSE));

	g_string_append_printf(line, " rdinit=\"%s\" --", program);
	for (size_t i = 1; i < json_array_size(command); i++)
		g_string_append_printf(line, " \"%s\"",
				       json_string_value(json_array_get(command, i)));
	return g_string_free(line, FALSE);
}

GString *kf_script_for_vm(const json_t *request, const kf_vm_client *client)
{
	const kf_arch *arch = kf_arch_named(kf_json_string(request, "Arch") ?: "amd64");
	const json_t *image = json_object_get(request, "Image");

	if (!arch)
		return NULL;

	g_autofree char *cmdline = kernel_cmdline(request, arch);
	GString *script = g_string_new(
		"#!/bin/sh\n"
		"# Boots what kflow booted, without kflow's guest program: modules, extra devices and\n"
		"# mounts are left to you. Arguments go to QEMU, as -enable-kvm or -s. Ctrl-A x quits.\n"
		"# KERNEL, and IMAGE if there is one, may be set to other files, and must be unpacked.\n"
		"set -eu\n");

	put_default(script, "KERNEL", json_object_get(request, "Kernel"), client);
	if (image)
		put_default(script, "IMAGE", image, client);
	else
		put_initramfs(script, json_object_get(request, "Files"), client);

	g_string_append_printf(
		script,
		"qemu-system-%s -machine %s -cpu max -m %d -smp %d -nographic -nic none "
		"-no-reboot -kernel \"$KERNEL\" %s -append ",
		arch->processor, arch->board,
		(int)kf_json_int(request, "Memory") ?: DEFAULT_MEMORY_MIB,
		(int)kf_json_int(request, "Cpus") ?: DEFAULT_CPUS,
		image ? "-snapshot -drive if=virtio,file=\"$IMAGE\"" : "-initrd \"$IN\"/initrd");
	if (image)
		g_string_append(script, "\"root=${ROOT:-/dev/vda1} \"");
	put_quoted(script, cmdline);
	return g_string_append(script, " \"$@\"\n");
}

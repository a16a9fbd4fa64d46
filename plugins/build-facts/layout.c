#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/build/notes.h"
#include "tools.h"
#include "types.h"

#define INSTEAD "codesearch-definition-source shows the fields without offsets"

static const char *const remarks[] = {
	[KFLOW_CURRENT] = "",
	[KFLOW_START] = "This is from a build without the latest edits.",
	[KFLOW_BASE] = "This is from a build of the base, without the change and any edits.",
};

static char *find_vmlinux(kflow_call *call, const json_t *args, kflow_side *side)
{
	const char *named = kflow_string(args, "VmlinuxFile", "");
	const char *config_file = kflow_string(args, "ConfigFile", "");

	if (*named)
		return g_strdup(named);

	g_autofree char *config = *config_file ? read_config_file(call, config_file) : NULL;
	if (*config_file && !config)
		return NULL;

	char *path = kf_build_recall(call, "vmlinux", config, side);
	if (!path)
		kflow_mistake(call, "offsets are known once kernel-build has linked this tree with "
				    "debug info, and there is no such build yet; " INSTEAD);
	return path;
}

static json_t *describe(kflow_call *call, const json_t *args, Dwarf *dwarf, kflow_side side)
{
	g_autofree char *given = g_strstrip(g_strdup(kflow_string(args, "Name", "")));
	const char *name = strrchr(given, ' ') ? strrchr(given, ' ') + 1 : given;
	json_int_t byte = kflow_int(args, "FieldOffset", -1);
	Dwarf_Die type;

	if (json_object_get(args, "FieldOffset") && (byte < 0 || byte > G_MAXINT))
		return kflow_mistake(call, "FieldOffset counts bytes from the struct's start");
	if (!type_find(dwarf, name, kflow_string(args, "ContextFile", ""), &type))
		return kflow_mistake(call,
				     "vmlinux has no struct or union %.200s, perhaps because its "
				     "code is off or in a module; " INSTEAD,
				     name);

	json_t *fields = type_fields(&type, byte);
	int size = dwarf_bytesize(&type);
	const char *gap =
		byte >= size ? "The offset lies past its end. " : "That byte is padding. ";
	g_autofree char *remark =
		g_strconcat(byte >= 0 && !json_array_size(fields) ? gap : "", remarks[side], NULL);

	return json_pack("{s:o, s:i, s:s}", "Fields", fields, "SizeBytes", size, "Remark",
			 g_strchomp(remark));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	kflow_side side = KFLOW_CURRENT;
	g_autofree char *path = find_vmlinux(call, args, &side);

	if (!path)
		return NULL;

	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file < 0)
		return kflow_mistake(call, "cannot open %s: %s", path, g_strerror(errno));

	Dwarf *dwarf = dwarf_begin(file, DWARF_C_READ);
	json_t *results = dwarf ? describe(call, args, dwarf, side)
				: kflow_mistake(call,
						"vmlinux has no debug info (%s), which takes "
						"CONFIG_DEBUG_INFO_DWARF4 or its like; " INSTEAD,
						dwarf_errmsg(-1));
	dwarf_end(dwarf);
	close(file);
	return results;
}

const kflow_tool layout_tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-struct-layout",
	.description =
		"Show where the fields of a struct or union lie in the kernel that was built, "
		"or which field is at an offset that a report gives.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("ContextFile", KFLOW_STRING | KFLOW_OPTIONAL,
			    "A file that uses it, which decides between structs of one name"),
		KFLOW_FIELD("Name", KFLOW_STRING, "Its tag, or a typedef's name"),
		KFLOW_FIELD("FieldOffset", KFLOW_INT | KFLOW_OPTIONAL,
			    "In bytes: list only the fields there, down to the innermost"),
		KFLOW_FIELD("ConfigFile", KFLOW_PATH | KFLOW_OPTIONAL,
			    "From kernel-configure: take a build with this config, not the latest"),
		KFLOW_FIELD("VmlinuxFile", KFLOW_PATH | KFLOW_OPTIONAL, "Take this kernel")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Fields", KFLOW_OBJECT | KFLOW_LIST, "In the source's order",
			    .fields = KFLOW_FIELDS(
				    KFLOW_FIELD("Name", KFLOW_STRING, "Its name"),
				    KFLOW_FIELD("OffsetBits", KFLOW_INT, "From the struct's start"),
				    KFLOW_FIELD("SizeBits", KFLOW_INT, "0 for a flexible array"))),
		KFLOW_FIELD("SizeBytes", KFLOW_INT, "Of the whole"),
		KFLOW_FIELD("Remark", KFLOW_STRING, "What else to know, if anything")),
	.run = run,
};

#include "sandbox/vm/request.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/machine.h"
#include "base/schema.h"
#include "sandbox/guest/protocol.h"
#include "sandbox/vm/hardware.h"

#define CMDLINE_LIMIT 1900 /* the kernel takes 2047 bytes, and kflow has words of its own */
#define MODULE_LIST_LIMIT (4 << 20)
#define DAY 86400

/* clang-format off */
#define TYPED(TYPE) "{'type': '" TYPE "'}"
#define DEFAULT(TYPE, VALUE) "{'type': '" TYPE "', 'default': " VALUE "}"
#define LIST(ITEM) "{'type': 'array', 'items': " ITEM ", 'default': []}"
#define PLACE "'Layer': " TYPED("string") ", 'Path': " TYPED("string")
#define SOURCE "{'type': 'object', 'required': ['Path'], 'properties': {" PLACE "}}"

static const char schema_text[] =
	"{'type': 'object', 'required': ['Kernel', 'Command'], 'properties': {"
	"'Arch': {'type': 'string', 'enum': ['amd64', 'arm64'], 'default': 'amd64'},"
	"'Kernel': " SOURCE ","
	"'Modules': " LIST(SOURCE) ","
	"'Load': " LIST(TYPED("string")) ","
	"'Image': " SOURCE ","
	"'ImageInit': " DEFAULT("boolean", "true") ","
	"'Memory': " DEFAULT("integer", "0") ","
	"'Cpus': " DEFAULT("integer", "2") ","
	"'Cmdline': " DEFAULT("string", "''") ","
	"'Devices': " LIST("{'type': 'string', 'enum': []}") ","
	"'BootTime': " DEFAULT("number", "900") ","
	"'Save': " DEFAULT("boolean", "true") ","
	"'Files': " LIST("{'type': 'object', 'required': ['Name'], 'properties': {"
		"'Name': " TYPED("string") ", 'Text': " TYPED("string") ", " PLACE "}}") ","
	"'Command': " LIST(TYPED("string")) ","
	"'Env': " LIST(TYPED("string")) ","
	"'Time': " DEFAULT("number", "60") ","
	"'Linger': " DEFAULT("number", "0") ","
	"'Repeat': " DEFAULT("boolean", "false") ","
	"'StopOn': " LIST(TYPED("string")) ","
	"'Quiet': " DEFAULT("number", "2") "}}";
/* clang-format on */

static json_t *conform(const json_t *fields, GError **error)
{
	g_autofree char *text = g_strdelimit(g_strdup(schema_text), "'", '"');
	g_autoptr(json_t) schema = kf_json_parse(text, -1, NULL);
	const json_t *device = json_object_get(kf_schema_field(schema, "Devices"), "items");

	for (const kf_device *known = kf_devices; known->name; known++)
		json_array_append_new(json_object_get(device, "enum"), json_string(known->name));
	return kf_schema_conform(schema, fields, error);
}

static bool check_range(const json_t *fields, const char *name, double least, double most,
			GError **error)
{
	double value = kf_json_number(fields, name);

	return (value >= least && value <= most) ||
	       kf_fail(error, KF_ERROR_MISTAKE, "%s must be from %.0f to %.0f, not %g", name, least,
		       most, value);
}

static bool check_cmdline(const char *cmdline, GError **error)
{
	if (strlen(cmdline) > CMDLINE_LIMIT)
		return kf_fail(error, KF_ERROR_MISTAKE, "Cmdline is longer than %d bytes",
			       CMDLINE_LIMIT);
	for (const char *at = cmdline; *at; at++)
		if (!g_ascii_isprint(*at))
			return kf_fail(error, KF_ERROR_MISTAKE,
				       "Cmdline must be one line of printable ASCII");
	return true;
}

static bool check_patterns(const json_t *patterns, GError **error)
{
	kf_json_each(pattern, patterns) {
		g_autoptr(GRegex) regex =
			g_regex_new(json_string_value(pattern), G_REGEX_RAW, 0, error);

		if (!regex) {
			kf_fail_in(error, "StopOn");
			return kf_fail_as(error, KF_ERROR_MISTAKE);
		}
	}
	return true;
}

static bool check_values(const json_t *fields, GError **error)
{
	if (!json_array_size(json_object_get(fields, "Command")))
		return kf_fail(error, KF_ERROR_MISTAKE, "Command is empty");
	return (!kf_json_int(fields, "Memory") ||
		check_range(fields, "Memory", 64, kf_machine_memory_mib(), error)) &&
	       check_range(fields, "Cpus", 1, 64, error) &&
	       check_range(fields, "BootTime", 1, DAY, error) &&
	       check_range(fields, "Time", 0, DAY, error) &&
	       check_range(fields, "Linger", 0, DAY, error) &&
	       check_range(fields, "Quiet", 0, DAY, error) &&
	       check_cmdline(kf_json_string(fields, "Cmdline"), error) &&
	       check_patterns(json_object_get(fields, "StopOn"), error);
}

static json_t *find(const kf_vm_client *client, const char *layer, const char *path, GError **error)
{
	g_autofree char *found = client->resolve(client->data, layer, path, error);
	json_t *name = found ? json_string(found) : NULL;

	if (found && !name)
		kf_fail(error, KF_ERROR_MISTAKE, "the real name of %s is not UTF-8", path);
	return name;
}

/* Since Linux 6.2 the list in a build folder names objects. Installed modules may be packed. */
static bool find_listed_module(const kf_vm_client *client, const char *layer, const char *folder,
			       char *line, json_t *paths, GError **error)
{
	static const char *const endings[] = { ".ko.xz", ".ko.zst", ".ko.gz", ".ko" };
	char *dot = strrchr(line, '.');
	json_t *found = NULL;

	if (dot)
		*dot = '\0';
	for (size_t i = 0; !found && i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *path = g_strconcat(folder, line, endings[i], NULL);

		found = find(client, layer, path, i + 1 < G_N_ELEMENTS(endings) ? NULL : error);
	}
	return json_array_append_new(paths, found) == 0;
}

bool kf_vm_find_modules(const kf_vm_client *client, const char *layer, const char *path,
			json_t *paths, GError **error)
{
	g_autoptr(json_t) found = find(client, layer, path, error);

	if (!found || !g_str_has_suffix(path, "modules.order"))
		return json_array_append(paths, found) == 0;

	g_autoptr(GBytes) list = kf_file_read(json_string_value(found), MODULE_LIST_LIMIT, error);
	if (!list)
		return false;

	g_autofree char *folder = g_strndup(path, strlen(path) - strlen("modules.order"));
	g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(list, NULL), "\n", -1);
	for (char **line = lines; *line; line++)
		if (*g_strstrip(*line) &&
		    !find_listed_module(client, layer, folder, *line, paths, error))
			return false;
	return true;
}

/* Replaces the source NAME of OBJECT, if it has one, with the host's path. */
static bool find_source(const kf_vm_client *client, json_t *object, const char *name,
			GError **error)
{
	const json_t *source = json_object_get(object, name);

	if (!source)
		return true;

	json_t *path = find(client, kf_json_string(source, "Layer"), kf_json_string(source, "Path"),
			    error);
	return json_object_set_new(object, name, path) == 0 || kf_fail_in(error, "%s", name);
}

static bool find_machine(const kf_vm_client *client, json_t *machine, GError **error)
{
	g_autoptr(json_t) modules = json_array();

	kf_json_each(source, json_object_get(machine, "Modules"))
		if (!kf_vm_find_modules(client, kf_json_string(source, "Layer"),
					kf_json_string(source, "Path"), modules, error))
			return kf_fail_in(error, "Modules");
	json_object_set(machine, "Modules", modules);
	return find_source(client, machine, "Kernel", error) &&
	       find_source(client, machine, "Image", error);
}

/* Adds what changes when the file does, without reading it. Returns its size. */
static off_t add_identity(GChecksum *sum, const char *path)
{
	struct stat info;

	if (!path || stat(path, &info) < 0)
		return 0;

	gint64 identity[] = { info.st_dev,         info.st_ino,          info.st_size,
			      info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_ctim.tv_sec,
			      info.st_ctim.tv_nsec };
	g_checksum_update(sum, (const guchar *)identity, sizeof(identity));
	return info.st_size;
}

static char *key_of(const json_t *machine)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *text = kf_json_dump(machine);

	g_checksum_update(sum, (const guchar *)text, -1);
	add_identity(sum, kf_json_string(machine, "Kernel"));
	add_identity(sum, kf_json_string(machine, "Image"));
	kf_json_each(module, json_object_get(machine, "Modules"))
		add_identity(sum, json_string_value(module));
	return g_strdup(g_checksum_get_string(sum));
}

static bool find_file(const kf_vm_client *client, json_t *file, GError **error)
{
	const char *text = kf_json_string(file, "Text"), *path = kf_json_string(file, "Path");
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	if (!text == !path)
		return kf_fail(error, KF_ERROR_MISTAKE, "it needs either a Path or a Text");
	if (path && json_object_set_new(file, "Path",
					find(client, kf_json_string(file, "Layer"), path, error)))
		return false;
	if (text)
		g_checksum_update(sum, (const guchar *)text, -1);

	off_t size = text ? (off_t)strlen(text) : add_identity(sum, kf_json_string(file, "Path"));
	json_object_set_new(file, "Size", json_integer(size));
	json_object_set_new(file, "Id", json_sprintf("%.32s", g_checksum_get_string(sum)));
	return true;
}

static bool find_files(const kf_vm_client *client, const json_t *files, GError **error)
{
	json_int_t total = 0;

	kf_json_each(file, files) {
		if (strlen(kf_json_string(file, "Name")) >= PATH_MAX)
			return kf_fail(error, KF_ERROR_MISTAKE, "a file's Name is too long");
		if (!find_file(client, file, error))
			return kf_fail_in(error, "the file %s", kf_json_string(file, "Name"));
		total += kf_json_int(file, "Size");
	}
	return total <= KF_VM_FILES_LIMIT ||
	       kf_fail(error, KF_ERROR_MISTAKE, "Files take more than %d MiB; use an Image",
		       KF_VM_FILES_LIMIT >> 20);
}

static json_t *pick(const json_t *fields, const char *const *names)
{
	json_t *picked = json_object();

	for (; *names; names++)
		if (json_object_get(fields, *names))
			json_object_set(picked, *names, json_object_get(fields, *names));
	return picked;
}

/* The first setting of a name is the one that programs see. */
static void add_surroundings(json_t *job)
{
	json_t *env = json_copy(json_object_get(job, "Env"));

	json_array_append_new(env, json_string("HOME=" KF_GUEST_FOLDER));
	json_array_append_new(
		env,
		json_string("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"));
	json_object_set_new(job, "Env", env);
	json_object_set_new(job, "Root", json_string("/"));
	json_object_set_new(job, "Folder", json_string(KF_GUEST_FOLDER));
}

bool kf_vm_request_read(kf_vm_request *request, const json_t *fields, const kf_vm_client *client,
			GError **error)
{
	static const char *const of_machine[] = { "Arch",    "Kernel",    "Modules", "Load",
						  "Image",   "ImageInit", "Memory",  "Cpus",
						  "Cmdline", "Devices",   NULL };
	static const char *const of_job[] = { "Files",  "Command", "Env",   "Time", "Linger",
					      "Repeat", "StopOn",  "Quiet", NULL };
	g_autoptr(json_t) checked = conform(fields, error);

	if (!checked || !check_values(checked, error))
		return false;
	request->machine = pick(checked, of_machine);
	request->job = pick(checked, of_job);
	request->save = kf_json_bool(checked, "Save");
	if (!find_machine(client, request->machine, error) ||
	    !find_files(client, json_object_get(request->job, "Files"), error))
		return false;

	request->key = key_of(request->machine);
	json_object_set(request->machine, "BootTime", json_object_get(checked, "BootTime"));
	json_object_set(request->machine, "Files", json_object_get(request->job, "Files"));
	add_surroundings(request->job);
	return true;
}

void kf_vm_request_clear(kf_vm_request *request)
{
	g_clear_pointer(&request->machine, json_decref);
	g_clear_pointer(&request->job, json_decref);
	g_clear_pointer(&request->key, g_free);
}

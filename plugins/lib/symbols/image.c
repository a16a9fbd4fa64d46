#include "lib/symbols/image.h"

#include <dwarf.h>
#include <string.h>

typedef struct {
	const char *name;
	Dwarf_Addr start, size;
} symbol;

typedef struct {
	Dwarf_Addr start, end;
	Dwarf_Die unit;
} span;

struct kf_image {
	Dwfl *session;
	Dwarf_Addr bias;
	GArray *symbols; /* by address */
	GArray *spans;   /* libdw's own lookup needs .debug_aranges, which clang does not write */
	char *source_root;
};

/* libdw's default would search the system's folders, and ask a debuginfod server. */
static int no_separate_debug_info(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
				  G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
				  G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
				  G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
	return -1;
}

static int by_start(const void *a, const void *b)
{
	const symbol *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static void read_symbols(kf_image *image, Dwfl_Module *module)
{
	for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Sym entry;
		GElf_Addr start;
		GElf_Word section;
		const char *name =
			dwfl_module_getsym_info(module, i, &entry, &start, &section, NULL, NULL);

		/* kallsyms leaves out local labels and arm's "$x" markers. */
		if (!name || !*name || *name == '$' || g_str_has_prefix(name, ".L") ||
		    section == SHN_UNDEF || section == SHN_ABS)
			continue;
		if (GELF_ST_TYPE(entry.st_info) == STT_FUNC ||
		    GELF_ST_TYPE(entry.st_info) == STT_NOTYPE)
			g_array_append_val(image->symbols,
					   ((symbol){ name, start, entry.st_size }));
	}
	g_array_sort(image->symbols, by_start);
}

/* The folder in which UNIT was compiled. Reproducible builds make it relative. */
static char *build_folder(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	return g_canonicalize_filename(folder ? folder : "", "/");
}

/* Every kernel has an init/main.c, wherever its source lay and however the compiler got there. */
static void note_source_root(kf_image *image, Dwarf_Die *unit)
{
	static const char landmark[] = "/init/main.c";
	const char *name = dwarf_diename(unit);

	if (image->source_root || !name || !g_str_has_suffix(name, landmark + 1))
		return;

	g_autofree char *folder = build_folder(unit);
	g_autofree char *path = g_canonicalize_filename(name, folder);

	if (g_str_has_suffix(path, landmark))
		image->source_root = g_strndup(path, strlen(path) - strlen(landmark));
}

static void read_units(kf_image *image, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	span range;

	while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0) {
		Dwarf_Addr base;
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) >
		       0)
			g_array_append_val(image->spans, range);
		note_source_root(image, &range.unit);
	}
}

kf_image *kf_image_open(const char *path, const kf_image *parent, GError **error)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_separate_debug_info,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = session ? dwfl_report_offline(session, "", path, -1) : NULL;

	if (!module) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
			    "cannot read the symbols of %s: %s", path, dwfl_errmsg(-1));
		dwfl_end(session);
		return NULL;
	}
	dwfl_report_end(session, NULL, NULL);

	kf_image *image = g_new0(kf_image, 1);
	Dwarf *dwarf = dwfl_module_getdwarf(module, &image->bias);

	image->session = session;
	image->symbols = g_array_new(FALSE, FALSE, sizeof(symbol));
	image->spans = g_array_new(FALSE, FALSE, sizeof(span));
	image->source_root = g_strdup(parent ? parent->source_root : NULL);
	if (dwarf) {
		read_symbols(image, module);
		read_units(image, dwarf);
	}
	return image;
}

void kf_image_free(kf_image *image)
{
	if (!image)
		return;
	g_array_unref(image->symbols);
	g_array_unref(image->spans);
	g_free(image->source_root);
	dwfl_end(image->session);
	g_free(image);
}

/* kallsyms keeps no sizes: it prints the distance to the next symbol. */
static Dwarf_Addr printed_size(const GArray *symbols, unsigned index)
{
	const symbol *all = (const symbol *)symbols->data;

	for (unsigned i = index + 1; i < symbols->len; i++)
		if (all[i].start > all[index].start)
			return all[i].start - all[index].start;
	return all[index].size;
}

GArray *kf_image_find(const kf_image *image, const char *name, Dwarf_Addr size)
{
	g_autoptr(GArray) exact = g_array_new(FALSE, FALSE, sizeof(Dwarf_Addr));
	g_autoptr(GArray) fitting = g_array_new(FALSE, FALSE, sizeof(Dwarf_Addr));

	for (unsigned i = 0; i < image->symbols->len; i++) {
		const symbol *candidate = &g_array_index(image->symbols, symbol, i);

		if (!g_str_equal(candidate->name, name))
			continue;
		/* The last function of a module's section reaches to whatever was loaded next. */
		if (printed_size(image->symbols, i) == size)
			g_array_append_val(exact, candidate->start);
		else if (candidate->size <= size)
			g_array_append_val(fitting, candidate->start);
	}
	return exact->len ? g_steal_pointer(&exact) : g_steal_pointer(&fitting);
}

static const char *below(const char *path, const char *folder)
{
	size_t length = folder && !g_str_equal(folder, "/") ? strlen(folder) : 0;

	return folder && strncmp(path, folder, length) == 0 && path[length] == '/'
		       ? path + length + 1
		       : NULL;
}

/* Generated files lie in the build folder, which may itself lie in the source. */
static char *relative_path(const kf_image *image, Dwarf_Die *unit, const char *file)
{
	g_autofree char *folder = build_folder(unit);
	g_autofree char *path = g_canonicalize_filename(file, folder);
	const char *in_source = below(path, image->source_root);
	const char *in_build = below(path, folder);

	if (in_source && in_build)
		return g_strdup(MAX(in_source, in_build));
	return g_strdup(in_source ? in_source : in_build ? in_build : path);
}

/* Appends the inlined calls below PARENT that hold ADDRESS, outermost first. */
static bool find_inlined(Dwarf_Die *parent, Dwarf_Addr address, GArray *calls)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace && find_inlined(&die, address, calls))
			return true;
		if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine &&
		    tag != DW_TAG_lexical_block)
			continue;
		if (dwarf_haspc(&die, address) <= 0)
			continue;
		if (tag == DW_TAG_inlined_subroutine)
			g_array_append_val(calls, die);
		find_inlined(&die, address, calls);
		return true;
	}
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static void clear_place(void *place)
{
	g_free(((kf_place *)place)->file);
}

static void locate_in_unit(const kf_image *image, Dwarf_Die *unit, Dwarf_Addr address,
			   GArray *places)
{
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	Dwarf_Files *files;
	int line;

	if (!file || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
		return;

	/* An inlined function's entry says where it was called, which is its caller's place. */
	find_inlined(unit, address, calls);
	for (unsigned i = calls->len; i-- > 0;) {
		Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);
		const char *caller =
			dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
		const char *function = dwarf_diename(call);

		if (!caller || !function)
			continue;
		g_array_append_val(
			places, ((kf_place){ function, relative_path(image, unit, file), line }));
		file = caller;
		line = number_of(call, DW_AT_call_line);
	}
	g_array_append_val(places, ((kf_place){ NULL, relative_path(image, unit, file), line }));
}

GArray *kf_image_locate(const kf_image *image, Dwarf_Addr address)
{
	GArray *places = g_array_new(FALSE, FALSE, sizeof(kf_place));

	g_array_set_clear_func(places, clear_place);
	address -= image->bias;
	for (unsigned i = 0; i < image->spans->len && !places->len; i++) {
		span *range = &g_array_index(image->spans, span, i);

		if (range->start <= address && address < range->end)
			locate_in_unit(image, &range->unit, address, places);
	}
	return places;
}

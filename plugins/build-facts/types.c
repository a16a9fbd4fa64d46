#include "types.h"

#include <dwarf.h>
#include <glib.h>
#include <kflow/plugin.h>
#include <string.h>

#define DEEPEST_NESTING 32
#define MOST_FIELDS 4096

typedef struct {
	json_t *fields;
	json_int_t byte;
} listing;

/* What DIE is of, without typedefs and qualifiers. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

static bool has_members(Dwarf_Die *type)
{
	return (dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_union_type) &&
	       !dwarf_hasattr(type, DW_AT_declaration);
}

static bool find_in_unit(Dwarf_Die *unit, const char *name, Dwarf_Die *found)
{
	Dwarf_Die die;

	for (int end = dwarf_child(unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) != DW_TAG_typedef && !has_members(&die))
			continue;
		if (!g_strcmp0(dwarf_diename(&die), name) && dwarf_peel_type(&die, found) == 0 &&
		    has_members(found))
			return true;
	}
	return false;
}

static bool is_file(const char *full_path, const char *path)
{
	if (!full_path || !g_str_has_suffix(full_path, path))
		return false;
	return strlen(full_path) == strlen(path) ||
	       full_path[strlen(full_path) - strlen(path) - 1] == '/';
}

bool type_find(Dwarf *dwarf, const char *name, const char *context, Dwarf_Die *found)
{
	bool is_header = g_str_has_suffix(context, ".h"), has_any = false;
	Dwarf_Die unit, type;

	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);) {
		bool is_context = *context && is_file(dwarf_diename(&unit), context);

		if ((has_any && !is_header && !is_context) || !find_in_unit(&unit, name, &type))
			continue;

		bool is_best = !*context || is_context || is_file(dwarf_decl_file(&type), context);
		if (is_best || !has_any)
			*found = type;
		if (is_best)
			return true;
		has_any = true;
	}
	return has_any;
}

static json_int_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : (int32_t)value;
}

/* 0 for an array of no stated length. */
static json_int_t bits_of(Dwarf_Die *type)
{
	Dwarf_Word bytes;

	return dwarf_aggregate_size(type, &bytes) ? 0 : (json_int_t)(uint32_t)bytes * 8;
}

static bool is_big_endian(Dwarf_Die *die)
{
	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);

	return ident && ident[EI_DATA] == ELFDATA2MSB;
}

/* Before DWARF 5, compilers count a bit field from the highest bit of the word that holds it. */
static json_int_t offset_of(Dwarf_Die *member, Dwarf_Die *type)
{
	json_int_t word = number_of(member, DW_AT_data_member_location) * 8;
	json_int_t from_top = number_of(member, DW_AT_bit_offset);

	if (!dwarf_hasattr(member, DW_AT_bit_offset))
		return word + number_of(member, DW_AT_data_bit_offset);
	if (is_big_endian(member))
		return word + from_top;
	return word + (number_of(member, DW_AT_byte_size) * 8 ?: bits_of(type)) - from_top -
	       number_of(member, DW_AT_bit_size);
}

static void add_members(const listing *list, Dwarf_Die *type, const char *prefix, json_int_t base,
			unsigned depth);

static void add_field(const listing *list, Dwarf_Die *type, const char *name, json_int_t offset,
		      json_int_t size, unsigned depth)
{
	json_int_t bit = list->byte * 8;
	bool is_array = dwarf_tag(type) == DW_TAG_array_type;
	Dwarf_Die element;

	if (depth > DEEPEST_NESTING || json_array_size(list->fields) == MOST_FIELDS ||
	    (bit >= 0 && (offset >= bit + 8 || (offset + size <= bit && (size || !is_array)))))
		return;
	json_array_append_new(list->fields,
			      json_pack("{s:o, s:I, s:I}", "Name", kflow_text(name, strlen(name)),
					"OffsetBits", offset, "SizeBits", size));
	if (bit >= 0 && has_members(type)) {
		g_autofree char *prefix = g_strconcat(name, ".", NULL);

		add_members(list, type, prefix, offset, depth + 1);
	} else if (bit >= 0 && is_array && type_of(type, &element) && has_members(&element) &&
		   (size = bits_of(&element))) {
		json_int_t index = (bit - offset) / size;
		g_autofree char *indexed = g_strdup_printf("%s[%lld]", name, index);

		add_field(list, &element, indexed, offset + index * size, size, depth + 1);
	}
}

static void add_members(const listing *list, Dwarf_Die *type, const char *prefix, json_int_t base,
			unsigned depth)
{
	Dwarf_Die member, inner;

	for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
		if (dwarf_tag(&member) != DW_TAG_member || !type_of(&member, &inner))
			continue;

		const char *name = dwarf_diename(&member);
		g_autofree char *path = g_strconcat(prefix, name, NULL);
		json_int_t offset = base + offset_of(&member, &inner);

		if (name)
			add_field(list, &inner, path, offset,
				  number_of(&member, DW_AT_bit_size) ?: bits_of(&inner), depth);
		else if (has_members(&inner) && depth < DEEPEST_NESTING)
			add_members(list, &inner, prefix, offset, depth + 1);
	}
}

json_t *type_fields(Dwarf_Die *type, json_int_t byte)
{
	listing list = { json_array(), byte };

	add_members(&list, type, "", 0, 0);
	return list.fields;
}

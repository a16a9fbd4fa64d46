/* Structs and unions as DWARF describes them. */
#pragma once

#include <elfutils/libdw.h>
#include <jansson.h>
#include <stdbool.h>

/* By its tag or a typedef's name. Of several, the one that CONTEXT, a source path or "", has. */
bool type_find(Dwarf *dwarf, const char *name, const char *context, Dwarf_Die *found);

/*
 * [{Name, OffsetBits, SizeBits}], with the members of nameless members in their place. Unless BYTE
 * is negative: only those that cover this offset, each followed by such parts of itself.
 */
json_t *type_fields(Dwarf_Die *type, json_int_t byte);

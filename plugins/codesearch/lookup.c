#include "lookup.h"

#include <string.h>

#include "lib/tree/path.h"

typedef struct {
	site *site;
	int rank;
} ranked;

static bool read_context(lookup *self, const char *path)
{
	if (!*path)
		return true;
	self->context_path = kf_path_resolve("", path);
	self->context = source_read(self->call, self->context_path ? self->context_path : path);
	return self->context;
}

bool lookup_init(lookup *self, kflow_call *call, const json_t *args)
{
	const char *name = kflow_string(args, "Name", "");
	const char *arch_name = kflow_string(args, "TargetArch", "");
	const kf_arch *arch = kf_arch_find(call, *arch_name ? arch_name : "amd64");

	self->call = call;
	if (!arch)
		return false;
	if (!query_parse(&self->query, name))
		return kflow_mistake(
			call,
			"'%.200s' is no name. Give one such as kfree, 'struct file' or "
			"file::f_op; grepper takes patterns",
			name);
	if (!read_context(self, kflow_string(args, "ContextFile", "")))
		return false;
	self->view = viewpoint_of(self->context, arch);
	return true;
}

/* Among equals, include/linux/spinlock.h goes before its variant spinlock_rt.h. */
static int likeliest_first(const void *first, const void *second)
{
	const ranked *a = first, *b = second;
	size_t a_length = strlen(a->site->path), b_length = strlen(b->site->path);

	if (a->rank != b->rank)
		return b->rank - a->rank;
	if (a_length != b_length)
		return a_length < b_length ? -1 : 1;
	return strcmp(a->site->path, b->site->path) ?: a->site->mark.kind - b->site->mark.kind;
}

static GArray *rank_sites(const lookup *self, const GPtrArray *found, unsigned exact_count)
{
	GArray *order = g_array_new(FALSE, FALSE, sizeof(ranked));

	for (unsigned i = 0; i < found->len; i++) {
		ranked next = { found->pdata[i], rank_of(found->pdata[i], &self->view) };

		next.rank -= i < exact_count ? 0 : OTHER_SPELLING_PENALTY;
		if (query_takes_kind(&self->query, next.site->mark.kind))
			g_array_append_val(order, next);
	}
	g_array_sort(order, likeliest_first);
	return order;
}

bool lookup_find(lookup *self)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);

	self->atlas = atlas_open(self->call);
	if (!self->atlas || !atlas_find(self->atlas, self->query.name, found))
		return false;

	unsigned exact_count = found->len;
	if (!atlas_find(self->atlas, self->query.syscall, found))
		return false;

	g_autoptr(GArray) order = rank_sites(self, found, exact_count);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	self->sites = g_ptr_array_new_with_free_func(g_free);
	for (unsigned i = 0; i < order->len; i++) {
		site *next = g_array_index(order, ranked, i).site;

		if (g_hash_table_add(seen, next->path))
			g_ptr_array_add(self->sites,
					g_memdup2(next, sizeof(*next) + strlen(next->path) + 1));
	}
	return true;
}

void lookup_clear(lookup *self)
{
	query_clear(&self->query);
	g_free(self->context_path);
	source_free(self->context);
	viewpoint_clear(&self->view);
	atlas_free(self->atlas);
	g_clear_pointer(&self->sites, g_ptr_array_unref);
}

static bool is_match(const query *wanted, const char *name, const kf_definition *definition)
{
	if (!wanted->member)
		return query_takes_kind(wanted, definition->kind) &&
		       g_str_equal(definition->name, name);
	return definition->kind == KF_C_FIELD && definition->parent &&
	       g_str_equal(definition->parent->name, name) &&
	       g_str_equal(definition->name, wanted->member);
}

static void add_matches(GPtrArray *matches, const lookup *self, const source *file,
			const char *name, bool declarations)
{
	for (unsigned i = 0; i < file->definitions->len; i++) {
		kf_definition *definition = file->definitions->pdata[i];

		if (definition->is_declaration == declarations &&
		    is_match(&self->query, name, definition))
			g_ptr_array_add(matches, definition);
	}
}

GPtrArray *lookup_matches(const lookup *self, const source *file)
{
	GPtrArray *matches = g_ptr_array_new();

	add_matches(matches, self, file, self->query.name, false);
	if (!matches->len)
		add_matches(matches, self, file, self->query.syscall, false);
	if (!matches->len)
		add_matches(matches, self, file, self->query.name, true);
	return matches;
}

json_t *lookup_fail(const lookup *self)
{
	const query *wanted = &self->query;

	if (wanted->member && self->sites->len)
		return kflow_mistake(self->call, "%.200s has no field %.200s", wanted->name,
				     wanted->member);
	return kflow_mistake(
		self->call,
		"found no definition of %.200s. If it is a field, ask for STRUCT::%.200s; "
		"if a macro or the build makes it, try grepper with a part of the name",
		wanted->name, wanted->name);
}

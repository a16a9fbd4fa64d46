/* Loading a flow's file, and those of the flows that it calls. */
#include <string.h>

#include "flow/loader.h"
#include "flow/sources.h"

#define FORMAT_VERSION 1
#define CALL_DEPTH_LIMIT 20

static void add_output(kf_block *block, json_t *outputs, const kf_node *name,
		       const json_t *declared)
{
	const json_t *type = json_object_get(block->variables, name->text);

	if (!type) {
		g_autofree char *hint = kf_suggest_key(name->text, block->variables);

		kf_mistake(block->mistakes, name->place, "output '%s' is never set%s", name->text,
			   hint);
	} else if (!kf_schema_accepts(declared, type)) {
		g_autofree char *actual = kf_schema_describe(type);

		kf_mistake(block->mistakes, name->place,
			   "wrong type: the steps make '%s' of type %s", name->text, actual);
	}
	if (!kf_schema_field(outputs, name->text))
		kf_schema_add_field(outputs, name->text, declared ?: type, true);
}

/* A list of variables, or a map that declares them as inputs are. */
static const json_t *load_outputs(kf_block *block, const kf_node *node)
{
	json_t *outputs = kf_schema_new_object(block->arena);

	if (node && node->kind == KF_NODE_MAP) {
		const json_t *declared = kf_load_fields(block, node);

		kf_each(const kf_node, output, node->children)
			add_output(block, outputs, output->key,
				   kf_schema_field(declared, output->key->text));
		return outputs;
	}

	const GPtrArray *names = kf_node_list(node, block->mistakes);
	kf_each(const kf_node, name, names)
		if (kf_node_text(name, block->mistakes))
			add_output(block, outputs, name, NULL);
	return outputs;
}

static const char *load_print(kf_block *block, const kf_node *node, const json_t *outputs)
{
	const char *name = kf_node_text(node, block->mistakes);

	if (name && !kf_schema_field(outputs, name))
		kf_mistake(block->mistakes, node->place, "'%s' is not among the outputs", name);
	return name;
}

static const char *name_of_file(kf_arena *arena, const char *path)
{
	char *name = kf_arena_text(arena, g_path_get_basename(path));

	*strchrnul(name + 1, '.') = '\0';
	return name;
}

static void load_document(kf_block *block, const kf_node *root, kf_flow *flow)
{
	const kf_node *version = kf_node_get(root, "version");

	if (root->kind != KF_NODE_MAP) {
		kf_mistake(block->mistakes, root->place,
			   "%s; a flow has name:, inputs:, outputs: and steps:",
			   kf_node_is_null(root) ? "the file is empty" : "this is not a flow");
		return;
	}
	if (kf_load_count(block, version, FORMAT_VERSION) > FORMAT_VERSION && version) {
		kf_mistake(block->mistakes, version->place, "this flow needs a newer kflow");
		return;
	}

	kf_node_check_keys(root, "name description inputs outputs print steps version",
			   block->mistakes);
	flow->name = kf_node_text(kf_node_get(root, "name"), block->mistakes) ?: flow->name;
	flow->description = kf_node_text(kf_node_get(root, "description"), block->mistakes) ?: "";
	flow->inputs = kf_load_fields(block, kf_node_get(root, "inputs"));
	json_object_update(block->variables, json_object_get(flow->inputs, "properties"));
	flow->steps = kf_load_steps(
		block, kf_load_required(block, root, "steps", "list what the flow does"));
	flow->outputs = load_outputs(block, kf_node_get(root, "outputs"));
	flow->print = load_print(block, kf_node_get(root, "print"), flow->outputs);
}

static bool load_file(kf_loader *loader, kf_mistakes *mistakes, const char *path, kf_flow *flow,
		      GError **error)
{
	kf_arena *arena = loader->root->arena;
	const char *text = kf_sources_read(loader->root->sources, path, error);

	if (!text)
		return false;

	g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
	kf_node *root = kf_arena_keep(arena, kf_document_parse(path, bytes, mistakes),
				      (GDestroyNotify)kf_node_free);
	kf_block block = {
		.loader = loader,
		.arena = arena,
		.mistakes = mistakes,
		.path = g_intern_string(path),
		.variables = kf_arena_json(arena, json_object()),
		.assigned = kf_arena_json(arena, json_object()),
		.keys = kf_arena_json(arena, json_object()),
	};

	flow->path = block.path;
	flow->name = name_of_file(arena, path);
	g_hash_table_insert(loader->flows, (char *)flow->path, flow);
	g_ptr_array_add(loader->calling, flow);
	if (root)
		load_document(&block, root, flow);
	g_ptr_array_remove(loader->calling, flow);
	return true;
}

static bool check_not_calling(const kf_loader *loader, const kf_flow *flow, GError **error)
{
	guint first;

	if (!g_ptr_array_find(loader->calling, flow, &first))
		return true;

	g_autoptr(GString) circle = g_string_new(NULL);
	for (guint i = first; i < loader->calling->len; i++)
		g_string_append_printf(circle, "%s -> ",
				       ((kf_flow *)loader->calling->pdata[i])->name);
	return kf_fail(error, KF_ERROR_INPUT, "flows call each other in a circle: %s%s",
		       circle->str, flow->name);
}

static const kf_flow *load_callee(kf_block *block, const char *name, GError **error)
{
	kf_loader *loader = block->loader;
	g_autofree char *path =
		kf_sources_find(loader->root->sources, KF_SOURCE_FLOW, name, block->path, error);
	if (!path)
		return NULL;

	kf_flow *flow = g_hash_table_lookup(loader->flows, path);
	if (flow)
		return check_not_calling(loader, flow, error) ? flow : NULL;
	if (loader->calling->len == CALL_DEPTH_LIMIT) {
		kf_fail(error, KF_ERROR_INPUT, "flows call each other more than %d deep",
			CALL_DEPTH_LIMIT);
		return NULL;
	}
	flow = kf_arena_new0(block->arena, kf_flow);
	return load_file(loader, block->mistakes, path, flow, error) ? flow : NULL;
}

const kf_flow *kf_load_callee(kf_block *block, const kf_node *name)
{
	g_autoptr(GError) error = NULL;

	if (!kf_node_text(name, block->mistakes))
		return NULL;

	const kf_flow *flow = load_callee(block, name->text, &error);
	if (!flow)
		kf_mistake(block->mistakes, name->place, "%s", error->message);
	return flow;
}

/* Takes SOURCES. */
static kf_flow *load_root(json_t *sources, const char *path, const kf_registry *tools,
			  GError **error)
{
	g_autoptr(kf_flow) flow = g_rc_box_new0(kf_flow);
	g_autoptr(kf_mistakes) mistakes = kf_mistakes_new();
	g_autoptr(GHashTable) flows = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) calling = g_ptr_array_new();
	kf_loader loader = { .root = flow, .tools = tools, .flows = flows, .calling = calling };

	flow->arena = kf_arena_new();
	flow->sources = kf_arena_json(flow->arena, sources);
	flow->roles = kf_arena_json(flow->arena, json_object());
	if (!load_file(&loader, mistakes, path, flow, error) || !kf_mistakes_check(mistakes, error))
		return NULL;
	json_object_set_new(sources, "root", json_string(flow->path));
	return g_steal_pointer(&flow);
}

kf_flow *kf_flow_load(const char *name, const kf_registry *tools, GError **error)
{
	g_autoptr(json_t) sources = kf_sources_new();
	g_autofree char *path = kf_sources_find(sources, KF_SOURCE_FLOW, name, NULL, error);

	return path ? load_root(g_steal_pointer(&sources), path, tools, error) : NULL;
}

kf_flow *kf_flow_reload(const json_t *sources, const kf_registry *tools, GError **error)
{
	return load_root(kf_sources_freeze(sources), kf_json_string(sources, "root") ?: "", tools,
			 error);
}

kf_flow *kf_flow_ref(kf_flow *flow)
{
	return g_rc_box_acquire(flow);
}

static void clear_flow(void *flow)
{
	kf_arena_free(((kf_flow *)flow)->arena);
}

void kf_flow_free(kf_flow *flow)
{
	if (flow)
		g_rc_box_release_full(flow, clear_flow);
}

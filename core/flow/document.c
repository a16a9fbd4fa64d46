/* Builds the tree from libyaml's events, so that limits apply while it grows. */
#include "flow/document.h"

#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "base/util.h"

#define DEPTH_LIMIT 100
/* Counts what aliases expand to, as a few lines of them can stand for billions of nodes. */
#define EXPANDED_SIZE_LIMIT (32 << 20)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

struct reader {
	yaml_parser_t parser;
	const char *file;
	const char *text, *end;
	/* libyaml's marks count characters; this is the last one that was turned into a pointer. */
	const char *cursor;
	size_t cursor_index;
	GHashTable *anchors;
	size_t size;
	unsigned depth;
	kf_mistakes *mistakes;
};

static kf_node *read_node(struct reader *reader, const yaml_event_t *event);

void kf_node_free(kf_node *node)
{
	if (!node)
		return;
	g_free(node->text);
	g_free(node->spelling);
	g_clear_pointer(&node->children, g_ptr_array_unref);
	kf_node_free(node->key);
	g_free(node);
}

static kf_place place_of(const struct reader *reader, yaml_mark_t mark)
{
	return (kf_place){ reader->file, mark.line + 1, mark.column + 1 };
}

static const char *pointer_to(struct reader *reader, yaml_mark_t mark)
{
	for (; reader->cursor_index < mark.index && reader->cursor < reader->end;
	     reader->cursor_index++)
		reader->cursor = MIN(g_utf8_next_char(reader->cursor), reader->end);
	return reader->cursor;
}

static void report_bad_bytes(struct reader *reader)
{
	kf_place place = { reader->file, 1, 1 };

	for (size_t i = 0; i < reader->parser.problem_offset && reader->text + i < reader->end;
	     i++) {
		place.line += reader->text[i] == '\n';
		place.column = reader->text[i] == '\n' ? 1 : place.column + 1;
	}
	kf_mistake(reader->mistakes, place, "%s; save the file as UTF-8 text",
		   reader->parser.problem);
}

/* What libyaml's message leaves out, for a fault at AT. */
static const char *likely_cause(const struct reader *reader, const char *at)
{
	if (at < reader->end && *at == '\t')
		return "; indent with spaces, not tabs";
	if (at < reader->end && *at == '`')
		return "; remove Markdown's fence, or put text that starts with ` in quotes";
	if (g_strstr_len(reader->text, reader->end - reader->text, "\u00a0"))
		return "; the file has no-break spaces, which YAML does not take for spaces";
	return "";
}

static bool next_event(struct reader *reader, yaml_event_t *event)
{
	const yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(event);
	if (yaml_parser_parse(&reader->parser, event))
		return true;
	if (parser->error == YAML_READER_ERROR) {
		report_bad_bytes(reader);
		return false;
	}

	const char *at = pointer_to(reader, parser->problem_mark);
	kf_mistake(reader->mistakes, place_of(reader, parser->problem_mark),
		   "not valid YAML: %s%s%s%s", parser->problem, parser->context ? " " : "",
		   parser->context ? parser->context : "", likely_cause(reader, at));
	return false;
}

static kf_node *new_node(struct reader *reader, kf_node_kind kind, kf_place place, size_t text_size)
{
	reader->size += sizeof(kf_node) + text_size;
	if (reader->depth > DEPTH_LIMIT) {
		kf_mistake(reader->mistakes, place, "nested more than %d deep", DEPTH_LIMIT);
		return NULL;
	}
	if (reader->size > EXPANDED_SIZE_LIMIT) {
		kf_mistake(reader->mistakes, place, "the file expands to more than %d MiB",
			   EXPANDED_SIZE_LIMIT >> 20);
		return NULL;
	}

	kf_node *node = g_new0(kf_node, 1);
	node->kind = kind;
	node->place = place;
	if (kind != KF_NODE_SCALAR)
		node->children = g_ptr_array_new_with_free_func((GDestroyNotify)kf_node_free);
	return node;
}

/* Were it ignored, as other tags are, the condition `! Done` would mean `Done`. */
static void check_tag(struct reader *reader, const yaml_event_t *event)
{
	if (event->data.scalar.tag && *event->data.scalar.tag == '!')
		kf_mistake(reader->mistakes, place_of(reader, event->start_mark),
			   "YAML takes ! for a tag; negate with 'not', or put text in quotes");
}

static kf_node *read_scalar(struct reader *reader, const yaml_event_t *event)
{
	const char *start = pointer_to(reader, event->start_mark);
	size_t length = pointer_to(reader, event->end_mark) - start;
	kf_node *node =
		new_node(reader, KF_NODE_SCALAR, place_of(reader, event->start_mark), length);

	check_tag(reader, event);
	if (node) {
		node->text = g_strdup((const char *)event->data.scalar.value);
		node->plain = event->data.scalar.plain_implicit;
		node->spelling = g_strndup(start, length);
	}
	return node;
}

static kf_node *copy_node(struct reader *reader, const kf_node *original)
{
	g_autoptr(kf_node) node = new_node(reader, original->kind, original->place,
					   original->spelling ? strlen(original->spelling) : 0);
	if (!node)
		return NULL;

	node->text = g_strdup(original->text);
	node->plain = original->plain;
	node->spelling = g_strdup(original->spelling);
	kf_each(const kf_node, child, original->children) {
		reader->depth++;
		kf_node *copy = copy_node(reader, child);
		reader->depth--;
		if (!copy)
			return NULL;
		g_ptr_array_add(node->children, copy);
		if (child->key && !(copy->key = copy_node(reader, child->key)))
			return NULL;
	}
	return g_steal_pointer(&node);
}

static kf_node *read_alias(struct reader *reader, const yaml_event_t *event)
{
	const kf_node *original = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);

	if (original)
		return copy_node(reader, original);
	kf_mistake(reader->mistakes, place_of(reader, event->start_mark),
		   "there is no anchor &%s above; put text that starts with * in quotes",
		   event->data.alias.anchor);
	return NULL;
}

static kf_node *read_entry(struct reader *reader, yaml_event_t *event, GHashTable *keys)
{
	g_autoptr(kf_node) key = read_node(reader, event);

	if (!key)
		return NULL;
	if (key->kind != KF_NODE_SCALAR) {
		kf_mistake(reader->mistakes, key->place,
			   "a key must be text; put a value that starts with {{ in quotes");
		return NULL;
	}
	if (!g_hash_table_add(keys, key->text))
		kf_mistake(reader->mistakes, key->place, "'%s' is given twice", key->text);

	kf_node *value = next_event(reader, event) ? read_node(reader, event) : NULL;
	if (value)
		value->key = g_steal_pointer(&key);
	return value;
}

static kf_node *read_collection(struct reader *reader, const yaml_event_t *start, kf_node_kind kind)
{
	g_autoptr(kf_node) node = new_node(reader, kind, place_of(reader, start->start_mark), 0);
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	g_auto(yaml_event_t) event = { 0 };

	while (node && next_event(reader, &event)) {
		if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
			return g_steal_pointer(&node);

		reader->depth++;
		kf_node *child = kind == KF_NODE_MAP ? read_entry(reader, &event, keys)
						     : read_node(reader, &event);
		reader->depth--;
		if (!child)
			break;
		g_ptr_array_add(node->children, child);
	}
	return NULL;
}

static kf_node *anchored(struct reader *reader, kf_node *node, const yaml_char_t *anchor)
{
	if (node && anchor)
		g_hash_table_insert(reader->anchors, g_strdup((const char *)anchor), node);
	return node;
}

static kf_node *read_node(struct reader *reader, const yaml_event_t *event)
{
	switch (event->type) {
	case YAML_SCALAR_EVENT:
		return anchored(reader, read_scalar(reader, event), event->data.scalar.anchor);
	case YAML_SEQUENCE_START_EVENT:
		return anchored(reader, read_collection(reader, event, KF_NODE_LIST),
				event->data.sequence_start.anchor);
	case YAML_MAPPING_START_EVENT:
		return anchored(reader, read_collection(reader, event, KF_NODE_MAP),
				event->data.mapping_start.anchor);
	default:
		return read_alias(reader, event);
	}
}

static kf_node *null_node(struct reader *reader)
{
	kf_node *node = new_node(reader, KF_NODE_SCALAR, (kf_place){ reader->file, 1, 1 }, 0);

	node->text = g_strdup("");
	node->plain = true;
	return node;
}

/* Empty documents, as a stray "---" makes, do not count. */
static kf_node *read_stream(struct reader *reader)
{
	g_autoptr(kf_node) root = NULL;
	g_auto(yaml_event_t) event = { 0 };

	while (next_event(reader, &event)) {
		if (event.type == YAML_STREAM_END_EVENT)
			return root ? g_steal_pointer(&root) : null_node(reader);
		if (event.type != YAML_DOCUMENT_START_EVENT)
			continue;

		g_hash_table_remove_all(reader->anchors);
		g_autoptr(kf_node) node =
			next_event(reader, &event) ? read_node(reader, &event) : NULL;
		if (!node)
			break;
		if (kf_node_is_null(node))
			continue;
		if (root) {
			kf_mistake(reader->mistakes, node->place,
				   "a second YAML document starts here; a file holds one");
			break;
		}
		root = g_steal_pointer(&node);
	}
	return NULL;
}

kf_node *kf_document_parse(const char *path, GBytes *text, kf_mistakes *mistakes)
{
	g_autoptr(GHashTable) anchors =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	size_t size = g_bytes_get_size(text);
	const char *data = size ? g_bytes_get_data(text, NULL) : "";
	const char *start = data + kf_text_bom_length(data, size);
	struct reader reader = {
		.file = g_intern_string(path),
		.text = start,
		.cursor = start,
		.end = data + size,
		.anchors = anchors,
		.mistakes = mistakes,
	};

	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&reader.parser, (const yaml_char_t *)start,
				     reader.end - start);

	kf_node *root = read_stream(&reader);
	yaml_parser_delete(&reader.parser);
	return root;
}

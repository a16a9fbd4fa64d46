/*
 * For targets that read JSON. Nearly every change of a byte gives a syntax error, which only
 * Jansson sees. So most changes are made to one value instead: in all the input, or in one line.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static size_t pick(GRand *dice, size_t count)
{
	return g_rand_int(dice) % MAX(count, 1);
}

static const char *pick_key(GRand *dice, json_t *object)
{
	void *member = json_object_iter(object);

	for (size_t skip = pick(dice, json_object_size(object)); skip; skip--)
		member = json_object_iter_next(object, member);
	return json_object_iter_key(member);
}

/* VALUE, or a value at any depth inside it. */
static json_t *pick_value(GRand *dice, json_t *value)
{
	json_t *inner = json_is_object(value)
				? json_object_get(value, pick_key(dice, value))
				: json_array_get(value, pick(dice, json_array_size(value)));

	return inner && pick(dice, 4) ? pick_value(dice, inner) : value;
}

static char *mutated_text(const char *text)
{
	size_t size = strlen(text), room = size + 64;
	g_autofree char *bytes = memcpy(g_malloc0(room + 1), text, size);

	bytes[LLVMFuzzerMutate((uint8_t *)bytes, size, room)] = '\0';
	return g_utf8_make_valid(bytes, -1);
}

static json_t *replacement(GRand *dice, json_t *root, const json_t *old)
{
	static const char *const extremes[] = {
		"null",
		"true",
		"0",
		"-1",
		"0.5",
		"1e308",
		"4294967296",
		"9223372036854775807",
		"-9223372036854775808",
		"\"\"",
		"\"\\u0000\"",
		"[]",
		"{}",
		"[null]",
		"[{}]",
	};

	if (json_is_string(old) && pick(dice, 2)) {
		g_autofree char *text = mutated_text(json_string_value(old));

		return json_string(text);
	}
	if (!pick(dice, 3))
		return json_deep_copy(pick_value(dice, root));
	return json_loads(extremes[pick(dice, G_N_ELEMENTS(extremes))],
			  JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static void mutate_object(GRand *dice, json_t *root, json_t *object)
{
	const char *known = pick_key(dice, object) ?: "";
	json_t *value = replacement(dice, root, json_object_get(object, known));
	g_autofree char *key = pick(dice, 5) ? g_strdup(known) : mutated_text(known);

	json_object_set_new(object, key, value);
	if (!pick(dice, 6))
		json_object_del(object, key);
}

static void mutate_array(GRand *dice, json_t *root, json_t *array)
{
	size_t index = pick(dice, json_array_size(array));
	json_t *old = json_array_get(array, index);

	json_array_insert_new(array, index,
			      pick(dice, 3) ? replacement(dice, root, old) : json_deep_copy(old));
	if (pick(dice, 2))
		json_array_remove(array, index + pick(dice, 2));
}

/* Changes the object or array that starts at the byte FROM of TEXT, if one does. */
static bool mutate_json(GRand *dice, GString *text, size_t from)
{
	json_error_t end;
	json_auto_t *root = json_loadb(text->str + from, text->len - from,
				       JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &end);
	json_t *place = NULL;

	if (!root)
		return false;
	while (!json_is_object(place) && !json_is_array(place))
		place = pick_value(dice, root);
	(json_is_object(place) ? mutate_object : mutate_array)(dice, root, place);

	g_autofree char *changed = json_dumps(root, JSON_COMPACT);
	g_string_erase(text, (gssize)from, end.position);
	g_string_insert(text, (gssize)from, changed);
	return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
	const char *line = memrchr(text->str, '\n', pick(dice, size)) ?: text->str;
	size_t from = line - text->str + strcspn(line, "{[");

	if (!pick(dice, 5) || !(mutate_json(dice, text, from) || mutate_json(dice, text, 0)) ||
	    text->len > room)
		return LLVMFuzzerMutate(data, size, room);
	memcpy(data, text->str, text->len);
	return text->len;
}

/* The functions of plugin.h that need no call. */
#include <kflow/plugin.h>

#include "base/json.h"

const char *kflow_string(const json_t *args, const char *name, const char *fallback)
{
	const char *value = kf_json_string(args, name);

	return value ? value : fallback;
}

json_int_t kflow_int(const json_t *args, const char *name, json_int_t fallback)
{
	return json_is_integer(json_object_get(args, name)) ? kf_json_int(args, name) : fallback;
}

bool kflow_bool(const json_t *args, const char *name, bool fallback)
{
	return json_is_boolean(json_object_get(args, name)) ? kf_json_bool(args, name) : fallback;
}

json_t *kflow_text(const char *bytes, size_t size)
{
	return kf_json_text(bytes, bytes ? (gssize)size : 0);
}

/* One config: the values that `make olddefconfig` gives to defconfig with some options set. */
#pragma once

#include "lib/kconfig/model.h"

typedef struct {
	uint32_t symbol;
	level value;
} setting;

typedef struct {
	uint32_t age; /* of the settings, when the value was found */
	uint32_t set; /* 1 + its place among the settings, or 0 */
	level value;
} slot;

typedef struct {
	kf_options *options;
	GArray *settings; /* in the order in which they were made */
	slot *slots;
	uint32_t age, modules;
	unsigned depth;
} config;

void kf_config_start(config *c, kf_options *options);
void kf_config_end(config *c);

/* Each symbol is set once at most. */
void kf_config_set(config *c, uint32_t id, level value);
/* Takes back all but the first COUNT settings. */
void kf_config_undo(config *c, unsigned count);

level kf_config_symbol(config *c, uint32_t id);
level kf_config_node(config *c, uint32_t id);

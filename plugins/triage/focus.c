/* The symbols that stand for each changed definition. */
#include "symbols.h"
#include "users.h"

static bool is_code(const kf_definition *definition)
{
	return definition->kind == KF_C_FUNCTION || definition->kind == KF_C_MACRO;
}

static void add_definition(change *c, const changed_file *file, const kf_definition *definition)
{
	kf_options *options = kf_kbuild_options(c->kbuild);
	changed_definition *added = g_new(changed_definition, 1);

	*added = (changed_definition){ file, definition, AIM_USERS,
				       g_ptr_array_new_with_free_func(g_free) };
	if (is_code(definition) && symbol_is_hot(definition->name)) {
		added->aim = AIM_HOT;
	} else if (source_is_symbol(file->path, definition)) {
		added->aim = AIM_ITSELF;
		g_ptr_array_add(added->symbols,
				symbol_for_target(c->target, options, definition->name));
	}
	g_ptr_array_add(c->definitions, added);
}

static void add_definitions(change *c, const changed_file *file)
{
	g_autoptr(GPtrArray) changed = source_changed_definitions(file->before, file->after);

	for (unsigned i = 0; i < changed->len; i++) {
		const kf_definition *definition = changed->pdata[i];
		const kf_condition *guard =
			file->guards ? kf_guard_of_token(file->guards, definition->word)
				     : &kf_always;

		if (!kf_options_rule_out(kf_kbuild_options(c->kbuild), guard))
			add_definition(c, file, definition);
	}
}

static bool find_users(change *c, bool of_code)
{
	g_autoptr(GPtrArray) wanted = g_ptr_array_new();

	for (unsigned i = 0; i < c->definitions->len; i++) {
		changed_definition *changed = c->definitions->pdata[i];

		if (changed->aim == AIM_USERS && is_code(changed->definition) == of_code)
			g_ptr_array_add(wanted, changed);
	}
	return users_find(c, wanted);
}

bool change_find_focus(change *c)
{
	for (unsigned i = 0; i < c->files->len; i++) {
		const changed_file *file = c->files->pdata[i];

		if (file->after && file->effect == EFFECT_KERNEL)
			add_definitions(c, file);
	}
	if (!find_users(c, true))
		return false;
	/* Types and data have many users, which would drown the code that changes with them. */
	for (unsigned i = 0; i < c->definitions->len; i++)
		if (((const changed_definition *)c->definitions->pdata[i])->symbols->len)
			return true;
	return find_users(c, false);
}

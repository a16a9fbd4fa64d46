/* Reading if, loop and try. */
#include "flow/loader.h"

void kf_load_if(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	kf_block then = kf_block_nested(block);
	kf_block otherwise = kf_block_isolated(block);

	step->condition = kf_load_condition(block, head);
	step->condition_text = head->text;
	otherwise.keys = then.keys;
	if (!kf_node_get(node, "else"))
		kf_load_required(block, node, "then",
				 "list the steps to run if the condition holds");

	/* Neither branch sees what the other sets. Later steps see both. */
	step->steps = kf_load_steps(&then, kf_node_get(node, "then"));
	step->other = kf_load_steps(&otherwise, kf_node_get(node, "else"));
	kf_json_each_member(set, otherwise.assigned)
		kf_block_assign(block, node->place, kf_json_key(set),
				json_object_get(otherwise.variables, kf_json_key(set)));
}

void kf_load_loop(kf_block *block, const kf_node *node, G_GNUC_UNUSED const kf_node *head,
		  kf_step *step)
{
	const kf_node *max = kf_load_required(
		block, node, "max", "a loop needs a bound, the most rounds that it may run");
	kf_block body = kf_block_nested(block);

	step->value = kf_load_bound(block, max, 0);
	step->condition = kf_load_condition(block, kf_node_get(node, "while"));
	step->counter = kf_block_declare(block, kf_node_get(node, "counter"), NULL,
					 kf_block_type(block, "integer"));
	step->steps =
		kf_load_steps(&body, kf_load_required(block, node, "steps", "say what to repeat"));
	step->until = kf_load_condition(block, kf_node_get(node, "until"));
}

void kf_load_try(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	kf_block body = kf_block_nested(block);
	kf_block handler = kf_block_nested(block);

	step->steps = kf_load_steps(&body, head);
	step->item = kf_block_declare(block, kf_node_get(node, "error"), "Error",
				      kf_block_type(block, "string"));
	step->other = kf_load_steps(&handler, kf_node_get(node, "catch"));
}

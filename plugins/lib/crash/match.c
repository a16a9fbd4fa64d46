#include "lib/crash/match.h"

#include <string.h>

#include "lib/crash/report.h"

static const char *const names[] = { "none", "unrelated", "same-bug", "exact" };

/* Much of the kernel allocates and frees through these, so they tell no two objects apart. */
static const char go_betweens[] =
	"alloc_skb* *_alloc_skb* kmalloc_reserve build_skb* skb_{clone,copy}* pskb_expand_head "
	"sock_{alloc_send_*,wmalloc,kmalloc,kfree_s} skb_{release,free,kfree}_* *{consume,kfree}_skb* "
	"sk_skb_reason_drop sk_{prot_,}{alloc,free} sk_destruct sock_put {new,alloc}_inode* "
	"free_{,unref_,frozen_,pcp_}page* free_pages_prepare folio_{put,alloc}* put_page vfree "
	"device_release devm_k*alloc* devres_* alloc_dr release_nodes "
	"kmem_cache_* *k{,v}free_rcu* rcu_free_sheaf*";

const char *kf_match_name(kf_match match)
{
	return names[match];
}

kf_match kf_match_named(const char *name)
{
	kf_match match = KF_MATCH_EXACT;

	while (match > KF_MATCH_NONE && !g_str_equal(names[match], name))
		match--;
	return match;
}

static bool is_service(const kf_frame *frame)
{
	return kf_function_is(frame->function, KF_REPORTING | KF_LIBRARY) ||
	       kf_pattern_lists(go_betweens, frame->function);
}

/*
 * The owner is the first function that is no service and has a frame of its own. Those from
 * *FIRST on are inlined into it. Returns its index, or the stack's length.
 */
static unsigned find_owner(const GPtrArray *stack, unsigned *first)
{
	unsigned i = *first = 0;

	for (; i < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (frame->inlined)
			continue;
		if (!is_service(frame))
			break;
		*first = i + 1;
	}
	return i;
}

const kf_frame *kf_stack_owner(const GPtrArray *stack)
{
	unsigned first, last = find_owner(stack, &first);

	for (unsigned i = first; i <= last && last < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];
		bool is_helper = frame->inlined && frame->file && kf_file_is_service(frame->file);

		if (!is_helper && !is_service(frame))
			return frame;
	}
	return NULL;
}

/* Whether the owner of A is the owner of B, or is inlined into it. */
static bool owner_is_within(const GPtrArray *a, const GPtrArray *b)
{
	unsigned first, mine = find_owner(a, &first), last = find_owner(b, &first);

	for (unsigned i = first; mine < a->len && last < b->len && i <= last; i++)
		if (g_str_equal(((kf_frame *)a->pdata[mine])->function,
				((kf_frame *)b->pdata[i])->function))
			return true;
	return false;
}

static bool share_owner(const GPtrArray *a, const GPtrArray *b)
{
	return owner_is_within(a, b) || owner_is_within(b, a);
}

/* Whether FUNCTION was inlined into the one that CRASH blames. */
static bool has_inlined(const kf_crash *crash, const char *function)
{
	bool found = false;

	for (unsigned i = 0; i < crash->frames->len; i++) {
		const kf_frame *frame = crash->frames->pdata[i];

		if (frame->inlined)
			found |= g_str_equal(frame->function, function);
		else if (g_str_equal(frame->function, crash->function))
			return found;
		else
			found = false;
	}
	return false;
}

static bool is_race(const kf_crash *crash)
{
	return g_str_equal(crash->sanitizer, "KCSAN");
}

/* Titles skip inlined frames, so another compiler or a patch can move a crash to the caller. */
static bool differ_by_inlining(const kf_crash *a, const kf_crash *b)
{
	if (is_race(a))
		return (share_owner(a->frames, b->frames) &&
			share_owner(a->other_frames, b->other_frames)) ||
		       (share_owner(a->frames, b->other_frames) &&
			share_owner(a->other_frames, b->frames));
	return a->function && b->function &&
	       (has_inlined(a, b->function) || has_inlined(b, a->function));
}

/* Beside other errors, KASAN prints the stacks of whatever had the memory before. */
static bool is_about_freed_memory(const kf_crash *crash)
{
	return strstr(crash->type, "USE-AFTER-FREE") || strstr(crash->type, "INVALID-FREE");
}

static bool share_lifetime(const kf_crash *a, const kf_crash *b)
{
	return is_about_freed_memory(a) && is_about_freed_memory(b) &&
	       share_owner(a->alloc_frames, b->alloc_frames) &&
	       share_owner(a->free_frames, b->free_frames);
}

/* One function touches many objects, so lines count where both reports have them. */
static bool share_access(const GPtrArray *a, const GPtrArray *b)
{
	const kf_frame *one = kf_stack_owner(a), *other = kf_stack_owner(b);

	if (one && other && one->line && other->line)
		return g_str_equal(one->function, other->function) && one->line == other->line;
	return share_owner(a, b);
}

static bool share_racing_object(const kf_crash *a, const kf_crash *b)
{
	static const char access[] = " to (0x[0-9a-f]+) of (\\d+) bytes";
	kf_groups one, other;

	if (!is_race(a) || !is_race(b) || !kf_pattern_match(access, a->report, &one) ||
	    !kf_pattern_match(access, b->report, &other) ||
	    g_ascii_strtoull(one.start[2], NULL, 10) != g_ascii_strtoull(other.start[2], NULL, 10))
		return false;

	/* Only a global variable has the same address on every boot. */
	guint64 address = g_ascii_strtoull(one.start[1], NULL, 16);
	if (address >> 31 == G_MAXUINT64 >> 31 &&
	    address == g_ascii_strtoull(other.start[1], NULL, 16))
		return true;
	return share_access(a->frames, b->frames) || share_access(a->frames, b->other_frames) ||
	       share_access(a->other_frames, b->frames) ||
	       share_access(a->other_frames, b->other_frames);
}

static kf_match because(kf_match match, const char *clause, const char **reason)
{
	if (reason)
		*reason = clause;
	return match;
}

kf_match kf_crash_compare(const kf_crash *a, const kf_crash *b, const char **reason)
{
	bool share_title = kf_crash_same_bug(a, b);

	if (g_str_equal(a->type, b->type) && (share_title || differ_by_inlining(a, b)))
		return because(KF_MATCH_EXACT, "it is the same kind of crash in the same function",
			       reason);
	if (share_lifetime(a, b))
		return because(KF_MATCH_SAME_BUG,
			       "the memory was allocated and freed in the same functions", reason);
	if (share_racing_object(a, b))
		return because(KF_MATCH_SAME_BUG, "the race is on the same object", reason);
	if (share_title)
		return because(KF_MATCH_SAME_BUG,
			       "it is another symptom of a bad access in the same function",
			       reason);
	return because(KF_MATCH_UNRELATED,
		       "it shares neither the place nor the object of the report's crash", reason);
}

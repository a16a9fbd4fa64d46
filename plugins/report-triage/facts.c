/* What a crash's stacks show. These are facts for a model to weigh, and no verdict. */
#include "lib/crash/match.h"
#include "lib/crash/pattern.h"
#include "triage.h"

/* The first row that any frame fits says how the kernel came to run the code. */
static const struct {
	const char *functions, *way;
} ways_in[] = {
	{ "usb_probe_interface hub_event usb_hcd_giveback_urb hid_{,input_}report* hid_device_probe",
	  "a USB or HID device" },
	{ "hci_{rx_work,event_packet} ieee80211_rx*", "a frame that came over the air" },
	{ "netif_receive_skb* ip_rcv ipv6_rcv net_rx_action", "a received packet" },
	{ "*_fill_super get_tree_bdev* mount_bdev", "mounting a file system" },
	{ "kvm_arch_vcpu_ioctl_run vhost_{worker,task_fn}", "running a guest" },
	{ "netlink_rcv_skb", "a netlink message" },
	{ "*_sys_* do_syscall_64 invoke_syscall", "a system call" },
	{ "process_one_work process_scheduled_works", "a work item" },
	{ "call_timer_fn hrtimer_run_queues rcu_do_batch", "a timer or an RCU callback" },
};

static const char privilege_check[] =
	"\\b(?:\\w*capable\\w*|may_mount|privileged_wrt_inode_uidgid)\\s*\\(";

static void say_way_in(const char *whose, const GPtrArray *stack, GString *out)
{
	for (size_t i = 0; i < G_N_ELEMENTS(ways_in); i++)
		kf_each(kf_frame, frame, stack)
			if (kf_pattern_lists(ways_in[i].functions, frame->function)) {
				g_string_append_printf(out, "%s was reached by %s (%s).\n", whose,
						       ways_in[i].way, frame->function);
				return;
			}
}

static void say_checks(kflow_call *call, const kf_frame *frame, GHashTable *locations, GString *out)
{
	const kf_location *at = g_hash_table_lookup(locations, kf_source_name(frame->function));
	g_auto(GStrv) lines = at && at->first && !at->twins ? source_lines(call, at->path) : NULL;
	unsigned last = lines ? MIN(at->last, g_strv_length(lines)) : 0;

	for (unsigned number = last ? at->first : 1; number <= last; number++)
		if (kf_pattern_match(privilege_check, lines[number - 1], NULL))
			g_string_append_printf(
				out, "%s, in the stack, checks a privilege at %s:%u: %s\n",
				frame->function, at->path, number, g_strstrip(lines[number - 1]));
}

/* The report's line counts only if this tree has the function there. */
static void say_access(kflow_call *call, const GPtrArray *stack, GHashTable *locations,
		       GString *out)
{
	const kf_frame *frame = kf_stack_owner(stack);
	const kf_location *at = frame ? g_hash_table_lookup(locations, frame->function) : NULL;

	if (!at || !at->first || g_strcmp0(at->path, frame->file) || frame->line < at->first ||
	    frame->line > at->last)
		return;

	g_auto(GStrv) lines = source_lines(call, at->path);
	if (lines && frame->line <= g_strv_length(lines))
		g_string_append_printf(out, "In this tree, a racing access at %s:%u reads: %s\n",
				       at->path, frame->line, g_strstrip(lines[frame->line - 1]));
}

static void say_race(kflow_call *call, const kf_crash *crash, GHashTable *locations, GString *out)
{
	static const char access[] =
		"(?m)^\\s*((?:read|write|assert no)[\\w ()-]*) to 0x\\w+ (of \\d+ bytes) by (task|interrupt)";
	g_autofree char *change =
		kf_pattern_extract("value changed: (0x\\w+ -> 0x\\w+)", crash->report);
	kf_groups found;

	for (const char *at = crash->report; kf_pattern_match(access, at, &found);
	     at = found.start[0] + found.length[0])
		g_string_append_printf(out, "One side of the race is a %.*s %.*s, in %s context.\n",
				       (int)found.length[1], found.start[1], (int)found.length[2],
				       found.start[2],
				       found.start[3][0] == 't' ? "task" : "interrupt");
	if (change)
		g_string_append_printf(out, "The value changed: %s.\n", change);
	say_access(call, crash->frames, locations, out);
	say_access(call, crash->other_frames, locations, out);
}

void describe_crash(kflow_call *call, const kf_crash *crash, GHashTable *locations, GString *out)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	g_string_append_printf(out, "It holds the crash \"%s\".\n", crash->title);
	if (crash->corruption)
		g_string_append_printf(out, "That cannot be trusted: %s.\n", crash->corruption);
	if (kf_pattern_match("Tainted: [A-Z ]{0,20}[OP][A-Z ]{0,10} \\d", crash->report, NULL))
		g_string_append(out, "The kernel had loaded a module from outside the tree.\n");
	say_way_in("The crash", crash->frames, out);
	say_way_in("The free", crash->free_frames, out);
	say_way_in("The other side", crash->other_frames, out);
	kf_each(kf_frame, frame, crash->frames)
		if (g_hash_table_add(seen, frame->function))
			say_checks(call, frame, locations, out);
	if (g_str_equal(crash->sanitizer, "KCSAN"))
		say_race(call, crash, locations, out);
}

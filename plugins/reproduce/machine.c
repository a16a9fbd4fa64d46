/* The checked list. Nothing on it can cause a crash, hide one, or reach outside the VM. */
#include "reproduce.h"

#define MOST_CPUS 8
#define MOST_PARAMETERS 16
#define NUMBER "[0-9]{1,6}"
#define FEW "[1-9][0-9]?"

static const struct parameter {
	const char *name;
	const char *values; /* a regular expression; NULL if it takes none */
	const char *use;
} parameters[] = {
	{ "kcsan.skip_watch", NUMBER, "accesses between watchpoints; lower finds more races" },
	{ "kcsan.udelay_task", "[0-9]{1,4}", "microseconds that a task waits at a watchpoint" },
	{ "kcsan.udelay_interrupt", "[0-9]{1,3}", "the same in an interrupt" },
	{ "kcsan.interrupt_watcher", "[01]", "lets interrupts race with a watched access" },
	{ "kfence.sample_interval", NUMBER, "milliseconds between guarded allocations" },
	{ "kasan.mode", "sync|asymm", "for tag-based KASAN" },
	{ "slub_debug", "[FZPU]{1,4}(,[\\w*-]{1,40})?", "checks, red zones, poison, tracking" },
	{ "slab_nomerge", NULL, "keeps slab caches apart" },
	{ "page_poison", "on|off", "poisons free pages" },
	{ "page_owner", "on|off", "records who allocated a page" },
	{ "debug_pagealloc", "on|off", "unmaps free pages" },
	{ "init_on_alloc", "[01]", "clears new memory" },
	{ "init_on_free", "[01]", "clears freed memory" },
	{ "preempt", "none|voluntary|full", "needs PREEMPT_DYNAMIC" },
	{ "threadirqs", NULL, "runs interrupt handlers in threads" },
	{ "rcupdate.rcu_expedited", "[01]", "shortens grace periods" },
	{ "numa", "fake=[2-8]", "emulates memory nodes" },
	{ "transparent_hugepage", "always|madvise|never", "huge pages" },
	{ "hugepages", FEW, "reserves huge pages" },
	{ "cgroup_no_v1", "[a-z_,]{1,80}", "controllers for version 2 alone" },
	{ "lsm", "[a-z_,]{1,120}", "the security modules" },
	{ "max_loop", FEW, "loop devices" },
	{ "loop.max_part", FEW, "partitions on each" },
	{ "nbd.nbds_max", FEW, "network block devices" },
	{ "dummy_hcd.num", FEW, "software USB hosts, for raw-gadget" },
	{ "vivid.n_devs", FEW, "software video devices" },
	{ "mac80211_hwsim.radios", FEW, "software radios" },
};

static const char *const devices[] = {
	"usb",          "usb-keyboard", "usb-tablet",  "hda-sound", "virtio-gpu",
	"virtio-input", "virtio-rng",   "virtio-scsi", "watchdog",  NULL,
};

json_t *machine_describe(void)
{
	g_autofree char *names = g_strjoinv(", ", (char **)devices);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "CpuCount: 1 to %d\nExtraDevices: %s\n", MOST_CPUS, names);
	g_string_append(text, "BootParameters, with the values as regular expressions:\n");
	for (const struct parameter *p = parameters; p < parameters + G_N_ELEMENTS(parameters); p++)
		g_string_append_printf(text, "  %s%s%s  (%s)\n", p->name, p->values ? "=" : "",
				       p->values ? p->values : "", p->use);
	return json_of(text->str);
}

static bool is_listed(const char *given)
{
	for (const struct parameter *p = parameters; p < parameters + G_N_ELEMENTS(parameters);
	     p++) {
		g_autofree char *pattern =
			g_strdup_printf("^\\Q%s\\E%s(?:%s)\\z", p->name, p->values ? "=" : "",
					p->values ? p->values : "");

		if (g_regex_match_simple(pattern, given, G_REGEX_RAW, 0))
			return true;
	}
	return false;
}

static json_t *refuse(kflow_call *call, const char *what)
{
	g_autoptr(json_t) list = machine_describe();

	return kflow_mistake(call, "%.100s is not allowed. This is:\n%s", what,
			     json_string_value(list));
}

json_t *machine_apply(kflow_call *call, const json_t *setup, const json_t *args)
{
	g_autoptr(json_t) trial = json_deep_copy(setup);
	g_autoptr(GString) cmdline = g_string_new(text_of(setup, "Cmdline"));
	g_autoptr(json_t) all_devices = json_array();
	json_int_t cpus = kflow_int(args, "CpuCount", 0);

	if (cpus < 0 || cpus > MOST_CPUS)
		return refuse(call, "that CpuCount");
	if (json_array_size(json_object_get(args, "BootParameters")) > MOST_PARAMETERS)
		return kflow_mistake(call, "give at most %d BootParameters", MOST_PARAMETERS);
	kf_json_each(parameter, json_object_get(args, "BootParameters")) {
		if (!is_listed(json_string_value(parameter)))
			return refuse(call, json_string_value(parameter));
		g_string_append_printf(cmdline, "%s%s", cmdline->len ? " " : "",
				       json_string_value(parameter));
	}
	json_array_extend(all_devices, json_object_get(trial, "Devices"));
	kf_json_each(device, json_object_get(args, "ExtraDevices")) {
		if (!g_strv_contains(devices, json_string_value(device)))
			return refuse(call, json_string_value(device));
		if (!lists(all_devices, json_string_value(device)))
			json_array_append(all_devices, device);
	}
	json_object_update_new(trial, json_pack("{s:s, s:O, s:I}", "Cmdline", cmdline->str,
						"Devices", all_devices, "Cpus",
						cpus ? cpus : kflow_int(setup, "Cpus", 2)));
	return g_steal_pointer(&trial);
}

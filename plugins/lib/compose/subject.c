#include <string.h>

#include "lib/compose/wording.h"

#define LONGEST_SUBJECT 100

#define PART "([^/]+)"
#define BELOW "(?:.*/)?"
#define STEM "([^/.]+)[^/]*$"

/* How subsystems begin their subjects. The first row that matches a path counts. */
static const struct {
	const char *path, *prefix;
} styles[] = {
	{ "^(?:net|drivers|include/net)/bluetooth/" BELOW STEM, "Bluetooth: \\1" },
	{ "^net/mac80211/", "wifi: mac80211" },
	{ "^net/wireless/", "wifi: cfg80211" },
	{ "^drivers/net/wireless/[^/]+/" PART "/", "wifi: \\1" },
	{ "^net/(?:ipv[46]/|bridge/)?netfilter/" BELOW STEM, "netfilter: \\1" },
	{ "^net/ipv[46]/(tcp|udp)", "\\1" },
	{ "^net/(sched|smc|rds|tls)/", "net/\\1" },
	{ "^net/unix/", "af_unix" },
	{ "^(?:net/core/|net/[^/]+$|include/net/)", "net" },
	{ "^drivers/net/ethernet/[^/]+/" PART "/", "net: \\1" },
	{ "^(?:net|drivers/net)/(can|nfc)/" BELOW STEM, "\\1: \\2" },
	{ "^fs/ntfs3/", "fs/ntfs3" },
	{ "^(?:net|fs|security)/" PART "/", "\\1" },
	{ "^sound/soc/" BELOW STEM, "ASoC: \\1" },
	{ "^sound/usb/[^/]+$", "ALSA: usb-audio" },
	{ "^sound/core/(seq|pcm|timer|rawmidi|control)", "ALSA: \\1" },
	{ "^sound/" BELOW STEM, "ALSA: \\1" },
	{ "^drivers/gpu/drm/(?:amd/)?" PART "/", "drm/\\1" },
	{ "^drivers/gpu/drm/", "drm" },
	{ "^drivers/hid/" BELOW "(?:hid-)?" STEM, "HID: \\1" },
	{ "^drivers/input/", "Input" },
	{ "^drivers/infiniband/(?:[hs]w/|ulp/)?" PART "/", "RDMA/\\1" },
	{ "^drivers/video/fbdev/" BELOW STEM, "fbdev: \\1" },
	{ "^drivers/(?:block|char)/" STEM, "\\1" },
	{ "^drivers/" PART "/" BELOW PART "/(?:core|main|Makefile|Kconfig)\\b", "\\1: \\2" },
	{ "^drivers/" PART "/(?:Makefile|Kconfig)", "\\1" },
	{ "^drivers/" PART "/" BELOW STEM, "\\1: \\2" },
	{ "^arch/" PART "/kvm/", "KVM: \\1" },
	{ "^virt/kvm/", "KVM" },
	{ "^arch/" PART "/", "\\1" },
	{ "^kernel/events/", "perf" },
	{ "^kernel/trace/", "tracing" },
	{ "^kernel/" PART "/", "\\1" },
	{ "^(mm|lib)/" STEM, "\\1/\\2" },
	{ "^(?:kernel/|include/" BELOW ")" STEM, "\\1" },
	{ "^([^/.]+)", "\\1" },
};

static char *prefix_for(const char *path)
{
	for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
		g_autoptr(GRegex) regex = g_regex_new(styles[i].path, 0, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(regex, path, 0, &match))
			return g_match_info_expand_references(match, styles[i].prefix, NULL);
	}
	return g_strdup("treewide");
}

/* A model often knows a subsystem's habits better than the table, if it names the right one. */
static bool has_fitting_prefix(const char *subject, const char *prefix, const char *path)
{
	size_t length = strcspn(subject, ": ");
	g_autofree char *own = g_ascii_strdown(subject, (gssize)length);
	g_autofree char *both = g_strconcat(prefix, " ", path, NULL);
	g_autofree char *known = g_ascii_strdown(both, -1);
	g_auto(GStrv) words = g_strsplit_set(own, "/,_", -1);

	for (char **word = words; subject[length] == ':' && *word; word++)
		if (strlen(*word) > 1 && strstr(known, *word))
			return true;
	return false;
}

static char *first_line(const char *draft)
{
	char *line = kf_compose_plain(draft);

	kf_compose_replace(&line, "(?s)\\A\\s+|(?<=\\S)[ \\t]*\\n.*", "");
	kf_compose_replace(&line, "\\s+", " ");
	kf_compose_replace(&line, "(?i)^(?:subject:|re:|\\[[^]]*\\]|[ #*`\"])+|[ .*]+$", "");
	kf_compose_replace(&line, "(?i)^(?:bug)?fix(?:\\([^)]*\\))?: ", "");
	/* A mail reader would decode it. */
	kf_compose_replace(&line, "=\\?", "= ?");
	return line;
}

char *kf_compose_subject(const char *draft, const char *fallback, const char *path)
{
	g_autofree char *prefix = prefix_for(path);
	g_autofree char *own = first_line(draft);
	g_autofree char *joined = has_fitting_prefix(own, prefix, path)
					  ? g_strdup(own)
					  : g_strconcat(prefix, ": ", *own ? own : fallback, NULL);
	char *subject = first_line(joined);

	if (g_utf8_strlen(subject, -1) > LONGEST_SUBJECT) {
		*g_utf8_offset_to_pointer(subject, LONGEST_SUBJECT) = '\0';
		kf_compose_replace(&subject, "(?<=.{50}) \\S*$", "");
	}
	return subject;
}

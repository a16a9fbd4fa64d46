/* Reads a whole mail, and the facts that syzbot and the kernel state around a report. */
#include <gmime/gmime.h>
#include <string.h>

#include "lib/crash/crash.h"
#include "lib/crash/pattern.h"

#define LONGEST_HEADER (256 << 10)

/* "NAME: value" on a line of its own, perhaps quoted, perhaps with the value wrapped. */
#define FIELD(NAME, VALUE) \
	"(*ANYCRLF)(?m)^[> \\t]{0,20}" NAME ":[ \\t]*+(?:\\r?\\n[> \\t]{0,20})?(" VALUE ")"
#define URL "https?://[^\\s<>]{1,500}"
#define REST "[^\\r\\n]{0,300}[^\\s]"

static const struct {
	size_t member;
	const char *pattern;
} statements[] = {
#define STATES(MEMBER, PATTERN)                           \
	{                                                 \
		offsetof(kf_crash_facts, MEMBER), PATTERN \
	}
	STATES(commit, FIELD("(?:HEAD )?commit", "[0-9a-f]{7,40}")),
	STATES(tree, FIELD("git tree", REST)),
	STATES(compiler, FIELD("compiler", REST)),
	STATES(compiler, "Linux version \\S{1,80} \\(\\S{1,80}\\) \\(([^\\n]{1,300})\\) #"),
	STATES(reported_by, FIELD("Reported-(?:and-tested-)?by", "[^\\r\\n]{0,100}@[^\\s]{1,100}")),
	STATES(dashboard_url, FIELD("dashboard link", URL)),
	STATES(config_url, FIELD("kernel config", URL)),
	STATES(repro_c_url, FIELD("C reproducer", URL)),
	STATES(repro_syz_url, FIELD("(?:syz repro|syzkaller repro(?:ducer)?)", URL)),
	STATES(console_url, FIELD("console(?: output|\\+strace)", URL)),
	STATES(disk_image_url, FIELD("disk image(?: \\(non-bootable\\))?", URL)),
#undef STATES
};

/* Each architecture dumps its registers in its own way. */
static const struct {
	const char *arch, *pattern;
} architectures[] = {
	{ "amd64", "RIP: 00|RSP: 00|entry_SYSCALL_64|entry_SYS\\w+_compat|entry_64\\.S" },
	{ "386", "EIP: |EIP is at|entry_32\\.S" },
	{ "arm64", "pstate: |arch/arm64/|el0t?_(?:64_)?s[vy]" },
	{ "arm", "arch/arm/|Mode SVC_32|ret_fast_syscall" },
	{ "riscv64", "arch/riscv/|epc : \\w+\\+0x" },
	{ "ppc64le", "arch/powerpc/|NIP[: ] ?\\[?c0" },
	{ "s390x", "arch/s390/|Krnl PSW" },
	{ "amd64", "arch/x86/|<TASK>" },
};

static const char kernel_version[] = "(?:Not tainted|Tainted: [A-Z ]{1,30}) (\\d\\.\\d+\\.\\S+)";
static const char compat_program[] =
	"userspace arch: +(?:i386|arm\\b)|RIP: 0023:|do_(?:fast|int80)_syscall_32|"
	"do_int80_emulation|el0_svc_compat";

static const char *find_arch(const char *text, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
		if (kf_pattern_search(architectures[i].pattern, text, size, NULL))
			return architectures[i].arch;
	return NULL;
}

static char **statement(kf_crash_facts *facts, size_t index)
{
	return G_STRUCT_MEMBER_P(facts, statements[index].member);
}

static kf_crash_facts *find_facts(const char *text, size_t size, const kf_crash *crash)
{
	kf_crash_facts *facts = g_new0(kf_crash_facts, 1);
	kf_groups groups;

	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
		if (!*statement(facts, i) &&
		    kf_pattern_search(statements[i].pattern, text, size, &groups))
			*statement(facts, i) = kf_pattern_group(&groups, 1);

	/* The rest of a log holds other programs' stacks, and the rest of a mail any file's name.
	 */
	const char *report = crash ? crash->report : "";

	facts->kernel_version = kf_pattern_extract(kernel_version, report);
	facts->arch = find_arch(report, strlen(report));
	if (kf_pattern_search(FIELD("userspace arch", "arm64|riscv64"), text, size, &groups))
		facts->arch = groups.start[1][0] == 'a' ? "arm64" : "riscv64";
	facts->compat = kf_pattern_match(compat_program, report, NULL) ||
			kf_pattern_search(FIELD("userspace arch", "i386|arm\\b"), text, size, NULL);
	if (!g_strcmp0(facts->arch, "arm") || !g_strcmp0(facts->arch, "386"))
		facts->compat = false;
	return facts;
}

void kf_crash_facts_free(kf_crash_facts *facts)
{
	if (!facts)
		return;
	g_free(facts->kernel_version);
	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
		g_clear_pointer(statement(facts, i), g_free);
	g_free(facts);
}

/* Where the header of a mail begins, or NULL if TEXT is not one. */
static const char *find_header(const char *text, size_t size)
{
	kf_groups start, end;

	size = MIN(size, LONGEST_HEADER);
	if (!kf_pattern_search("^(?:\\xef\\xbb\\xbf)?\\s*+(?:From .*\\n)?([\\w-]+:)", text, size,
			       &start))
		return NULL;
	size -= start.start[1] - text;
	if (!kf_pattern_search("\\n\\r?\\n", start.start[1], size, &end))
		return NULL;
	return kf_pattern_search("(?im)^(?:From|Content-Type|Content-Transfer-Encoding): ",
				 start.start[1], end.start[0] - start.start[1], NULL)
		       ? start.start[1]
		       : NULL;
}

/* Reports are ASCII, so only the transfer encoding needs undoing. Logs come as attachments too. */
static void append_part(G_GNUC_UNUSED GMimeObject *parent, GMimeObject *part, void *body)
{
	if (GMIME_IS_MESSAGE_PART(part) && GMIME_MESSAGE_PART(part)->message)
		g_mime_message_foreach(GMIME_MESSAGE_PART(part)->message, append_part, body);
	if (!GMIME_IS_PART(part) || !g_mime_part_get_content(GMIME_PART(part)) ||
	    g_mime_content_type_is_type(g_mime_object_get_content_type(part), "text", "html"))
		return;
	g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(GMIME_PART(part)), body);
	g_mime_stream_write(body, "\n", 1);
}

/* GMime declares nothing for g_autoptr. */
#define unref_later __attribute__((cleanup(unref_object)))

static void unref_object(void *variable)
{
	g_clear_object((GObject **)variable);
}

static GByteArray *decode_mail(const char *text, size_t size)
{
	static gsize ready;

	if (g_once_init_enter(&ready)) {
		g_mime_init();
		g_once_init_leave(&ready, 1);
	}

	unref_later GMimeStream *input = g_mime_stream_mem_new_with_buffer(text, size);
	unref_later GMimeParser *parser = g_mime_parser_new_with_stream(input);
	unref_later GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
	if (!message || !g_mime_message_get_mime_part(message))
		return NULL;

	GByteArray *body = g_byte_array_new();
	unref_later GMimeStream *output = g_mime_stream_mem_new_with_byte_array(body);

	g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(output), FALSE);
	g_mime_message_foreach(message, append_part, output);
	return body;
}

char *kf_crash_decode(const char *text, size_t size)
{
	const char *header = find_header(text, size);
	g_autoptr(GByteArray) body = header ? decode_mail(header, text + size - header) : NULL;

	if (body && body->len)
		return g_utf8_make_valid((const char *)body->data, body->len);
	return g_utf8_make_valid(text, (gssize)size);
}

kf_crash *kf_crash_read(const char *text, size_t size, kf_crash_facts **facts)
{
	const char *header = find_header(text, size);
	g_autoptr(GByteArray) body = header ? decode_mail(header, text + size - header) : NULL;

	if (body && body->len) {
		text = (const char *)body->data;
		size = body->len;
	}

	kf_crash *crash = kf_crash_parse(text, size);

	if (facts)
		*facts = find_facts(text, size, crash);
	return crash;
}

#include "query.h"

#include "lib/crash/pattern.h"

#define WORD "[A-Za-z_$][\\w$]*+"

/* Around the name may stand a keyword, a member, a compiler's suffixes, an offset or brackets. */
static const char name_pattern[] =
	"^\\s*(?:(struct|union|enum)\\s+)?(" WORD ")"
	"(?:\\.(?:isra|constprop|part|cold|llvm|lto_priv)(?:\\.[\\w.]*)?|(?:::|->|\\.)(" WORD "))?"
	"(?:\\+0x[\\w/]+|\\(\\))?[\\s*]*$";

/* The wrappers that SYSCALL_DEFINE makes, as in __x64_sys_close and __se_compat_sys_ioctl. */
static const char syscall_pattern[] = "^(?:__[a-z0-9]+_)?((?:compat_)?sys_\\w+)$";

static int kind_named(const char *keyword)
{
	for (int kind = KF_C_STRUCT; keyword && kind <= KF_C_ENUM; kind++)
		if (g_str_equal(keyword, kf_c_kind_name(kind)))
			return kind;
	return ANY_KIND;
}

bool query_parse(query *self, const char *text)
{
	kf_groups groups;

	if (!kf_pattern_match(name_pattern, text, &groups))
		return false;

	g_autofree char *keyword = kf_pattern_group(&groups, 1);
	self->kind = kind_named(keyword);
	self->name = kf_pattern_group(&groups, 2);
	self->member = kf_pattern_group(&groups, 3);

	g_autofree char *wrapped = kf_pattern_extract(syscall_pattern, self->name);
	self->syscall = wrapped ? g_strconcat("__do_", wrapped, NULL)
				: g_strconcat("__do_sys_", self->name, NULL);
	return true;
}

void query_clear(query *self)
{
	g_free(self->name);
	g_free(self->member);
	g_free(self->syscall);
}

bool query_takes_kind(const query *self, kf_c_kind kind)
{
	if (self->kind != ANY_KIND)
		return (int)kind == self->kind;
	if (self->member)
		return kind == KF_C_STRUCT || kind == KF_C_UNION || kind == KF_C_TYPEDEF;
	return kind != KF_C_FIELD;
}

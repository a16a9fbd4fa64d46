#include "workspace/patch/header.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include <kflow/plugin.h>

#define MOST_SPACES 64

/* A name in C's quotes. g_strcompress() would take "\a" for "a", and let a NUL cut it short. */
static char *unquote(kf_span text)
{
	static const char letters[] = "abfnrtv\"\\", meanings[] = "\a\b\f\n\r\t\v\"\\";
	g_autofree char *quoted = kf_span_dup(text);
	g_autoptr(GString) name = g_string_new(NULL);

	for (const char *at = quoted + 1; *at != '"'; at++) {
		char c = *at;

		if (c == '\\' && strspn(at + 1, "01234567") >= 3) {
			c = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 3;
		} else if (c == '\\') {
			const char *letter = strchr(letters, *++at);

			c = letter ? meanings[letter - letters] : '\0';
		}
		if (!c)
			return NULL;
		g_string_append_c(name, c);
	}
	return g_string_free(g_steal_pointer(&name), FALSE);
}

static char *read_name(kf_span text)
{
	if (text.size > PATH_MAX || memchr(text.at, '\0', text.size))
		return NULL;
	return kf_span_starts(text, "\"") ? unquote(text) : kf_span_dup(text);
}

/* `diff -N` marks an absent file by the start of 1970, in local time. */
static bool is_epoch(kf_span stamp)
{
	g_autofree char *text = kf_span_dup(kf_span_trim(stamp));
	struct tm time = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d %H:%M:%S", &time);

	if (!rest)
		rest = strptime(text, "%a %b %d %H:%M:%S %Y", &time);
	if (!rest)
		return false;
	strptime(rest + strspn(rest, ".0 "), "%z", &time);

	long offset = time.tm_gmtoff;
	return timegm(&time) == offset;
}

/* A tab ends the name. Where copying has made spaces of it, the date does. */
static size_t name_length(kf_span line)
{
	const char *tab = memchr(line.at, '\t', line.size);

	if (tab)
		return tab - line.at;
	for (size_t i = 0; i < line.size; i++) {
		kf_span rest = kf_span_from(line, i);
		unsigned number;

		if (kf_span_skip(&rest, " ") && kf_span_number(&rest, &number) &&
		    kf_span_skip(&rest, "-") && kf_span_number(&rest, &number) &&
		    kf_span_skip(&rest, "-") && kf_span_number(&rest, &number) &&
		    kf_span_skip(&rest, " ") && kf_span_has(rest, ":"))
			return i;
	}
	return line.size;
}

static void set_name(kf_file_diff *file, kf_side side, char *name)
{
	g_free(file->name[side]);
	file->name[side] = name;
}

bool kf_header_has_names(kf_span text)
{
	return kf_span_starts(text, "--- ") && kf_span_take_raw(&text).size &&
	       kf_span_starts(text, "+++ ");
}

/* Returns whether it is dated as an absent file is. */
static bool read_name_line(kf_span *text, kf_file_diff *file, kf_side side)
{
	kf_span line = kf_span_from(kf_span_take(text), strlen("--- "));
	size_t length = name_length((kf_span){ line.at, MIN(line.size, 2 * PATH_MAX) });
	kf_span name = { line.at, length };

	/* git puts a tab after a name that has spaces. */
	if (length == line.size || line.at[length] != '\t')
		name = kf_span_trim(name);
	if (kf_span_is(name, "/dev/null"))
		file->absent[side] = true;
	else
		set_name(file, side, read_name(name));
	return is_epoch(kf_span_from(line, length));
}

/* git's a/ and b/, or its mnemonic prefixes. */
static bool has_git_prefix(const char *name)
{
	return name[0] && strchr("abciow12", name[0]) && name[1] == '/';
}

static int known_strip(const kf_file_diff *file)
{
	const char *old = file->name[KF_OLD], *new = file->name[KF_NEW];

	if (!old || !new)
		return has_git_prefix(old ? old : new) ? 1 : KF_STRIP_UNKNOWN;
	if (has_git_prefix(old) && has_git_prefix(new) && old[0] != new[0])
		return 1;
	return file->is_git && g_str_equal(old, new) ? 0 : KF_STRIP_UNKNOWN;
}

static bool check_names(kf_file_diff *file, GError **error)
{
	for (kf_side side = KF_OLD; side <= KF_NEW; side++)
		if (file->name[side] ? !*file->name[side] : !file->absent[side])
			return kf_fail(
				error, KF_ERROR_INPUT,
				"a diff's header does not name its file: the patch is cut off or damaged");
	if (file->absent[KF_OLD] && file->absent[KF_NEW])
		return kf_fail(
			error, KF_ERROR_INPUT,
			"a diff's header says that its file exists neither before nor after");
	file->strip = file->kind == KF_DIFF_IN_PLACE ? known_strip(file) : 0;
	return true;
}

bool kf_header_read_plain(kf_span *text, kf_file_diff *file, GError **error)
{
	bool old_is_epoch = read_name_line(text, file, KF_OLD);
	bool new_is_epoch = read_name_line(text, file, KF_NEW);

	/* The date alone is not enough: some build systems give it to every file. */
	file->absent[KF_OLD] |= old_is_epoch && kf_span_starts(*text, "@@ -0,0 ");
	file->absent[KF_NEW] |= new_is_epoch && kf_span_has(kf_span_peek(*text), " +0,0 @@");
	return check_names(file, error);
}

/* Names with spaces are not quoted, so "a/x y b/x y" is cut where the two names end alike. */
static void read_git_names(kf_span line, kf_file_diff *file)
{
	size_t best = 0, cut = 0, spaces = 0;

	if (line.size > 2 * PATH_MAX)
		return;
	for (size_t i = 1; i + 1 < line.size && spaces < MOST_SPACES; i++) {
		size_t alike = 0;

		if (line.at[i] != ' ')
			continue;
		spaces++;
		while (alike < i && alike < line.size - i - 1 &&
		       line.at[i - 1 - alike] == line.at[line.size - 1 - alike])
			alike++;
		if (alike > best) {
			best = alike;
			cut = i;
		}
	}
	if (!cut)
		return;
	file->name[KF_OLD] = read_name((kf_span){ line.at, cut });
	file->name[KF_NEW] = read_name(kf_span_from(line, cut + 1));
}

/* As git does, this keeps only the type and whether the owner may run the file. */
static bool read_mode(kf_span text, unsigned *mode)
{
	g_autofree char *digits = kf_span_dup(kf_span_trim(text));
	guint64 given;

	if (!g_ascii_string_to_unsigned(digits, 8, 0, 0177777, &given, NULL))
		return false;
	if (S_ISREG(given))
		*mode = given & S_IXUSR ? KFLOW_MODE_EXECUTABLE : KFLOW_MODE_FILE;
	else
		*mode = given & S_IFMT;
	return S_ISREG(given) || *mode == KFLOW_MODE_LINK || *mode == KFLOW_MODE_SUBMODULE;
}

static bool read_index(kf_span line, kf_file_diff *file)
{
	file->id[KF_OLD] = kf_span_hex(&line);
	kf_span_skip(&line, "..");
	file->id[KF_NEW] = kf_span_hex(&line);
	/* The mode here is the old file's. It asks for no change. */
	if (kf_span_skip(&line, " ") && !file->mode[KF_OLD])
		read_mode(line, &file->mode[KF_OLD]);
	return true;
}

static bool read_move(kf_span line, kf_file_diff *file, kf_diff_kind kind, char **name)
{
	file->kind = kind;
	g_free(*name);
	*name = read_name(line);
	return *name;
}

/* MOVED gets the names of a rename or copy, which have no prefix. False for any other line. */
static bool read_git_line(kf_span line, kf_file_diff *file, char *moved[2])
{
	if (kf_span_skip(&line, "old mode "))
		return read_mode(line, &file->mode[KF_OLD]);
	if (kf_span_skip(&line, "new mode "))
		return read_mode(line, &file->mode[KF_NEW]);
	if (kf_span_skip(&line, "deleted file mode "))
		return file->absent[KF_NEW] = read_mode(line, &file->mode[KF_OLD]);
	if (kf_span_skip(&line, "new file mode "))
		return file->absent[KF_OLD] = read_mode(line, &file->mode[KF_NEW]);
	if (kf_span_skip(&line, "rename from "))
		return read_move(line, file, KF_DIFF_RENAME, &moved[KF_OLD]);
	if (kf_span_skip(&line, "rename to "))
		return read_move(line, file, KF_DIFF_RENAME, &moved[KF_NEW]);
	if (kf_span_skip(&line, "copy from "))
		return read_move(line, file, KF_DIFF_COPY, &moved[KF_OLD]);
	if (kf_span_skip(&line, "copy to "))
		return read_move(line, file, KF_DIFF_COPY, &moved[KF_NEW]);
	if (kf_span_skip(&line, "index "))
		return read_index(line, file);
	return kf_span_starts(line, "similarity index ") ||
	       kf_span_starts(line, "dissimilarity index ");
}

bool kf_header_read_git(kf_span *text, kf_file_diff *file, GError **error)
{
	kf_span names = kf_span_from(kf_span_take(text), strlen("diff --git "));
	char *moved[2] = { NULL, NULL };

	file->is_git = true;
	read_git_names(kf_span_trim(names), file);
	/* A mail client may have wrapped this long line. The "---" lines name the file again. */
	if (kf_span_starts(*text, "a/"))
		kf_span_take(text);
	if (kf_span_starts(*text, "b/"))
		kf_span_take(text);
	while (read_git_line(kf_span_peek(*text), file, moved))
		kf_span_take(text);

	if (kf_header_has_names(*text)) {
		read_name_line(text, file, KF_OLD);
		read_name_line(text, file, KF_NEW);
	}
	if (file->kind != KF_DIFF_IN_PLACE) {
		set_name(file, KF_OLD, moved[KF_OLD]);
		set_name(file, KF_NEW, moved[KF_NEW]);
		file->absent[KF_OLD] = file->absent[KF_NEW] = false;
	}
	return check_names(file, error);
}

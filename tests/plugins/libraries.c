/* Uses the libraries that plugins are promised to be able to use. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <kflow/plugin.h>
#include <pcre2.h>
#include <sqlite3.h>

static void count_job(void *job, void *count)
{
	g_atomic_int_inc((int *)count);
}

static bool use_glib(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "note", NULL);
	int count = 0;
	GThreadPool *pool = g_thread_pool_new(count_job, &count, 4, FALSE, NULL);

	for (int i = 0; i < 8; i++)
		g_thread_pool_push(pool, pool, NULL);
	g_thread_pool_free(pool, FALSE, TRUE);

	g_autofree char *converted = g_convert("\xa4", 1, "UTF-8", "ISO-8859-15", NULL, NULL, NULL);
	if (count != 8 || !converted || !g_file_set_contents(path, converted, -1, NULL))
		return false;

	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
	return mapped && g_mapped_file_get_length(mapped) == 3;
}

static bool use_jit(void)
{
	int error;
	PCRE2_SIZE offset;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR) "a+b", 3, 0, &error, &offset, NULL);
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	bool found = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0 &&
		     pcre2_jit_match(code, (PCRE2_SPTR) "caab", 4, 0, 0, match, NULL) == 1;

	pcre2_match_data_free(match);
	pcre2_code_free(code);
	return found;
}

/* The temporary table outgrows its cache, and so needs a file. */
static bool use_sqlite(const char *folder)
{
	static const char script[] = "PRAGMA journal_mode = WAL; PRAGMA temp.cache_size = 2;"
				     "CREATE TABLE IF NOT EXISTS t(x); INSERT INTO t VALUES(1);"
				     "CREATE TEMP TABLE big AS SELECT randomblob(500000); VACUUM";
	g_autofree char *path = g_build_filename(folder, "store.db", NULL);
	sqlite3 *db;
	bool ok = sqlite3_open(path, &db) == SQLITE_OK &&
		  sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK;

	sqlite3_close(db);
	return ok;
}

static bool use_dwarf(const char *path)
{
	int fd = open(path, O_RDONLY);
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	Dwarf_CU *unit;
	bool ok = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;

	dwarf_end(dwarf);
	g_close(fd, NULL);
	return ok;
}

static json_t *use_all(kflow_call *call, const json_t *args)
{
	return json_pack("{s:{s:b, s:b, s:b, s:b}}", "Works", "glib",
			 use_glib(kflow_cache_folder(call)), "pcre2", use_jit(), "sqlite",
			 use_sqlite(kflow_data_folder(call)), "libdw",
			 use_dwarf(kflow_string(args, "Binary", "")));
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "libraries",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Binary", KFLOW_PATH, "A file with debug info")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Works", KFLOW_OBJECT, "")),
	.run = use_all,
};

KFLOW_PLUGIN(KFLOW_NEEDS_CACHE | KFLOW_NEEDS_DATA | KFLOW_NEEDS_INPUTS, &tool);

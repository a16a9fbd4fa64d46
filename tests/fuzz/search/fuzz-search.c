/* Any text is a search that FTS5 takes, and can be offered as a date. */
#include <sqlite3.h>

#include "fuzz.h"
#include "trajectory/moment.h"
#include "trajectory/terms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static sqlite3 *db;
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(kf_terms) terms = kf_terms_parse(text);
	g_autoptr(json_t) span = json_pack("{s:o}", "reply", kf_json_text(text, -1));
	g_autoptr(json_t) place = kf_terms_locate(terms, span);
	char *sql = sqlite3_mprintf("SELECT * FROM words(%Q)", kf_terms_query(terms));
	gint64 moment;

	if (!db && sqlite3_open(":memory:", &db) == SQLITE_OK)
		sqlite3_exec(db, "CREATE VIRTUAL TABLE words USING fts5 (text)", NULL, NULL, NULL);
	g_assert(place);
	g_assert(!*kf_terms_query(terms) || sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
	sqlite3_free(sql);
	kf_moment_parse(text, size % 2, &moment, NULL);
	return 0;
}

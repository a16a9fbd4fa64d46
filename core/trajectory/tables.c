#include "trajectory/tables.h"

#include <stddef.h>

/* clang-format off */
#define LINE(TEXT) "\n  || coalesce(char(10) || " TEXT ", '')"
/* Escapes would glue an n to the first word of each line, so JSON is indexed by its values. */
#define VALUES(COLUMN) \
	LINE("(SELECT group_concat(atom, char(10)) " \
	     "FROM json_tree(iif(json_valid(" COLUMN "), " COLUMN ", NULL)) AS node " \
	     "WHERE node.type IN ('text', 'integer'))")
#define KEY(ROW) "(" ROW ".run << 32) + " ROW ".seq"
#define UNINDEX \
	"\nWHEN NOT EXISTS (SELECT 1 FROM unindexed WHERE key = " KEY("old") ") BEGIN\n" \
	"  INSERT INTO span_index (span_index, rowid, text)\n" \
	"  SELECT 'delete', " KEY("old") ", text FROM span_text\n" \
	"  WHERE run = old.run AND seq = old.seq;\n"

/*
 * A released script never changes: a new format is a new script at the end.
 *
 * Long columns come last, so that listings never read their overflow pages.
 */
const char *const kf_store_migrations[] = {
	"CREATE TABLE runs (\n"
	"  number INTEGER PRIMARY KEY AUTOINCREMENT,\n"
	"  id TEXT NOT NULL UNIQUE,\n"
	"  flow TEXT NOT NULL,\n"
	"  status TEXT NOT NULL,\n"
	"  started INTEGER NOT NULL,\n"
	"  finished INTEGER,\n"
	"  active INTEGER NOT NULL DEFAULT 0,\n"
	"  tokens INTEGER NOT NULL DEFAULT 0,\n"
	"  cost REAL NOT NULL DEFAULT 0,\n"
	"  subject TEXT,\n"
	"  error TEXT,\n"
	"  outputs JSON_TEXT,\n"
	"  workspace JSON_TEXT,\n"
	"  setup JSON_TEXT\n"
	");\n"
	"CREATE TABLE spans (\n"
	"  id INTEGER PRIMARY KEY,\n"
	"  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
	"  seq INTEGER NOT NULL,\n"
	"  parent INTEGER,\n"
	"  nesting INTEGER NOT NULL,\n"
	"  address TEXT NOT NULL,\n"
	"  type TEXT NOT NULL,\n"
	"  name TEXT NOT NULL,\n"
	"  model TEXT,\n"
	"  started INTEGER NOT NULL,\n"
	"  finished INTEGER,\n"
	"  ended_before INTEGER,\n"
	"  settled INTEGER,\n"
	"  ends_turn INTEGER,\n"
	"  input_tokens INTEGER,\n"
	"  cached_tokens INTEGER,\n"
	"  output_tokens INTEGER,\n"
	"  thinking_tokens INTEGER,\n"
	"  cost REAL,\n"
	"  sandbox TEXT,\n"
	"  edits TEXT,\n"
	"  error_code TEXT,\n"
	"  error TEXT,\n"
	"  args JSON_TEXT,\n"
	"  results JSON_TEXT,\n"
	"  instruction TEXT,\n"
	"  prompt TEXT,\n"
	"  reply TEXT,\n"
	"  thoughts TEXT,\n"
	"  turn JSON_TEXT,\n"
	"  UNIQUE (run, seq),\n"
	"  UNIQUE (run, address)\n"
	");\n"
	"CREATE TABLE blobs (\n"
	"  id TEXT PRIMARY KEY,\n"
	"  content BLOB NOT NULL\n"
	");\n"
	"CREATE TABLE run_blobs (\n"
	"  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
	"  blob TEXT NOT NULL REFERENCES blobs,\n"
	"  PRIMARY KEY (run, blob)\n"
	") WITHOUT ROWID;\n"
	"CREATE INDEX run_blobs_by_blob ON run_blobs (blob);\n"
	"CREATE TABLE attachments (\n"
	"  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
	"  seq INTEGER NOT NULL,\n"
	"  name TEXT NOT NULL,\n"
	"  blob TEXT NOT NULL,\n"
	"  PRIMARY KEY (run, seq, name)\n"
	") WITHOUT ROWID;\n"

	/* The index holds no copy of the text, so it must be given the same text to forget. */
	"CREATE VIEW span_text AS SELECT run, seq,\n"
	"  name" LINE("model") LINE("error") VALUES("args") VALUES("results") LINE("instruction")
	LINE("prompt") LINE("reply") LINE("thoughts") " AS text FROM spans;\n"
	"CREATE VIRTUAL TABLE span_index USING fts5 (\n"
	"  text, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 0'\n"
	");\n"
	/* Each span is either in the index as it now is, or in this queue. */
	"CREATE TABLE unindexed (key INTEGER PRIMARY KEY);\n"
	"CREATE TRIGGER span_dequeued AFTER DELETE ON unindexed BEGIN\n"
	"  INSERT INTO span_index (rowid, text) SELECT old.key, text FROM span_text\n"
	"  WHERE run = old.key >> 32 AND seq = old.key & 0xffffffff;\n"
	"END;\n"
	"CREATE TRIGGER span_added AFTER INSERT ON spans BEGIN\n"
	"  INSERT OR IGNORE INTO unindexed VALUES (" KEY("new") ");\n"
	"END;\n"
	"CREATE TRIGGER span_changing BEFORE UPDATE ON spans" UNINDEX
	"  INSERT INTO unindexed VALUES (" KEY("new") ");\n"
	"END;\n"
	"CREATE TRIGGER span_going BEFORE DELETE ON spans" UNINDEX
	"END;\n"
	"CREATE TRIGGER span_gone AFTER DELETE ON spans BEGIN\n"
	"  DELETE FROM unindexed WHERE key = " KEY("old") ";\n"
	"END;\n",

	NULL,
};
/* clang-format on */

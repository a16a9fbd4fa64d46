-- What recall derives from the memory's bugs. Each row follows from one bug alone, so that hiding
-- a bug hides all that was learnt from it. All of it is made anew when INDEX_VERSION changes.

DROP TABLE IF EXISTS recall_search;
DROP TABLE IF EXISTS recall_instances;
DROP TABLE IF EXISTS recall_details;
DROP TABLE IF EXISTS recall_points;
DROP TABLE IF EXISTS recall_vectors;

-- The bugs that have a fix. Every call reads all of this table, so it is narrow.
CREATE TABLE recall_instances (
	number     INTEGER PRIMARY KEY,
	bug        TEXT NOT NULL UNIQUE,
	digest     INTEGER NOT NULL, -- of the bug, when this row was made
	known_at   INTEGER,          -- its latest report, version, review or fix; NULL if the fix has no date
	hash_key   INTEGER NOT NULL, -- bugs that agree in any of these three share a fix; 0 agrees with none
	title_key  INTEGER NOT NULL,
	diff_key   INTEGER NOT NULL,
	type       TEXT NOT NULL,
	patterns   INTEGER NOT NULL, -- sets of the taxonomy's classes
	categories INTEGER NOT NULL,
	requests   INTEGER NOT NULL,
	lines      INTEGER NOT NULL, -- that the fix adds or removes
	terms      INTEGER NOT NULL, -- how many it has
	files      TEXT NOT NULL,    -- that the fix changes, each followed by a space
	unseen     INTEGER NOT NULL  -- 1 if it has a stack trace, and that names none of them
);

CREATE TABLE recall_details (
	number   INTEGER PRIMARY KEY,
	title    TEXT NOT NULL,
	locality TEXT NOT NULL,
	changed  TEXT NOT NULL, -- a line "FILE FUNCTION" for each function that the fix changes
	frames   TEXT NOT NULL, -- a line "FUNCTION FILE" for each that the report places
	crash    TEXT NOT NULL, -- these two are what is embedded
	fix      TEXT NOT NULL,
	terms    TEXT NOT NULL  -- terms.h has the kinds
);

-- It only says which bugs have a term. FTS5's own ranking would count hidden bugs too.
CREATE VIRTUAL TABLE recall_search USING fts5(
	terms, content = recall_details, content_rowid = number, detail = none, columnsize = 0,
	tokenize = "ascii tokenchars '_:/.+-'"
);

-- The sentences of reviews that fall in some class.
CREATE TABLE recall_points (
	number     INTEGER NOT NULL,
	position   INTEGER NOT NULL,
	categories INTEGER NOT NULL,
	requests   INTEGER NOT NULL,
	text       TEXT NOT NULL,
	PRIMARY KEY (number, position)
) WITHOUT ROWID;

-- One signed byte for each dimension. Only the direction counts.
CREATE TABLE recall_vectors (
	number INTEGER PRIMARY KEY,
	crash  BLOB NOT NULL,
	fix    BLOB NOT NULL
);

CREATE TRIGGER recall_added AFTER INSERT ON recall_details BEGIN
	INSERT INTO recall_search (rowid, terms) VALUES (NEW.number, NEW.terms);
END;

CREATE TRIGGER recall_removed AFTER DELETE ON recall_instances BEGIN
	INSERT INTO recall_search (recall_search, rowid, terms)
		SELECT 'delete', number, terms FROM recall_details WHERE number = OLD.number;
	DELETE FROM recall_details WHERE number = OLD.number;
	DELETE FROM recall_points WHERE number = OLD.number;
	DELETE FROM recall_vectors WHERE number = OLD.number;
END;

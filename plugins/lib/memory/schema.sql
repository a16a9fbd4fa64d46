-- The memory: version 1. Dates are seconds since 1970 in UTC. NULL means not known.
-- A Message-ID is stored without its angle brackets. All text is UTF-8 with LF line ends.

--
-- Each bug's life. These tables are a function of the facts further down, and of nothing else.
-- A bug's rows are replaced together, in one transaction. `bug` is always a bugs.id.
--

CREATE TABLE bugs (
	id          TEXT PRIMARY KEY, -- syzbot's extid where it is known, else the source's id
	digest      INTEGER NOT NULL, -- changes whenever any of the bug's rows do
	title       TEXT NOT NULL,    -- "" for a bug that is only known from a patch's tag
	subsystem   TEXT,             -- syzbot's label, such as "net"
	reported_at INTEGER,          -- the first crash, or else the first report
	in_dataset  INTEGER NOT NULL  -- 1 if a record describes it, 0 if only mail or commits do
);

-- Every name of a bug, its own id included. syzbot has two: an id and an extid.
CREATE TABLE aliases (
	alias TEXT PRIMARY KEY,
	bug   TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX aliases_by_bug ON aliases (bug);

CREATE TABLE reports (
	bug      TEXT NOT NULL,
	position INTEGER NOT NULL, -- 1 is the one to use: a record's, or else the first one mailed
	date     INTEGER,
	message  TEXT,             -- the mail that it came in
	text     TEXT NOT NULL,    -- what the kernel printed
	PRIMARY KEY (bug, position)
);

CREATE TABLE reproducers (
	bug      TEXT NOT NULL,
	language TEXT NOT NULL, -- 'c' or 'syz'
	date     INTEGER,       -- when syzbot first announced one
	url      TEXT,
	text     TEXT,          -- NULL where only the link is known, as from mail
	PRIMARY KEY (bug, language)
);

-- A series is one line of work on a bug. Its versions rise strictly, in number and in date, but
-- numbers may be missing. Series 1 led to the fix, or else got furthest. The others are rivals.
CREATE TABLE versions (
	bug       TEXT NOT NULL,
	series    INTEGER NOT NULL,
	version   INTEGER NOT NULL, -- as in "[PATCH v3]"; 1 if the subject has none
	message   TEXT NOT NULL,    -- the part that is about this bug; messages has its body and diff
	date      INTEGER,
	changelog TEXT NOT NULL,    -- the notes on what changed since earlier versions, or ""
	PRIMARY KEY (bug, series, version)
);

-- All mails of a version, versions.message included.
CREATE TABLE parts (
	bug     TEXT NOT NULL,
	series  INTEGER NOT NULL,
	version INTEGER NOT NULL,
	part    INTEGER NOT NULL, -- the n of n/m; 0 is the cover letter, and a lone patch is 1
	message TEXT NOT NULL,
	PRIMARY KEY (bug, series, version, part)
) WITHOUT ROWID;

-- What other people said of a version: no bots, trials, bare tags, "applied", or the author.
CREATE TABLE reviews (
	bug     TEXT NOT NULL,
	series  INTEGER NOT NULL,
	version INTEGER NOT NULL,
	message TEXT NOT NULL,
	part    INTEGER NOT NULL, -- the one that it answers
	date    INTEGER,
	text    TEXT NOT NULL,    -- the reviewer's own words: no quotes, diff or signature
	PRIMARY KEY (bug, series, version, message)
);

-- Every mail in a bug's life, and its role there:
--   'report', 'bot'       syzbot's report or reproducer; any other mail of a program's
--   'trial'               a "#syz test" request
--   'patch'               a part of a version
--   'repost'              a version sent again, a maintainer's copy, or one that is out of order
--   'review', 'answer'    see reviews; the author's reply in a version's thread
--   'tag', 'applied'      only Reviewed-by and the like, or thanks; a maintainer took the patch
--   'backport'            a patch for a stable tree
--   'comment'             anything else, such as analysis in the report's thread
CREATE TABLE discussions (
	bug     TEXT NOT NULL,
	message TEXT NOT NULL,
	role    TEXT NOT NULL,
	PRIMARY KEY (bug, message)
) WITHOUT ROWID;

-- Several bugs may have the same fix: they then agree in hash or title.
CREATE TABLE fixes (
	bug         TEXT PRIMARY KEY,
	status      TEXT NOT NULL, -- 'merged'; 'applied' by a maintainer; or only 'posted'
	hash        TEXT,          -- 12 to 40 digits
	title       TEXT NOT NULL,
	date        INTEGER,       -- the author's or the mail's date, not that of the merge
	description TEXT NOT NULL, -- the commit message below the title, or ""
	diff        TEXT NOT NULL  -- "" if the fix is only known by name
);

-- The earliest backport of the fix to each stable tree.
CREATE TABLE backports (
	bug     TEXT NOT NULL,
	tree    TEXT NOT NULL, -- "5.10", or "" if the source does not say which
	date    INTEGER,
	message TEXT,          -- if it was seen as a mail
	hash    TEXT,          -- if it was seen as a commit
	PRIMARY KEY (bug, tree)
) WITHOUT ROWID;

-- One row. A table that is derived from the above is up to date if it was made at this digest.
-- If not, comparing bugs.digest tells which bugs to work on, and which have gone.
CREATE TABLE state (
	digest INTEGER NOT NULL -- the XOR of all bugs.digest
);
INSERT INTO state VALUES (0);

CREATE TRIGGER bug_added AFTER INSERT ON bugs BEGIN
	UPDATE state SET digest = (digest | NEW.digest) & ~(digest & NEW.digest);
END;

CREATE TRIGGER bug_removed AFTER DELETE ON bugs BEGIN
	UPDATE state SET digest = (digest | OLD.digest) & ~(digest & OLD.digest);
	DELETE FROM reports WHERE bug = OLD.id;
	DELETE FROM reproducers WHERE bug = OLD.id;
	DELETE FROM versions WHERE bug = OLD.id;
	DELETE FROM parts WHERE bug = OLD.id;
	DELETE FROM reviews WHERE bug = OLD.id;
	DELETE FROM discussions WHERE bug = OLD.id;
	DELETE FROM fixes WHERE bug = OLD.id;
	DELETE FROM backports WHERE bug = OLD.id;
END;

--
-- Facts: what the sources said. `number` is the order of arrival, and means nothing.
-- Of two facts with one name the higher (rank, digest) stays, whichever came first.
--

-- A list is one text with spaces between its items.
CREATE TABLE messages (
	number   INTEGER PRIMARY KEY AUTOINCREMENT,
	id       TEXT NOT NULL UNIQUE,
	rank     INTEGER NOT NULL,
	digest   INTEGER NOT NULL,
	refs     TEXT NOT NULL,    -- a list of its ancestors, nearest first
	date     INTEGER,
	sender   TEXT NOT NULL,    -- an address in lower case
	name     TEXT NOT NULL,    -- the sender's
	subject  TEXT NOT NULL,
	-- What it is by itself: 'report', 'bot', 'trial', 'patch', 'cover', 'backport', 'tag',
	-- 'applied', 'comment', or 'removed' from an archive.
	kind     TEXT NOT NULL,
	title    TEXT NOT NULL,    -- the subject without "Re:" and tags
	version  INTEGER NOT NULL, -- from the subject; 1 if it has none
	part     INTEGER NOT NULL, -- the n of n/m
	parts    INTEGER NOT NULL, -- the m; both are 0 if it is not numbered
	author   TEXT NOT NULL,    -- of a patch: the sender, unless the body begins with "From:"
	bugs     TEXT NOT NULL,    -- a list of the aliases that it names
	files    TEXT NOT NULL,    -- a list of those that the diff changes
	cites    TEXT NOT NULL,    -- a list of the mails that a patch links to
	trees    TEXT NOT NULL,    -- of a backport: a list such as "5.4 5.10"
	upstream TEXT NOT NULL,    -- of a backport: the commit that it copies, or ""
	body     TEXT NOT NULL,    -- decoded, without the diff
	diff     TEXT NOT NULL     -- inline or attached, or ""
);

CREATE TABLE commits (
	number      INTEGER PRIMARY KEY AUTOINCREMENT,
	id          TEXT NOT NULL UNIQUE, -- the hash
	rank        INTEGER NOT NULL,
	digest      INTEGER NOT NULL,
	title       TEXT NOT NULL,
	date        INTEGER,              -- the author's
	commit_date INTEGER,
	upstream    TEXT,                 -- of a backport: the commit that it copies
	tree        TEXT,                 -- of a backport: "5.10"
	description TEXT NOT NULL,        -- these two are "" for a commit in a repository's log
	diff        TEXT NOT NULL         -- that does not mention syzbot
);

-- What a dataset or syzbot's dashboard says of a bug. A bug may have several.
CREATE TABLE records (
	number  INTEGER PRIMARY KEY AUTOINCREMENT,
	digest  INTEGER NOT NULL UNIQUE,
	content TEXT NOT NULL -- JSON; plugins/ingest/facts.h has the fields
);

--
-- How ingest finds its way. A key is the digest of a question, such as "what answers this mail?"
--

-- The facts that answer each question. They wait in `arrivals` until linking begins.
CREATE TABLE clues (
	key    INTEGER NOT NULL,
	number INTEGER NOT NULL,
	PRIMARY KEY (key, number)
) WITHOUT ROWID;

CREATE TABLE arrivals (
	key    INTEGER NOT NULL,
	number INTEGER NOT NULL
);

-- The questions that were asked to rebuild each bug. A new answer to one makes the bug stale.
CREATE TABLE questions (
	bug TEXT NOT NULL,
	key INTEGER NOT NULL,
	PRIMARY KEY (bug, key)
) WITHOUT ROWID;

CREATE TABLE stale (bug TEXT PRIMARY KEY) WITHOUT ROWID;

-- Every id of a bug that any fact names. `aliases` follows from this.
CREATE TABLE names (
	alias TEXT NOT NULL,
	title TEXT NOT NULL, -- syzbot's, or ""
	extid TEXT NOT NULL, -- if the fact says which one goes with the alias, or ""
	PRIMARY KEY (alias, title, extid)
) WITHOUT ROWID;

-- Digests of the lines, files, commits and URLs that need not be read again.
CREATE TABLE seen (digest INTEGER PRIMARY KEY);

CREATE TABLE sessions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    -- A folder, or MAIN for the main chat.
    root TEXT NOT NULL,
    -- The session whose sub-agent this is.
    owner TEXT,
    title TEXT NOT NULL DEFAULT '',
    model TEXT,
    -- The CLI agent that backs it.
    engine TEXT,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    archived INTEGER NOT NULL DEFAULT 0,
    -- The entry that the conversation goes on from.
    head INTEGER,
    -- Whether the head is inside a turn, so that a list need not read any log.
    in_turn INTEGER NOT NULL DEFAULT 0,
    -- What lives outside the log, such as a goal.
    standing TEXT NOT NULL DEFAULT '{}'
) STRICT;

CREATE INDEX sessions_by_root ON sessions (root, updated);

CREATE TABLE entries (
    session TEXT NOT NULL REFERENCES sessions (id),
    id INTEGER NOT NULL,
    parent INTEGER,
    time INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT;

-- Messages that were accepted and are not in the log yet.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions (id),
    first INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- A row's id is its session's number times 2^32, plus its entry's id.
CREATE VIRTUAL TABLE words USING fts5 (text, content = '');

-- The folders that the main chat may read and start sessions in.
CREATE TABLE projects (path TEXT PRIMARY KEY) STRICT;

CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions (id),
    prompt TEXT NOT NULL,
    due INTEGER NOT NULL,
    -- The milliseconds between repeats.
    every INTEGER
) STRICT;

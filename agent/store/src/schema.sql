CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    title TEXT NOT NULL,
    model TEXT,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    -- The entry that the conversation goes on from.
    head INTEGER,
    -- Whether the head is inside a turn, so that a list need not read any log.
    in_turn INTEGER NOT NULL
) STRICT;

CREATE INDEX sessions_by_root ON sessions (root, updated);

CREATE TABLE entries (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id INTEGER NOT NULL,
    parent INTEGER,
    time INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT;

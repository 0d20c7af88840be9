CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    used INTEGER NOT NULL
) STRICT;

-- Apart from `blobs`, so that marking a blob as used rewrites none of its bytes.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY REFERENCES blobs (id) ON DELETE CASCADE,
    lz4 BLOB NOT NULL
) STRICT;

CREATE TABLE roots (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    used INTEGER NOT NULL
) STRICT;

-- What each project's files held when they had this stamp, so that a new process need not read them.
CREATE TABLE files (
    root INTEGER NOT NULL REFERENCES roots (id),
    path TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    blob INTEGER NOT NULL,
    PRIMARY KEY (root, path)
) STRICT, WITHOUT ROWID;

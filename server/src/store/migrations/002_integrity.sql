-- For each table, the sum of its rows' CRC-32s. `sqlite_schema` has one too. NULL means that another program has edited
-- the table, and that its sum is to be taken again at the next start.
CREATE TABLE checksums (
    name TEXT PRIMARY KEY,
    sum  INTEGER
) STRICT, WITHOUT ROWID;

-- No new account, character, animal, bounty or run gets a lower id. Each restore raises it past the ids that were undone.
ALTER TABLE world ADD COLUMN id_floor INTEGER NOT NULL DEFAULT 1;

-- Where each restored backup stood. A backup with the same floor and a later generation holds play that was undone.
CREATE TABLE restores (
    id_floor   INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL
) STRICT;

-- A device may hold several accounts. Its new characters go to the first.
CREATE TABLE logins (
    id            INTEGER PRIMARY KEY,
    device_key    BLOB    NOT NULL CHECK (length(device_key) = 32),
    account_id    INTEGER NOT NULL REFERENCES accounts,
    -- Set by a change of password, so that the device can be told why the account has gone.
    is_logged_out INTEGER NOT NULL DEFAULT 0,
    UNIQUE (device_key, account_id)
) STRICT;
CREATE INDEX logins_by_account ON logins (account_id);
INSERT INTO logins (device_key, account_id) SELECT key, account_id FROM devices;
DROP TABLE devices;

-- A deleted character keeps its row and all that it owns. Its name moves to `former_name`, and becomes '#' and its id.
ALTER TABLE characters ADD COLUMN deleted_at INTEGER;
ALTER TABLE characters ADD COLUMN former_name TEXT COLLATE NOCASE CHECK ((former_name IS NULL) = (deleted_at IS NULL));
CREATE INDEX characters_by_former_name ON characters (former_name) WHERE former_name IS NOT NULL;

-- What a character has sold in town since its last run, and was paid. Each can be bought back for the same.
CREATE TABLE sales (
    id           INTEGER PRIMARY KEY,
    item_id      INTEGER NOT NULL UNIQUE REFERENCES items,
    character_id INTEGER NOT NULL REFERENCES characters,
    crux         INTEGER NOT NULL,
    aether       INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_by_character ON sales (character_id);

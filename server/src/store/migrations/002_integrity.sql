-- Each table's checksum: the sum of its rows' CRC-32s. `sqlite_schema` has one too. NULL means that another program
-- has edited the table, and that its checksum is recomputed at the next start.
CREATE TABLE checksums (
    name TEXT PRIMARY KEY,
    sum  INTEGER
) STRICT, WITHOUT ROWID;

-- The minimum id of a new account, character, animal, bounty or run. Each restore raises it past the ids that it undid.
ALTER TABLE world ADD COLUMN id_floor INTEGER NOT NULL DEFAULT 1;

-- The commit position of each restored backup. A backup with the same `id_floor` and a later generation holds progress
-- that the restore undid.
CREATE TABLE restores (
    id_floor   INTEGER PRIMARY KEY,
    generation INTEGER NOT NULL
) STRICT;

-- The accounts that each device is logged in to. Its new characters go to the first.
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

-- The items that a character has sold in town since its last run. Each can be bought back at the price that it sold for.
CREATE TABLE sales (
    id           INTEGER PRIMARY KEY,
    item_id      INTEGER NOT NULL UNIQUE REFERENCES items,
    character_id INTEGER NOT NULL REFERENCES characters,
    crux         INTEGER NOT NULL,
    aether       INTEGER NOT NULL
) STRICT;
CREATE INDEX sales_by_character ON sales (character_id);

-- Only requests that succeeded are stored, so the reply to a repeat is always the same.
ALTER TABLE requests DROP COLUMN reply;

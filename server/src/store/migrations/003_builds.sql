-- Stock gains the kind 'consumable'. SQLite cannot change a CHECK, so the table is made again.
ALTER TABLE stock RENAME TO old_stock;
CREATE TABLE stock (
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL CHECK (kind IN ('supply', 'crate', 'consumable')),
    id           TEXT    NOT NULL,
    count        INTEGER NOT NULL CHECK (count >= 0),
    PRIMARY KEY (character_id, kind, id)
) STRICT, WITHOUT ROWID;
INSERT INTO stock SELECT * FROM old_stock;
DROP TABLE old_stock;

-- The id of the ability that a character has chosen. It is empty for its class's first.
ALTER TABLE characters ADD COLUMN ability TEXT NOT NULL DEFAULT '';

-- The items of each character's saved gear sets. A row only names an item: it does not hold it, and outlives its loss.
CREATE TABLE gear_sets (
    character_id INTEGER NOT NULL REFERENCES characters,
    number       INTEGER NOT NULL CHECK (number BETWEEN 0 AND 2),
    item_id      INTEGER NOT NULL REFERENCES items,
    PRIMARY KEY (character_id, number, item_id)
) STRICT, WITHOUT ROWID;

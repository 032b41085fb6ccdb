-- 0 for none, 1 for supporter, 2 for premium and 3 for operator.
ALTER TABLE accounts ADD COLUMN tier INTEGER NOT NULL DEFAULT 0 CHECK (tier BETWEEN 0 AND 3);

-- An account's credits are the sum of its rows. Credits are never spent, so only a reversed payment lowers the sum.
CREATE TABLE credit_ledger (
    id         INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts,
    amount     INTEGER NOT NULL CHECK (amount > 0 OR reason = 'reversal'),
    reason     TEXT    NOT NULL,
    -- What was paid for, if it pays only once, such as 'boss boneking'.
    source     TEXT,
    at         INTEGER NOT NULL,
    UNIQUE (account_id, source)
) STRICT;

-- An admin's grant of a cosmetic is kept apart from an earned one, so that its end never takes the earned one away.
CREATE TABLE cosmetic_grants (
    account_id INTEGER NOT NULL REFERENCES accounts,
    cosmetic   TEXT    NOT NULL,
    is_earned  INTEGER NOT NULL,
    expires_at INTEGER CHECK (expires_at IS NULL OR NOT is_earned),
    PRIMARY KEY (account_id, cosmetic, is_earned)
) STRICT, WITHOUT ROWID;
CREATE INDEX cosmetic_grants_by_expiry ON cosmetic_grants (expires_at) WHERE expires_at IS NOT NULL;

-- What each character has chosen to wear. A choice is shown only while the catalogue has it and it is unlocked.
CREATE TABLE worn_cosmetics (
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL,
    cosmetic     TEXT    NOT NULL,
    PRIMARY KEY (character_id, kind)
) STRICT, WITHOUT ROWID;

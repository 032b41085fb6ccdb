-- An offer of credits for a payment. Amounts are whole numbers of the chain's smallest unit, kept as text because they
-- may not fit in 64 bits.
CREATE TABLE invoices (
    id             INTEGER PRIMARY KEY,
    -- NULL if a restore has lost the account, and the invoice has been found again at its provider.
    account_id     INTEGER REFERENCES accounts,
    character_name TEXT    NOT NULL,
    package        TEXT    NOT NULL,
    credits        INTEGER NOT NULL CHECK (credits > 0),
    chain          TEXT    NOT NULL,
    amount         TEXT    NOT NULL,
    -- The same moment in Unix time, to compare with a block's, and on the game clock.
    deadline       INTEGER NOT NULL,
    expires_at     INTEGER NOT NULL,
    provider       TEXT    NOT NULL,
    -- NULL until the provider has given one. If it could not, `failure` says why.
    address        TEXT,
    failure        TEXT,
    -- The provider's own id for the invoice. It returns to NULL if the address is given to a later invoice.
    reference      TEXT,
    state          TEXT    NOT NULL CHECK (state <> 'paid' OR account_id NOTNULL),
    -- The provider's last report.
    payment        TEXT    NOT NULL,
    received       TEXT    NOT NULL,
    due            TEXT    NOT NULL,
    confirmations  INTEGER,
    -- Why the owner should look at it, and what the owner last decided.
    review         TEXT,
    decision       TEXT,
    changed_at     INTEGER NOT NULL,
    UNIQUE (provider, chain, reference)
) STRICT;
CREATE INDEX invoices_by_account ON invoices (account_id);

-- A paid invoice's rows add up to its credits, and any other invoice's to zero.
ALTER TABLE credit_ledger ADD COLUMN invoice_id INTEGER REFERENCES invoices;

-- The Nostr key, as an npub, that an account has proved to be its own. Its lines show under this character's name.
CREATE TABLE nostr_links (
    key          TEXT    PRIMARY KEY,
    account_id   INTEGER NOT NULL UNIQUE REFERENCES accounts,
    character_id INTEGER NOT NULL REFERENCES characters
) STRICT, WITHOUT ROWID;

-- The owner's bans and mutes of Nostr keys, as in `accounts`.
CREATE TABLE nostr_sanctions (
    key         TEXT    PRIMARY KEY,
    banned_for  TEXT,
    muted_until INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Times are seconds on the game clock. Nothing that a player owned is ever deleted.

-- "BLKT", so that some other program's database is never taken for one of ours.
PRAGMA application_id = 0x424C4B54;

CREATE TABLE world (
    id           INTEGER PRIMARY KEY CHECK (id = 1),
    server_key   BLOB    NOT NULL CHECK (length(server_key) = 32),
    next_item_id INTEGER NOT NULL,
    -- The game clock and the date when the world was last opened or changed.
    game_time    INTEGER NOT NULL,
    wall_time    INTEGER NOT NULL,
    -- Counts commits, so that the newer of two backups can be told without trusting a date.
    generation   INTEGER NOT NULL,
    -- The sum of runs.replay_bytes.
    replay_bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE accounts (
    id          INTEGER PRIMARY KEY,
    -- An Argon2id hash in PHC form, if the player has set a password.
    password    TEXT,
    -- The owner's reason, which may be empty, while the account is banned.
    banned_for  TEXT,
    muted_until INTEGER NOT NULL DEFAULT 0,
    created_at  INTEGER NOT NULL
) STRICT;

CREATE TABLE devices (
    key        BLOB PRIMARY KEY CHECK (length(key) = 32),
    account_id INTEGER NOT NULL REFERENCES accounts
) STRICT;
CREATE INDEX devices_by_account ON devices (account_id);

-- A dungeon run; an arena match, whose portal is 'arena'; or one battle in the Tower, which has the ruleset 'tower', its
-- floor for a portal, and no seats.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY,
    ruleset    TEXT    NOT NULL,
    portal     TEXT    NOT NULL,
    -- What it was pledged to, and by seat what the players added, in hex. The seed follows from both.
    secret        BLOB NOT NULL CHECK (length(secret) = 32),
    player_values TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(player_values)),
    -- The size of its replay once it has ended, and 0 once that is pruned.
    replay_bytes  INTEGER,
    state      TEXT    NOT NULL CHECK (state IN ('open', 'finished', 'aborted')),
    started_at INTEGER NOT NULL,
    -- How many items its Dungeon Compactor has taken. A log with fewer sales is behind, and cannot be resumed.
    sales      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX open_runs ON runs (id) WHERE state = 'open';
CREATE INDEX unmeasured_runs ON runs (id) WHERE replay_bytes IS NULL;
CREATE INDEX kept_replays ON runs (id) WHERE replay_bytes > 0;

CREATE TABLE characters (
    id         INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts,
    name       TEXT    NOT NULL UNIQUE COLLATE NOCASE,
    class      TEXT    NOT NULL,
    look       INTEGER NOT NULL,
    experience INTEGER NOT NULL DEFAULT 0 CHECK (experience >= 0),
    -- Each of these is the sum of the character's ledger rows in that currency.
    crux       INTEGER NOT NULL DEFAULT 0 CHECK (crux >= 0),
    bank       INTEGER NOT NULL DEFAULT 0 CHECK (bank >= 0),
    aether     INTEGER NOT NULL DEFAULT 0 CHECK (aether >= 0),
    core       INTEGER NOT NULL DEFAULT 0 CHECK (core >= 0),
    potion     INTEGER NOT NULL DEFAULT 0 CHECK (potion >= 0),
    token      INTEGER NOT NULL DEFAULT 0 CHECK (token >= 0),
    -- Its record in the Tower, and when its wait after a wipe ends.
    highest     INTEGER NOT NULL DEFAULT 0 CHECK (highest BETWEEN 0 AND 100),
    cycles      INTEGER NOT NULL DEFAULT 0,
    boss_wipes  INTEGER NOT NULL DEFAULT 0,
    rests_until INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX characters_by_record ON characters (cycles DESC, highest DESC) WHERE highest > 0;
CREATE INDEX characters_by_account ON characters (account_id);

-- A character's part in a run. It is queueing until it has a run, and under way until it has a result.
CREATE TABLE seats (
    id            INTEGER PRIMARY KEY,
    run_id        INTEGER REFERENCES runs,
    seat          INTEGER CHECK ((seat IS NULL) = (run_id IS NULL)),
    character_id  INTEGER NOT NULL REFERENCES characters,
    cost_currency TEXT,
    cost_amount   INTEGER,
    result        TEXT CHECK (json_valid(result) OR result IS NULL),
    -- Whether the player has dismissed the result.
    seen          INTEGER NOT NULL DEFAULT 0 CHECK (NOT seen OR result IS NOT NULL),
    UNIQUE (run_id, seat)
) STRICT;
CREATE UNIQUE INDEX one_activity_a_character ON seats (character_id) WHERE NOT seen;

CREATE TABLE animals (
    id           INTEGER PRIMARY KEY,
    character_id INTEGER NOT NULL REFERENCES characters,
    species      TEXT    NOT NULL,
    rarity       TEXT    NOT NULL,
    level        INTEGER NOT NULL DEFAULT 1 CHECK (level BETWEEN 1 AND 255),
    -- In the team.
    place        INTEGER CHECK (place BETWEEN 0 AND 2),
    is_free      INTEGER NOT NULL DEFAULT 0 CHECK (NOT is_free OR place IS NULL),
    UNIQUE (character_id, place)
) STRICT;

CREATE TABLE items (
    id            INTEGER PRIMARY KEY,
    base          TEXT    NOT NULL,
    slot          TEXT    NOT NULL,
    rarity        TEXT    NOT NULL,
    rolls         TEXT    NOT NULL CHECK (json_valid(rolls)),
    starter       INTEGER NOT NULL,
    locked        INTEGER NOT NULL,
    -- Exactly one holder: the column that goes with it is set, and the others are not.
    holder        TEXT    NOT NULL CHECK (holder IN ('worn', 'stash', 'animal', 'run', 'destroyed')),
    character_id  INTEGER REFERENCES characters CHECK ((character_id IS NOT NULL) = (holder IN ('worn', 'stash'))),
    animal_id     INTEGER REFERENCES animals CHECK ((animal_id IS NOT NULL) = (holder = 'animal')),
    run_id        INTEGER REFERENCES runs CHECK ((run_id IS NOT NULL) = (holder = 'run')),
    -- Who gets it back if the run is called off.
    brought_by    INTEGER REFERENCES characters CHECK (brought_by IS NULL OR holder = 'run'),
    destroyed_for TEXT CHECK ((destroyed_for IS NOT NULL) = (holder = 'destroyed'))
) STRICT;
CREATE INDEX items_by_character ON items (character_id) WHERE character_id IS NOT NULL;
CREATE INDEX items_by_run ON items (run_id) WHERE run_id IS NOT NULL;
CREATE UNIQUE INDEX one_item_an_animal ON items (animal_id) WHERE animal_id IS NOT NULL;
CREATE UNIQUE INDEX one_item_a_slot ON items (character_id, slot) WHERE holder = 'worn';

CREATE TABLE ledger (
    id           INTEGER PRIMARY KEY,
    character_id INTEGER NOT NULL REFERENCES characters,
    currency     TEXT    NOT NULL CHECK (currency IN ('crux', 'bank', 'aether', 'core', 'potion', 'token')),
    amount       INTEGER NOT NULL CHECK (amount <> 0),
    reason       TEXT    NOT NULL,
    at           INTEGER NOT NULL
) STRICT;

CREATE TABLE perks (
    character_id INTEGER NOT NULL REFERENCES characters,
    level        INTEGER NOT NULL,
    perk         TEXT    NOT NULL,
    PRIMARY KEY (character_id, level),
    UNIQUE (character_id, perk)
) STRICT, WITHOUT ROWID;

-- What a character has met, and how many of it were slain, visited or found.
CREATE TABLE codex (
    character_id INTEGER NOT NULL REFERENCES characters,
    subject      TEXT    NOT NULL,
    id           TEXT    NOT NULL,
    count        INTEGER NOT NULL,
    PRIMARY KEY (character_id, subject, id)
) STRICT, WITHOUT ROWID;

-- Each character's board. An id is never used again, so a late claim cannot take a newer bounty's pay.
CREATE TABLE bounties (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    character_id  INTEGER NOT NULL REFERENCES characters,
    period        TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    target        INTEGER NOT NULL CHECK (target > 0),
    progress      INTEGER NOT NULL DEFAULT 0 CHECK (progress BETWEEN 0 AND target),
    -- A currency, or the rarity of one item.
    reward_kind   TEXT    NOT NULL,
    reward_amount INTEGER NOT NULL,
    claimed       INTEGER NOT NULL DEFAULT 0 CHECK (NOT claimed OR progress = target),
    expires_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX bounties_by_character ON bounties (character_id);

-- The Tower's supplies and crates. Each count is the sum of its rows in the stock ledger.
CREATE TABLE stock (
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL CHECK (kind IN ('supply', 'crate')),
    id           TEXT    NOT NULL,
    count        INTEGER NOT NULL CHECK (count >= 0),
    PRIMARY KEY (character_id, kind, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE stock_ledger (
    id           INTEGER PRIMARY KEY,
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL,
    goods        TEXT    NOT NULL,
    amount       INTEGER NOT NULL CHECK (amount <> 0),
    reason       TEXT    NOT NULL,
    at           INTEGER NOT NULL
) STRICT;

-- A run up the Tower, until its last member leaves. An id is never used again.
CREATE TABLE climbs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    code        TEXT    NOT NULL UNIQUE COLLATE NOCASE,
    solo        INTEGER NOT NULL,
    leader_id   INTEGER NOT NULL REFERENCES characters,
    -- The last floor cleared, or the safe floor that the squad rests on.
    floor       INTEGER NOT NULL DEFAULT 1 CHECK (floor BETWEEN 1 AND 100),
    -- What it has paid each member, and what it had at the checkpoint.
    tally       INTEGER NOT NULL DEFAULT 0,
    saved_tally INTEGER NOT NULL DEFAULT 0,
    retrying    INTEGER NOT NULL DEFAULT 0,
    -- The battle under way.
    run_id      INTEGER UNIQUE REFERENCES runs
) STRICT;
CREATE INDEX climbs_by_floor ON climbs (floor DESC);

CREATE TABLE climbers (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    climb_id     INTEGER NOT NULL REFERENCES climbs,
    character_id INTEGER NOT NULL REFERENCES characters,
    solo         INTEGER NOT NULL,
    -- Whether this is the character's activity, as against waiting on a safe floor.
    inside       INTEGER NOT NULL DEFAULT 1,
    ready        INTEGER NOT NULL DEFAULT 0 CHECK (inside OR NOT ready),
    -- The health that each animal of the team has lost.
    wounds       TEXT    NOT NULL DEFAULT '[]' CHECK (json_valid(wounds)),
    last_fight   TEXT    CHECK (json_valid(last_fight) OR last_fight IS NULL),
    UNIQUE (character_id, solo)
) STRICT;
CREATE INDEX climbers_by_climb ON climbers (climb_id);
CREATE UNIQUE INDEX one_climb_at_a_time ON climbers (character_id) WHERE inside;

CREATE TABLE invitations (
    id       INTEGER PRIMARY KEY,
    climb_id INTEGER NOT NULL REFERENCES climbs ON DELETE CASCADE,
    guest_id INTEGER NOT NULL REFERENCES characters,
    host_id  INTEGER NOT NULL REFERENCES characters,
    UNIQUE (climb_id, guest_id)
) STRICT;
CREATE INDEX invitations_by_guest ON invitations (guest_id);

-- The floors that a character has cleared in each cycle. Only the first clear gives crates.
CREATE TABLE claims (
    character_id INTEGER NOT NULL REFERENCES characters,
    cycle        INTEGER NOT NULL,
    floor        INTEGER NOT NULL,
    PRIMARY KEY (character_id, cycle, floor)
) STRICT, WITHOUT ROWID;

-- What crates, cages and floors have given.
CREATE TABLE prizes (
    id           INTEGER PRIMARY KEY,
    character_id INTEGER NOT NULL REFERENCES characters,
    animal_id    INTEGER REFERENCES animals,
    item_id      INTEGER REFERENCES items CHECK ((item_id IS NULL) <> (animal_id IS NULL)),
    source       TEXT    NOT NULL,
    at           INTEGER NOT NULL
) STRICT;
CREATE INDEX prizes_by_character ON prizes (character_id);

-- Lines that wait for a character to be in town.
CREATE TABLE notices (
    id           INTEGER PRIMARY KEY,
    character_id INTEGER NOT NULL REFERENCES characters,
    text         TEXT    NOT NULL,
    sound        TEXT    NOT NULL
) STRICT;
CREATE INDEX notices_by_character ON notices (character_id);

-- Each device's latest granted requests, so that a repeat is answered and not done again.
CREATE TABLE requests (
    number     INTEGER PRIMARY KEY,
    device_key BLOB    NOT NULL,
    request_id INTEGER NOT NULL,
    reply      TEXT    NOT NULL CHECK (json_valid(reply)),
    UNIQUE (device_key, request_id)
) STRICT;

-- What a character gets only once: a finished quest, a trophy's or a level's reward, an upgrade, an item of the trader's
-- stock, or a day's pay for the daily run. `paid` is the sum of the ledger rows of its reward, over all currencies.
CREATE TABLE awards (
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL CHECK (kind IN ('quest', 'trophy', 'level', 'upgrade', 'stock', 'daily')),
    id           TEXT    NOT NULL,
    paid         INTEGER NOT NULL CHECK (paid >= 0),
    at           INTEGER NOT NULL,
    PRIMARY KEY (character_id, kind, id)
) STRICT, WITHOUT ROWID;

-- A character's counters, the amount done of each quest that it has accepted, and the order in which it heard lines.
CREATE TABLE progress (
    character_id INTEGER NOT NULL REFERENCES characters,
    kind         TEXT    NOT NULL CHECK (kind IN ('counter', 'quest', 'heard')),
    id           TEXT    NOT NULL,
    value        INTEGER NOT NULL CHECK (value BETWEEN 0 AND 4294967295),
    PRIMARY KEY (character_id, kind, id)
) STRICT, WITHOUT ROWID;

-- The quest that the player tracks, and what the keepers remember of the last run.
ALTER TABLE characters ADD COLUMN tracked_quest TEXT;
ALTER TABLE characters ADD COLUMN last_run TEXT CHECK (json_valid(last_run) OR last_run IS NULL);

-- A reroll at the forge, until the player takes it or keeps the old augment.
CREATE TABLE rerolls (
    character_id INTEGER PRIMARY KEY REFERENCES characters,
    item_id      INTEGER NOT NULL REFERENCES items,
    slot         INTEGER NOT NULL,
    recipe       TEXT    NOT NULL,
    value        INTEGER NOT NULL
) STRICT;

-- The day of a daily run, counted from the Unix epoch. It is NULL for any other run.
ALTER TABLE runs ADD COLUMN day INTEGER;

-- Each character's best score in each day's run.
CREATE TABLE daily_scores (
    day          INTEGER NOT NULL,
    character_id INTEGER NOT NULL REFERENCES characters,
    score        INTEGER NOT NULL CHECK (score >= 0),
    PRIMARY KEY (day, character_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX daily_scores_by_character ON daily_scores (character_id, score);

-- Each character's best run under vows through each portal: the most vows, and then the least time.
CREATE TABLE vow_records (
    character_id INTEGER NOT NULL REFERENCES characters,
    portal       TEXT    NOT NULL,
    vows         INTEGER NOT NULL CHECK (vows > 0),
    seconds      INTEGER NOT NULL,
    PRIMARY KEY (character_id, portal)
) STRICT, WITHOUT ROWID;

-- Existing characters start with the counters that their stored results and the ledger show.
WITH results AS (
    SELECT character_id,
           result ->> 'ending' IS 'extracted'        AS extracted,
           result ->> '$.ending.killed_by' NOTNULL   AS died,
           result ->> '$.ending.placed.is_won' IS 1  AS won,
           ifnull(result ->> 'kills', 0)             AS kills,
           ifnull((SELECT sum(value ->> 1) FROM json_each(result, '$.gained') WHERE value ->> 0 = 'crux'), 0) AS crux,
           count(result ->> '$.ending.killed_by') OVER (PARTITION BY character_id ORDER BY id) AS life
    FROM seats WHERE result NOTNULL
), lives AS (
    SELECT character_id, life, sum(extracted) AS streak FROM results GROUP BY character_id, life
), counters (character_id, id, value) AS (
    SELECT character_id, 'runs', sum(extracted OR died) FROM results GROUP BY 1
    UNION ALL SELECT character_id, 'extractions', sum(extracted) FROM results GROUP BY 1
    UNION ALL SELECT character_id, 'deaths', sum(died) FROM results GROUP BY 1
    UNION ALL SELECT character_id, 'kills', sum(kills) FROM results GROUP BY 1
    UNION ALL SELECT character_id, 'match_wins', sum(won) FROM results GROUP BY 1
    UNION ALL SELECT character_id, 'crux', sum(crux) FROM results WHERE extracted GROUP BY 1
    UNION ALL SELECT character_id, 'best_haul', max(crux) FROM results WHERE extracted GROUP BY 1
    UNION ALL SELECT character_id, 'best_streak', max(streak) FROM lives GROUP BY 1
    UNION ALL SELECT character_id, 'streak', streak FROM lives
              WHERE life = (SELECT max(life) FROM lives AS later WHERE later.character_id = lives.character_id)
    UNION ALL SELECT character_id, 'forged', count(*) FROM ledger WHERE reason = 'forge' AND currency = 'aether' GROUP BY 1
    UNION ALL SELECT character_id, 'bounties', count(*) FROM ledger WHERE reason = 'bounty' GROUP BY 1
)
INSERT INTO progress SELECT character_id, 'counter', id, min(value, 4294967295) FROM counters WHERE value > 0;

-- The first quest asks for one extraction.
INSERT INTO progress SELECT character_id, 'quest', 'first_light', 1 FROM progress WHERE kind = 'counter' AND id = 'extractions';

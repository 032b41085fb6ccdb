-- The Tower bosses whose answers a character is told, by floor. A loss to a boss adds its row.
CREATE TABLE boss_answers (
    character_id INTEGER NOT NULL REFERENCES characters,
    floor        INTEGER NOT NULL CHECK (floor BETWEEN 10 AND 100 AND floor % 10 = 0),
    PRIMARY KEY (character_id, floor)
) STRICT, WITHOUT ROWID;

-- Earlier formats told every answer, so a character keeps those of the bosses that it has passed or is retrying.
WITH RECURSIVE bosses (floor) AS (SELECT 10 UNION ALL SELECT floor + 10 FROM bosses WHERE floor < 100)
INSERT INTO boss_answers
SELECT characters.id, bosses.floor FROM characters JOIN bosses ON bosses.floor <= highest
UNION
SELECT character_id, bosses.floor
FROM climbers JOIN climbs ON climbs.id = climb_id JOIN bosses ON bosses.floor = climbs.floor + 1 WHERE retrying;

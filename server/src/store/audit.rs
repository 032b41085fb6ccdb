//! Checking a database from outside: the file, one holder for each item, and books that add up.

use std::fmt;

use rusqlite::Connection;

use super::items;

/// Of each kind.
const MOST_FAULTS: usize = 20;

/// Each gives a line for every fault that it finds. SQLite's own check covers types, keys and unique indexes, but on
/// a connection that only reads it passes over `CHECK` constraints.
const RULES: &[&str] = &[
    "SELECT 'the world has no key' WHERE NOT EXISTS (SELECT 1 FROM world)",
    "SELECT format('row %s of %s refers to a row of %s that is missing', rowid, \"table\", parent)
     FROM pragma_foreign_key_check",
    "SELECT format('item %d does not have exactly one holder', id) FROM items
     WHERE (character_id NOTNULL) + (animal_id NOTNULL) + (run_id NOTNULL) + (destroyed_for NOTNULL) <> 1
     OR CASE WHEN holder IN ('worn', 'stash') THEN character_id WHEN holder = 'animal' THEN animal_id
             WHEN holder = 'run' THEN run_id WHEN holder = 'destroyed' THEN destroyed_for END ISNULL",
    "SELECT format('%s has less than nothing', name) FROM characters WHERE min(crux, bank, aether, core, potion, token) < 0",
    "SELECT format('item %d has an id that will be given out again', items.id)
     FROM items, world WHERE items.id >= next_item_id",
    "SELECT format('item %d is held by run %d, which has ended', items.id, run_id)
     FROM items JOIN runs ON runs.id = run_id WHERE state <> 'open'",
    "SELECT format('item %d was brought into run %d by someone who has no seat there', id, run_id) FROM items
     WHERE brought_by IS NOT NULL
     AND NOT EXISTS (SELECT 1 FROM seats WHERE seats.run_id = items.run_id AND seats.character_id = brought_by)",
    "SELECT format('item %d is worn by an animal that has been set free', items.id)
     FROM items JOIN animals ON animals.id = animal_id WHERE is_free",
    "SELECT format('%s has %d %s, and the ledger says %d', name, sum(held), currency, sum(booked)) FROM (
         SELECT character_id AS owner, currency, 0 AS held, amount AS booked FROM ledger
         UNION ALL SELECT id, 'crux', crux, 0 FROM characters UNION ALL SELECT id, 'bank', bank, 0 FROM characters
         UNION ALL SELECT id, 'aether', aether, 0 FROM characters UNION ALL SELECT id, 'core', core, 0 FROM characters
         UNION ALL SELECT id, 'potion', potion, 0 FROM characters UNION ALL SELECT id, 'token', token, 0 FROM characters
     ) JOIN characters ON id = owner GROUP BY owner, currency HAVING sum(held) <> sum(booked)",
    "SELECT format('%s has %d of the %s %s, and the ledger says %d', name, sum(held), kind, goods, sum(booked)) FROM (
         SELECT character_id AS owner, kind, goods, 0 AS held, amount AS booked FROM stock_ledger
         UNION ALL SELECT character_id, kind, id, count, 0 FROM stock
     ) JOIN characters ON id = owner GROUP BY owner, kind, goods HAVING sum(held) <> sum(booked)",
    "SELECT format('%s has no result for run %d, which has ended', name, run_id)
     FROM seats JOIN runs ON runs.id = run_id JOIN characters ON characters.id = character_id
     WHERE result IS NULL AND state <> 'open'",
    "SELECT format('run %d is open, and nobody is in it', id) FROM runs WHERE state = 'open'
     AND NOT EXISTS (SELECT 1 FROM seats WHERE run_id = runs.id AND result IS NULL)
     AND NOT EXISTS (SELECT 1 FROM climbs WHERE run_id = runs.id)",
    "SELECT format('%s is in the Tower and in a run at once', name)
     FROM climbers JOIN seats USING (character_id) JOIN characters ON characters.id = character_id
     WHERE inside AND NOT seen",
];

#[derive(Debug, Default)]
pub struct Audit {
    pub characters: i64,
    /// Those that have not been destroyed.
    pub items: i64,
    pub entries: i64,
    pub open_runs: i64,
    pub faults: Vec<String>,
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { characters, items, entries, open_runs, .. } = self;
        write!(formatter, "characters: {characters}, items: {items}, ledger entries: {entries}, open runs: {open_runs}")
    }
}

/// It sees one moment, so a server may be writing meanwhile.
pub(super) fn audit(db: &Connection) -> rusqlite::Result<Audit> {
    within(&*db.unchecked_transaction()?)
}

pub(super) fn within(moment: &Connection) -> rusqlite::Result<Audit> {
    let lines = |sql: &str| -> rusqlite::Result<Vec<String>> {
        moment.prepare(sql)?.query_map([], |row| row.get(0))?.take(MOST_FAULTS).collect()
    };
    let damage = lines("PRAGMA integrity_check")?;
    if damage != ["ok"] {
        let fault = |text: &String| format!("the file is damaged: {}", text.lines().last().unwrap_or_default());
        return Ok(Audit { faults: damage.iter().map(fault).collect(), ..Audit::default() });
    }
    let mut faults = RULES.iter().map(|rule| lines(rule)).collect::<rusqlite::Result<Vec<_>>>()?.concat();
    faults.extend(items::unreadable(moment)?.into_iter().take(MOST_FAULTS));
    let count = |from: &str| moment.query_row(&format!("SELECT count(*) FROM {from}"), [], |row| row.get(0));
    Ok(Audit {
        characters: count("characters")?,
        items: count("items WHERE holder <> 'destroyed'")?,
        entries: count("ledger")?,
        open_runs: count("runs WHERE state = 'open'")?,
        faults,
    })
}

//! Loads and saves a character's campaign `Progress`.

use std::collections::{BTreeMap, BTreeSet};

use game::content::Counter;
use game::progression::campaign::benefits::Benefits;
use game::progression::campaign::{AwardKind, Progress};
use game::progression::character::LevelProgress;
use protocol::CharacterId;
use rusqlite::params;

use crate::store::db::columns::{Json, RowExt, StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::town::codex;

impl StrumNamed for AwardKind {}

/// The values of `progress.kind`.
const COUNTER: &str = "counter";
const QUEST: &str = "quest";
const HEARD: &str = "heard";

pub fn load(tx: &Tx, me: CharacterId) -> Result<Progress> {
    let sql = "SELECT name, class, experience, highest, tracked_quest, last_run,
                      (SELECT count(*) FROM animals WHERE character_id = characters.id) AS animals
               FROM characters WHERE id = ?";
    let mut progress = tx.row(sql, [me.0], |row| {
        let level = LevelProgress::from_experience(row.get("experience")?).level.into();
        Ok(Progress {
            name: row.get("name")?,
            class: row.get("class")?,
            counters: [
                (Counter::Level, level),
                (Counter::HighestFloor, row.get("highest")?),
                (Counter::Animals, row.get("animals")?),
            ]
            .into(),
            tracked: row.get("tracked_quest")?,
            last_run: row.get_optional_json("last_run")?,
            ..Progress::default()
        })
    })?;
    let counters = values(tx, me, COUNTER)?.into_iter();
    progress.counters.extend(counters.filter_map(|(name, value)| Some((name.parse::<Counter>().ok()?, value))));
    progress.accepted = values(tx, me, QUEST)?;
    progress.heard = values(tx, me, HEARD)?;
    progress.encounters = codex::encounters(tx, me)?;
    let sql = "SELECT kind, id FROM awards WHERE character_id = ?";
    for (kind, id) in tx.rows(sql, [me.0], |row| Ok((row.get_enum("kind")?, row.get("id")?)))? {
        progress.awards.entry(kind).or_default().insert(id);
    }
    Ok(progress)
}

/// Lets `change` edit a character's progress, and saves its counters, quests, heard lines, tracked quest and last run.
/// Awards are written by `awards::grant`, and encounters by `codex::record`.
pub fn update<T>(tx: &Tx, me: CharacterId, change: impl FnOnce(&mut Progress) -> Result<T>) -> Result<T> {
    let before = load(tx, me)?;
    let mut after = before.clone();
    let outcome = change(&mut after)?;
    for (counter, &value) in after.counters.iter().filter(|(it, value)| before.counters.get(it) != Some(value)) {
        set_value(tx, me, COUNTER, counter.into(), value)?;
    }
    for (kind, before, after) in [(QUEST, &before.accepted, &after.accepted), (HEARD, &before.heard, &after.heard)] {
        for (id, &value) in after.iter().filter(|(id, value)| before.get(*id) != Some(value)) {
            set_value(tx, me, kind, id, value)?;
        }
    }
    if (&before.tracked, &before.last_run) != (&after.tracked, &after.last_run) {
        let sql = "UPDATE characters SET tracked_quest = ?, last_run = ? WHERE id = ?";
        tx.execute(sql, params![after.tracked, after.last_run.map(Json), me.0])?;
    }
    Ok(outcome)
}

/// Adds one to a counter.
pub fn count(tx: &Tx, me: CharacterId, counter: Counter) -> Result<()> {
    let sql = "INSERT INTO progress VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET value = min(value + 1, 4294967295)";
    tx.execute(sql, params![me.0, COUNTER, <&str>::from(counter)]).map(drop)
}

/// Returns what a character's upgrades add up to. It reads much less than [`load`] does.
pub fn benefits(tx: &Tx, me: CharacterId) -> Result<Benefits> {
    let sql = "SELECT id FROM awards WHERE character_id = ? AND kind = ?";
    let built =
        BTreeSet::<String>::from_iter(tx.rows(sql, params![me.0, Text(AwardKind::Upgrade)], |row| row.get("id"))?);
    Ok(Benefits::new(tx.content, |id| built.contains(id)))
}

fn values(tx: &Tx, me: CharacterId, kind: &str) -> Result<BTreeMap<String, u32>> {
    let sql = "SELECT id, value FROM progress WHERE character_id = ? AND kind = ?";
    Ok(tx.rows(sql, params![me.0, kind], |row| Ok((row.get("id")?, row.get("value")?)))?.into_iter().collect())
}

fn set_value(tx: &Tx, me: CharacterId, kind: &str, id: &str, value: u32) -> Result<()> {
    let sql = "INSERT INTO progress VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value";
    tx.execute(sql, params![me.0, kind, id, value]).map(drop)
}

//! Stored run results, which are kept until the player dismisses them, and each character's current activity.

use game::mode::Seat;
use game::progression::animal::NewAnimal;
use protocol::{CharacterId, Currency, ItemId, Podium, Price, Rarity, RunOutcome, RunReport};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::store::accounts::characters;
use crate::store::db::columns::{Json, Text};
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::{ClimbId, RunId, items};

pub const ONLY_IN_TOWN: &str = "That can only be done in town.";
/// The source that the prize history shows for an animal found in a dungeon.
pub(crate) const CAGE_SOURCE: &str = "A cage";

/// How a run ended, as stored in JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredOutcome {
    Extracted,
    KilledBy(String),
    Withdrew,
    Refunded,
    /// An arena match's standings. Each row is a place, a name and a score.
    Placed {
        game: String,
        heading: String,
        is_won: bool,
        rows: Vec<(u8, String, String)>,
    },
}

impl From<&RunOutcome> for StoredOutcome {
    fn from(outcome: &RunOutcome) -> Self {
        match outcome {
            RunOutcome::Extracted => Self::Extracted,
            RunOutcome::Died { killer } => Self::KilledBy(killer.clone()),
            RunOutcome::Withdrew => Self::Withdrew,
            RunOutcome::Refunded => Self::Refunded,
        }
    }
}

/// One player's result, stored as JSON in `seats.result`.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredResult {
    pub ending: StoredOutcome,
    pub seconds: u32,
    pub kills: u32,
    pub experience: u32,
    pub gained: Vec<(Text<Currency>, u32)>,
    pub lost: Vec<(Text<Currency>, u32)>,
    pub items_gained: Vec<i64>,
    pub items_lost: Vec<i64>,
    /// The ids of the lost items that were left for a teammate to rescue.
    pub recoverable: Vec<i64>,
    pub rescued: u16,
    /// The species and rarity of each animal freed from a cage.
    pub animals: Vec<(String, Text<Rarity>)>,
}

impl StoredResult {
    pub fn refund(fees: Vec<(Text<Currency>, u32)>, items: Vec<i64>) -> Self {
        Self {
            ending: StoredOutcome::Refunded,
            seconds: 0,
            kills: 0,
            experience: 0,
            gained: fees,
            lost: Vec::new(),
            items_gained: items,
            items_lost: Vec::new(),
            recoverable: Vec::new(),
            rescued: 0,
            animals: Vec::new(),
        }
    }
}

/// What a character is currently doing.
#[derive(Debug, PartialEq, Eq)]
pub enum Activity {
    Town,
    Queue,
    Run(RunId, Seat),
    Result(Box<RunReport>),
    /// In the Tower, between battles.
    Landing(ClimbId),
    Battle(ClimbId, RunId, Seat),
}

pub fn activity(tx: &Tx, character: CharacterId) -> Result<Activity> {
    let sql = "SELECT run_id, seat, result FROM seats WHERE character_id = ? AND NOT seen";
    Ok(match tx.rows(sql, [character.0], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?.pop() {
        None => tower_activity(tx, character)?.unwrap_or(Activity::Town),
        Some((Some(run), Some(seat), None)) => Activity::Run(RunId(run), Seat(seat)),
        Some((_, _, None)) => Activity::Queue,
        Some((_, _, Some(Json(result)))) => Activity::Result(Box::new(build_report(tx, character, result)?)),
    })
}

fn tower_activity(tx: &Tx, character: CharacterId) -> Result<Option<Activity>> {
    let sql = "SELECT climb_id, run_id, (SELECT count(*) FROM climbers AS earlier WHERE climb_id = me.climb_id AND id < me.id)
               FROM climbers AS me JOIN climbs ON climbs.id = climb_id WHERE character_id = ? AND inside";
    let read = |row: &rusqlite::Row| {
        let (climb, run, seat) = (ClimbId(row.get(0)?), row.get::<_, Option<i64>>(1)?, Seat(row.get(2)?));
        Ok(run.map_or(Activity::Landing(climb), |run| Activity::Battle(climb, RunId(run), seat)))
    };
    Ok(tx.rows(sql, [character.0], read)?.pop())
}

pub fn require_town(tx: &Tx, character: CharacterId) -> Result<()> {
    match activity(tx, character)? {
        Activity::Town if characters::is_deleted(tx, character)? => refuse("This character has been deleted."),
        Activity::Town => Ok(()),
        Activity::Queue => refuse("Leave the queue first."),
        _ => refuse(ONLY_IN_TOWN),
    }
}

pub fn dismiss(tx: &Tx, character: CharacterId) -> Result<()> {
    tx.execute("UPDATE seats SET seen = 1 WHERE character_id = ? AND NOT seen AND result IS NOT NULL", [character.0])
        .map(drop)
}

pub(crate) fn record(tx: &Tx, character: CharacterId, result: StoredResult) -> Result<()> {
    tx.execute("UPDATE seats SET result = ? WHERE character_id = ? AND NOT seen", params![Json(result), character.0])
        .map(drop)
}

/// Builds the report for a stored result. A player who stayed to spectate reads it later, so it reflects any rescue of
/// their gear since.
fn build_report(tx: &Tx, character: CharacterId, mut result: StoredResult) -> Result<RunReport> {
    let mut recoverable = 0;
    for id in result.recoverable {
        let sql = "SELECT holder = 'run', character_id IS ? FROM items WHERE id = ?";
        let (is_in_the_run, is_returned): (bool, bool) =
            tx.row(sql, [character.0, id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        recoverable += u16::from(is_in_the_run);
        result.items_lost.retain(|&lost| lost != id || !is_returned);
    }
    let prices = |amounts: Vec<(Text<Currency>, u32)>| {
        amounts
            .into_iter()
            .filter(|&(_, amount)| amount > 0)
            .map(|(Text(currency), amount)| Price { currency, amount })
            .collect()
    };
    let cards = |ids: Vec<i64>| {
        ids.into_iter().map(|id| Ok(items::get(tx, ItemId(id))?.card(tx.content))).collect::<Result<_>>()
    };
    let animal = |(species, Text(rarity))| NewAnimal { species, rarity }.prize(CAGE_SOURCE, tx.content);
    let (outcome, podium) = match result.ending {
        StoredOutcome::Extracted => (RunOutcome::Extracted, None),
        StoredOutcome::KilledBy(killer) => (RunOutcome::Died { killer }, None),
        StoredOutcome::Withdrew => (RunOutcome::Withdrew, None),
        StoredOutcome::Refunded => (RunOutcome::Refunded, None),
        StoredOutcome::Placed { game, heading, is_won, rows } => {
            (RunOutcome::Extracted, Some(Podium { game, heading, is_won, rows }))
        }
    };
    Ok(RunReport {
        outcome,
        podium,
        seconds: result.seconds,
        kills: result.kills,
        experience: result.experience,
        gained: prices(result.gained),
        lost: prices(result.lost),
        items_gained: cards(result.items_gained)?,
        items_lost: cards(result.items_lost)?,
        recoverable,
        rescued: result.rescued,
        animals: result.animals.into_iter().map(animal).collect(),
    })
}

//! Stored run results. A result is shown to its player, even after a reconnection, until they dismiss it.

use game::progression::animal::NewAnimal;
use game::progression::character::{LevelProgress, unlocks};
use protocol::{
    CharacterId, Companion, CompanionFate, Currency, CurrencyAmount, ExperienceBar, ItemId, Podium, PodiumRow, Rarity,
    RunOutcome, RunReport, TaskProgress,
};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::store::accounts::characters;
use crate::store::campaign::progress;
use crate::store::db::columns::{Json, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::items;

/// The source that the prize history shows for an animal found in a dungeon.
pub(super) const CAGE_SOURCE: &str = "A cage";

/// How a run ended, as stored in JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::store) enum StoredOutcome {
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
pub(in crate::store) struct StoredResult {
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
    /// The number of items that the hero carried out for dead teammates.
    pub rescued: u16,
    /// The species and rarity of each animal freed from a cage.
    pub animals: Vec<(String, Text<Rarity>)>,
    /// Each quest and bounty that the run advanced: its task, its progress before and after, and its target.
    #[serde(default)]
    pub tasks: Vec<(String, u32, u32, u32)>,
    /// What else the run earned, as display text.
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub daily_score: Option<u32>,
    #[serde(default)]
    pub teammates: Vec<StoredTeammate>,
    /// The icons of the hero's boons.
    #[serde(default)]
    pub boons: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::store) struct StoredTeammate {
    name: String,
    art: String,
    weapon: String,
    /// Whether the teammate got out alive. It is `None` for one who was still inside.
    survived: Option<bool>,
}

impl From<&Companion> for StoredTeammate {
    fn from(companion: &Companion) -> Self {
        let Companion { name, art, weapon, fate } = companion.clone();
        Self {
            name,
            art,
            weapon,
            survived: (fate != CompanionFate::StillInside).then_some(fate == CompanionFate::GotOut),
        }
    }
}

impl From<StoredTeammate> for Companion {
    fn from(StoredTeammate { name, art, weapon, survived }: StoredTeammate) -> Self {
        let fate = match survived {
            None => CompanionFate::StillInside,
            Some(true) => CompanionFate::GotOut,
            Some(false) => CompanionFate::Died,
        };
        Self { name, art, weapon, fate }
    }
}

impl StoredResult {
    /// Returns a result in which nothing was gained or lost.
    pub fn new(ending: StoredOutcome) -> Self {
        Self {
            ending,
            seconds: 0,
            kills: 0,
            experience: 0,
            gained: Vec::new(),
            lost: Vec::new(),
            items_gained: Vec::new(),
            items_lost: Vec::new(),
            recoverable: Vec::new(),
            rescued: 0,
            animals: Vec::new(),
            tasks: Vec::new(),
            notes: Vec::new(),
            daily_score: None,
            teammates: Vec::new(),
            boons: Vec::new(),
        }
    }

    /// Returns the result of an aborted run or queue, which lists the fee and the items that were returned.
    pub fn refund(fee: Option<CurrencyAmount>, items: Vec<i64>) -> Self {
        let gained = fee.into_iter().map(|fee| (Text(fee.currency), fee.amount)).collect();
        Self { gained, items_gained: items, ..Self::new(StoredOutcome::Refunded) }
    }
}

pub fn dismiss(tx: &Tx, character: CharacterId) -> Result<()> {
    tx.execute("UPDATE seats SET seen = 1 WHERE character_id = ? AND NOT seen AND result IS NOT NULL", [character.0])
        .map(drop)
}

pub(in crate::store) fn record(tx: &Tx, character: CharacterId, result: StoredResult) -> Result<()> {
    tx.execute("UPDATE seats SET result = ? WHERE character_id = ? AND NOT seen", params![Json(result), character.0])
        .map(drop)
}

/// Builds the report for a stored result. A teammate may have rescued some gear since the result was stored, for
/// example while the player was spectating. That gear is not listed as lost.
pub(super) fn build_report(tx: &Tx, character: CharacterId, mut result: StoredResult) -> Result<RunReport> {
    let mut recoverable = 0;
    for id in result.recoverable {
        let sql = "SELECT holder = 'run' AS is_in_run, character_id IS ? AS is_returned FROM items WHERE id = ?";
        let (is_in_run, is_returned): (bool, bool) =
            tx.row(sql, [character.0, id], |row| Ok((row.get("is_in_run")?, row.get("is_returned")?)))?;
        recoverable += u16::from(is_in_run);
        result.items_lost.retain(|&lost| lost != id || !is_returned);
    }
    let prices = |amounts: Vec<(Text<Currency>, u32)>| {
        amounts
            .into_iter()
            .filter(|&(_, amount)| amount > 0)
            .map(|(Text(currency), amount)| CurrencyAmount { currency, amount })
            .collect()
    };
    let benefits = progress::benefits(tx, character)?;
    let cards = |ids: Vec<i64>| {
        ids.into_iter()
            .map(|id| Ok(benefits.item_card(&items::get(tx, ItemId(id))?, tx.content)))
            .collect::<Result<_>>()
    };
    let animal = |(species, Text(rarity))| NewAnimal { species, rarity }.prize(CAGE_SOURCE, tx.content);
    let (outcome, podium) = match result.ending {
        StoredOutcome::Extracted => (RunOutcome::Extracted, None),
        StoredOutcome::KilledBy(killer) => (RunOutcome::Died { killer }, None),
        StoredOutcome::Withdrew => (RunOutcome::Withdrew, None),
        StoredOutcome::Refunded => (RunOutcome::Refunded, None),
        StoredOutcome::Placed { game, heading, is_won, rows } => {
            let rows = rows.into_iter().map(|(place, name, score)| PodiumRow { place, name, score }).collect();
            (RunOutcome::Extracted, Some(Podium { game, heading, is_won, rows }))
        }
    };
    let stored = characters::get(tx, character)?;
    let experience_bars = LevelProgress::bars(stored.experience.saturating_sub(result.experience), stored.experience);
    let level_of = |bar: Option<&ExperienceBar>| bar.map_or(1, |bar| bar.level);
    let class = tx.content.class(&stored.class);
    let task = |(task, before, after, target)| TaskProgress { task, before, after, target };
    Ok(RunReport {
        unlocks: [unlocks(class, level_of(experience_bars.first()), level_of(experience_bars.last())), result.notes]
            .concat(),
        experience_bars,
        tasks: result.tasks.into_iter().map(task).collect(),
        daily_score: result.daily_score,
        teammates: result.teammates.into_iter().map(Companion::from).collect(),
        boons: result.boons,
        outcome,
        podium,
        seconds: result.seconds,
        kills: result.kills,
        experience: result.experience,
        gained: prices(result.gained),
        lost: prices(result.lost),
        items_gained: cards(result.items_gained)?,
        items_lost: cards(result.items_lost)?,
        recoverable_count: recoverable,
        rescued_count: result.rescued,
        animals: result.animals.into_iter().map(animal).collect(),
    })
}

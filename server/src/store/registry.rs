//! The modes that keep state of their own in the store, and the points at which shared code calls them.

use game::mode::Seat;
use protocol::{CharacterId, RunId, RunReport};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::db::checks::AuditChecks;
use super::db::tx::Tx;
use super::error::Result;
use super::tower::{self, ClimbId};

/// The rules that the audit checks in each mode's tables.
pub const AUDIT_CHECKS: &[AuditChecks] = &[tower::audit::CHECKS];
/// SQL for the `run_id` of each open run whose players are recorded by its mode, not in `seats`.
pub const SEATLESS_RUNS_SQL: &str = tower::audit::OPEN_BATTLES_SQL;

/// Where a character is: in town, queued, in a match, at an undismissed result, or in the Tower.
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

impl Activity {
    /// Returns whether the character is in a dungeon run, an arena match or the Tower, and has no result yet.
    pub(super) fn is_in_run(&self) -> bool {
        matches!(self, Self::Run(..) | Self::Landing(_) | Self::Battle(..))
    }

    /// Returns whether the character has a seat in an instance, or is queued for one.
    pub(super) fn is_seated_or_queued(&self) -> bool {
        matches!(self, Self::Queue | Self::Run(..) | Self::Battle(..))
    }
}

/// Returns the activity of a character who has no current row in `seats`, or `None` if it is not in the Tower either.
pub fn seatless_activity(tx: &Tx, character: CharacterId) -> Result<Option<Activity>> {
    Ok(tower::climbs::locate(tx, character)?.map(|place| match place.battle {
        Some(run) => Activity::Battle(place.climb, run, place.seat),
        None => Activity::Landing(place.climb),
    }))
}

pub fn on_character_created(tx: &Tx, character: CharacterId) -> Result<()> {
    tower::stable::give_starter_animals(tx, character)
}

/// Removes a character from its Tower squad just before it is deleted. Returns the other characters that this affects.
pub fn on_character_deleted(tx: &Tx, character: CharacterId) -> Result<Vec<CharacterId>> {
    tower::squads::remove_deleted_character(tx, character)
}

/// Aborts the Tower battle with this run id, if there is one. Called just before a run of any mode is refunded.
pub fn on_run_refunded(tx: &Tx, run: RunId) -> Result<()> {
    tower::battles::abort(tx, Some(run))
}

/// A character's best results in each mode, as the summary file stores them. Only the Tower has any.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModeRecords {
    #[serde(flatten)]
    tower: tower::records::FloorRecord,
}

impl ModeRecords {
    pub fn load(db: &Connection, character: CharacterId) -> rusqlite::Result<Self> {
        Ok(Self { tower: tower::records::FloorRecord::load(db, character)? })
    }

    /// Describes each of these records that is better than the one in `recovered`, for the player's loss report.
    pub fn lost_since(&self, recovered: &Self) -> impl Iterator<Item = String> {
        self.tower.lost_since(&recovered.tower).into_iter()
    }
}

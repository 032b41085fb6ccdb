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

impl Activity {
    /// Returns whether the character has left town for any mode, and has no result yet.
    pub(super) fn is_in_run(&self) -> bool {
        matches!(self, Self::Run(..) | Self::Landing(_) | Self::Battle(..))
    }

    /// Returns whether the character has a seat in an instance, or is queued for one.
    pub(super) fn holds_seat(&self) -> bool {
        matches!(self, Self::Queue | Self::Run(..) | Self::Battle(..))
    }
}

/// Returns the activity of a character who has no row in `seats`, or `None` if no mode has it.
pub fn seatless_activity(tx: &Tx, character: CharacterId) -> Result<Option<Activity>> {
    Ok(tower::climbs::locate(tx, character)?.map(|place| match place.battle {
        Some(run) => Activity::Battle(place.climb, run, place.seat),
        None => Activity::Landing(place.climb),
    }))
}

pub fn on_character_created(tx: &Tx, character: CharacterId) -> Result<()> {
    tower::stable::give_starters(tx, character)
}

/// Runs just before a character is deleted. Returns the other characters that this affects.
pub fn on_character_deleted(tx: &Tx, character: CharacterId) -> Result<Vec<CharacterId>> {
    tower::squads::remove_deleted_character(tx, character)
}

/// Runs just before any run is refunded, whichever mode it is of.
pub fn on_run_refunded(tx: &Tx, run: RunId) -> Result<()> {
    tower::battles::abort(tx, Some(run))
}

/// A character's best results in each mode, as the summary file stores them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModeRecords {
    #[serde(flatten)]
    tower: tower::records::FloorRecord,
}

impl ModeRecords {
    pub fn load(db: &Connection, character: CharacterId) -> rusqlite::Result<Self> {
        Ok(Self { tower: tower::records::FloorRecord::load(db, character)? })
    }

    /// Describes each record that is better than its counterpart in `kept`.
    pub fn lost_since(&self, kept: &Self) -> impl Iterator<Item = String> {
        self.tower.lost_since(&kept.tower).into_iter()
    }
}

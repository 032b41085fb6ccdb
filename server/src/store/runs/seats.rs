//! Who is still in a run, and closing a run once nobody is.

use game::mode::Seat;
use protocol::{CharacterId, RunId};

use super::state::{RunState, set_state};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::items::{self, DestroyReason, Holder};

/// A character who is in a run, and has no result yet.
pub(super) struct SeatedCharacter {
    pub seat: Seat,
    pub character: CharacterId,
}

pub(super) fn unfinished_seats(tx: &Tx, run: RunId) -> Result<Vec<SeatedCharacter>> {
    let sql = "SELECT seat, character_id FROM seats WHERE run_id = ? AND result IS NULL";
    tx.rows(sql, [run.0], |row| {
        Ok(SeatedCharacter { seat: Seat(row.get("seat")?), character: CharacterId(row.get("character_id")?) })
    })
}

/// Returns the character in a seat, or `None` if the seat is a bot's or already has a result.
pub fn character_in_seat(tx: &Tx, run: RunId, seat: Seat) -> Result<Option<CharacterId>> {
    Ok(unfinished_seats(tx, run)?.into_iter().find(|seated| seated.seat == seat).map(|seated| seated.character))
}

pub fn close_if_empty(tx: &Tx, run: RunId) -> Result<()> {
    if unfinished_seats(tx, run)?.is_empty() {
        close(tx, run, RunState::Finished, DestroyReason::LeftBehind)?;
    }
    Ok(())
}

/// Ends a run, and destroys the items that it still holds.
pub(super) fn close(tx: &Tx, run: RunId, state: RunState, reason: DestroyReason) -> Result<()> {
    for held in items::in_run(tx, run)? {
        items::transfer(tx, held.item.id, Holder::Run(run, None), Holder::Destroyed(reason))?;
    }
    set_state(tx, run, state)
}

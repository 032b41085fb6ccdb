//! Reads from the database whether a character is in town, queued, in a match or the Tower, or has a result to dismiss.

use game::mode::Seat;
use protocol::{CharacterId, RunId};
use rusqlite::Row;

use super::results::{self, StoredResult};
use crate::store::accounts::characters;
use crate::store::db::columns::RowExt;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;
use crate::store::registry::{self, Activity};

/// A character's current row in `seats`. It has no run while the character is queued, and no result until the character
/// leaves the run.
struct CurrentSeat {
    run: Option<RunId>,
    seat: Option<Seat>,
    result: Option<StoredResult>,
}

pub fn activity(tx: &Tx, character: CharacterId) -> Result<Activity> {
    let read = |row: &Row| {
        Ok(CurrentSeat {
            run: row.get_optional_id("run_id", RunId)?,
            seat: row.get::<_, Option<u8>>("seat")?.map(Seat),
            result: row.get_optional_json("result")?,
        })
    };
    let sql = "SELECT run_id, seat, result FROM seats WHERE character_id = ? AND NOT seen";
    Ok(match tx.optional_row(sql, [character.0], read)? {
        None => registry::seatless_activity(tx, character)?.unwrap_or(Activity::Town),
        Some(CurrentSeat { result: Some(result), .. }) => {
            Activity::Result(Box::new(results::build_report(tx, character, result)?))
        }
        Some(CurrentSeat { run: Some(run), seat: Some(seat), .. }) => Activity::Run(run, seat),
        Some(_) => Activity::Queue,
    })
}

pub fn require_town(tx: &Tx, character: CharacterId) -> Result<()> {
    match activity(tx, character)? {
        Activity::Town if characters::is_deleted(tx, character)? => refuse(StoreRefusal::PlayedCharacterDeleted),
        Activity::Town => Ok(()),
        Activity::Queue => refuse(StoreRefusal::InQueue),
        _ => refuse(StoreRefusal::NotInTown),
    }
}

/// Like [`require_town`], but also accepts a character whose player is looking at a run's result.
pub fn require_town_or_result(tx: &Tx, character: CharacterId) -> Result<()> {
    match activity(tx, character)? {
        Activity::Result(_) if !characters::is_deleted(tx, character)? => Ok(()),
        _ => require_town(tx, character),
    }
}

//! A player's requests, each of which takes effect once however often it is sent.

use game::chance::Seed;
use game::dungeon::Setup;
use protocol::{CharacterId, PublicKey, Request, RequestId};
use rusqlite::params;

use super::results::{Activity, activity};
use super::tx::{Result, Tx, refuse};
use super::{RunId, characters, runs, stash};

/// A client has one request out at a time, so this is ample.
const REMEMBERED: i64 = 64;

/// Who is asking.
#[derive(Clone, Copy)]
pub struct Asker {
    pub device: PublicKey,
    /// `None` in the lobby.
    pub character: Option<CharacterId>,
}

/// Grants a request, and returns the run that it began, if it did. A refusal changes nothing and is not stored.
pub fn grant(tx: &Tx, asker: Asker, id: RequestId, request: &Request, seed: Seed) -> Result<Option<(RunId, Setup)>> {
    let key = params![asker.device.0, id.0.cast_signed()];
    if tx
        .row("SELECT EXISTS (SELECT 1 FROM requests WHERE device_key = ? AND request_id = ?)", key, |row| row.get(0))?
    {
        return Ok(None);
    }
    let in_town = || match asker.character {
        Some(character) if activity(tx, character)? == Activity::Town => Ok(character),
        _ => refuse("That can only be done in town."),
    };
    let mut begun = None;
    match *request {
        Request::Create { .. } if asker.character.is_some() => refuse("Leave the town to make a character.")?,
        Request::Create { ref name, ref class, look } => drop(characters::create(tx, asker.device, name, class, look)?),
        Request::Wear(item) => stash::wear(tx, in_town()?, item)?,
        Request::TakeOff(item) => stash::take_off(tx, in_town()?, item)?,
        Request::Lock(item, locked) => stash::lock(tx, in_town()?, item, locked)?,
        Request::Discard(item) => stash::discard(tx, in_town()?, item)?,
        Request::Enter { ref portal } => begun = Some(runs::begin(tx, in_town()?, portal, seed)?),
    }
    tx.run("INSERT INTO requests (device_key, request_id, reply) VALUES (?, ?, '\"granted\"')", key)?;
    tx.run(
        "DELETE FROM requests WHERE number IN
         (SELECT number FROM requests WHERE device_key = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
        params![asker.device.0, REMEMBERED],
    )?;
    Ok(begun)
}

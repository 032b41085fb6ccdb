//! An arena match's lifecycle in the store. A match takes nothing from its players, and pays each a little Crux.

use game::arena::Plan;
use game::chance::Seed;
use game::matches::Match;
use game::mode::{Placing, Seat};
use protocol::{CharacterId, Currency, RunId};
use rusqlite::params;

use super::columns::Word;
use super::results::{self, Activity, Ending, RunResult};
use super::tx::{Result, Tx, refuse};
use super::{characters, draws, ledger, runs};

/// Creates a match for those of `players` who are in town, and returns them in seat order. Refuses unless the first,
/// the host, is in town.
pub fn begin(tx: &Tx, plan: &Plan, people: &[CharacterId], secret: Seed) -> Result<(RunId, Match, Vec<CharacterId>)> {
    people.first().map_or(Ok(()), |&host| results::require_town(tx, host))?;
    let mut in_town = Vec::new();
    for &character in people {
        if results::activity(tx, character)? == Activity::Town {
            in_town.push(character);
        }
    }
    let people = in_town;
    plan.objection(people.len() as u8, tx.content).map_or(Ok(()), refuse)?;
    let run = draws::open(tx, plan.game(), "arena", secret)?;
    let seat = |(seat, &character): (u8, &CharacterId)| {
        tx.run("INSERT INTO seats (run_id, seat, character_id) VALUES (?, ?, ?)", params![run.0, seat, character.0])?;
        characters::entrant(tx, character)
    };
    let entrants = (0..).zip(&people).map(seat).collect::<Result<_>>()?;
    Ok((run, plan.call(entrants, secret.veiled(), tx.content), people))
}

/// Stores one player's result, and closes the match if that player was the last. Does nothing if repeated, or after an
/// abort.
pub fn place(tx: &Tx, run: RunId, seat: Seat, Placing { podium, crux, seconds }: &Placing) -> Result<()> {
    let Some(character) = runs::occupant(tx, run, seat)? else { return Ok(()) };
    ledger::post(tx, character, Currency::Crux, (*crux).into(), "arena")?;
    let ending = Ending::Placed {
        game: podium.game.clone(),
        heading: podium.heading.clone(),
        is_won: podium.is_won,
        rows: podium.rows.clone(),
    };
    results::record(
        tx,
        character,
        RunResult { ending, seconds: *seconds, ..RunResult::refund(vec![(Word(Currency::Crux), *crux)], Vec::new()) },
    )?;
    runs::close_if_empty(tx, run)
}

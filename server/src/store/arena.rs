//! An arena match's lifecycle in the store. A match takes nothing from its players, and pays each a little Crux.

use game::core::rng::Seed;
use game::mode::Seat;
use game::mode::setup::MatchSetup;
use game::modes::arena::ArenaResult;
use game::modes::arena::lobby::LobbySettings;
use protocol::{CharacterId, Currency, RunId};
use rusqlite::params;

use super::accounts::characters;
use super::db::columns::Text;
use super::db::tx::{Result, Tx, refuse};
use super::ledger;
use super::runs::results::{self, Activity, StoredOutcome, StoredResult};
use super::runs::{self, seeds};

/// Creates a match for those of `players` who are in town, and returns them in seat order. Refuses unless the first,
/// the host, is in town.
pub fn begin(
    tx: &Tx,
    settings: &LobbySettings,
    players: &[CharacterId],
    secret: Seed,
) -> Result<(RunId, MatchSetup, Vec<CharacterId>)> {
    players.first().map_or(Ok(()), |&host| results::require_town(tx, host))?;
    let mut in_town = Vec::new();
    for &character in players {
        if results::activity(tx, character)? == Activity::Town {
            in_town.push(character);
        }
    }
    let players = in_town;
    settings.validate(players.len() as u8, tx.content).map_or(Ok(()), refuse)?;
    let run = seeds::create_run(tx, settings.game(), "arena", secret)?;
    let seat = |(seat, &character): (u8, &CharacterId)| {
        tx.execute(
            "INSERT INTO seats (run_id, seat, character_id) VALUES (?, ?, ?)",
            params![run.0, seat, character.0],
        )?;
        characters::load_setup(tx, character)
    };
    let setups = (0..).zip(&players).map(seat).collect::<Result<_>>()?;
    Ok((run, settings.build_match(setups, secret.derived(), tx.content), players))
}

/// Stores one player's result, and closes the match if that player was the last. Does nothing if repeated, or after an
/// abort.
pub fn commit_result(
    tx: &Tx,
    run: RunId,
    seat: Seat,
    ArenaResult { podium, crux, seconds }: &ArenaResult,
) -> Result<()> {
    let Some(character) = runs::character_in_seat(tx, run, seat)? else { return Ok(()) };
    ledger::post(tx, character, Currency::Crux, (*crux).into(), "arena")?;
    let ending = StoredOutcome::Placed {
        game: podium.game.clone(),
        heading: podium.heading.clone(),
        is_won: podium.is_won,
        rows: podium.rows.clone(),
    };
    results::record(
        tx,
        character,
        StoredResult {
            ending,
            seconds: *seconds,
            ..StoredResult::refund(vec![(Text(Currency::Crux), *crux)], Vec::new())
        },
    )?;
    runs::close_if_empty(tx, run)
}

//! An arena match's lifecycle in the store. Players risk no gear or currency, and are paid Crux (the main currency)
//! according to their result.

use game::content::Counter;
use game::core::rng::Seed;
use game::mode::Seat;
use game::mode::setup::MatchSetup;
use game::modes::arena::ArenaResult;
use game::modes::arena::lobby::LobbySettings;
use protocol::{CharacterId, Currency, RunId};
use rusqlite::params;
use strum::IntoStaticStr;

use super::accounts::characters;
use super::campaign::progress;
use super::db::columns::Text;
use super::db::tx::Tx;
use super::error::{Result, refuse};
use super::inventory::ledger::{self, LedgerReason};
use super::refusal::StoreRefusal;
use super::registry::Activity;
use super::runs::activity::{activity, require_town};
use super::runs::results::{self, StoredOutcome, StoredResult};
use super::runs::seats;
use super::runs::state::create_run;

/// The value of the column `runs.portal` for an arena match, which has no portal.
const LOCATION: &str = "arena";

#[derive(Clone, Copy, IntoStaticStr)]
enum ArenaReason {
    #[strum(serialize = "arena")]
    Payout,
}

impl LedgerReason for ArenaReason {}

/// A refusal that holds the reason that the lobby's settings do not allow the match to start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct InvalidLobby(String);

/// Creates a match for those of `players` who are in town, and returns them in seat order. The first of `players` is
/// the host: the match is refused if the host is not in town.
pub fn begin(
    tx: &Tx,
    settings: &LobbySettings,
    players: &[CharacterId],
    secret: Seed,
) -> Result<(RunId, MatchSetup, Vec<CharacterId>)> {
    if let Some(&host) = players.first() {
        require_town(tx, host)?;
    }
    let mut in_town = Vec::new();
    for &character in players {
        if activity(tx, character)? == Activity::Town {
            in_town.push(character);
        }
    }
    if let Some(reason) = settings.start_refusal(in_town.len() as u8, tx.content) {
        return refuse(StoreRefusal::other(InvalidLobby(reason)));
    }
    let run = create_run(tx, settings.game(), LOCATION, secret)?;
    let mut setups = Vec::new();
    for (seat, &character) in (0u8..).zip(&in_town) {
        let sql = "INSERT INTO seats (run_id, seat, character_id) VALUES (?, ?, ?)";
        tx.execute(sql, params![run.0, seat, character.0])?;
        setups.push(characters::load_setup(tx, character)?);
    }
    Ok((run, settings.build_match(setups, secret.hashed(), tx.content), in_town))
}

/// Pays one player and stores their result, and closes the match if no other player is still in it. Does nothing if
/// repeated, or after an abort.
pub fn commit_result(
    tx: &Tx,
    run: RunId,
    seat: Seat,
    ArenaResult { podium, crux, seconds, .. }: &ArenaResult,
) -> Result<()> {
    let Some(character) = seats::character_in_seat(tx, run, seat)? else { return Ok(()) };
    ledger::post(tx, character, Currency::Crux, (*crux).into(), ArenaReason::Payout)?;
    if podium.is_won {
        progress::count(tx, character, Counter::MatchWins)?;
    }
    let ending = StoredOutcome::Placed {
        game: podium.game.clone(),
        heading: podium.heading.clone(),
        is_won: podium.is_won,
        rows: podium.rows.iter().map(|row| (row.place, row.name.clone(), row.score.clone())).collect(),
    };
    let gained = vec![(Text(Currency::Crux), *crux)];
    results::record(tx, character, StoredResult { seconds: *seconds, gained, ..StoredResult::new(ending) })?;
    seats::close_if_empty(tx, run)
}

//! The daily run's lifecycle in the store. Its hero is lent, so a player risks nothing and keeps only a score.

use game::core::rng::Seed;
use game::modes::dungeon::{RunResult, Setup};
use game::progression::campaign::AwardKind;
use game::progression::campaign::awards::reward_card;
use protocol::{CharacterId, RewardCard, RunId, RunOutcome};
use rusqlite::params;

use super::results::{self, StoredOutcome, StoredResult};
use super::state::create_run;
use crate::store::campaign::{awards, progress, records};
use crate::store::db::columns::Text;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;

/// Creates an attempt at today's run, with the character in its only seat.
pub fn begin(tx: &Tx, me: CharacterId, secret: Seed) -> Result<(RunId, Setup)> {
    let progress = progress::load(tx, me)?;
    if !progress.is_past(tx.content.campaign.challenges.after.as_ref()) {
        return refuse(StoreRefusal::ChallengesClosed);
    }
    let daily = records::daily_run(tx)?;
    let setup = daily.setup(&progress.name, secret.hashed(), tx.content);
    let run = create_run(tx, &setup.ruleset, &setup.portal, secret)?;
    tx.execute("UPDATE runs SET day = ? WHERE id = ?", [daily.day, run.0])?;
    tx.execute("INSERT INTO seats (run_id, seat, character_id) VALUES (?, 0, ?)", params![run.0, me.0])?;
    Ok((run, setup))
}

/// Returns the day of a daily run, or `None` for any other run.
pub(super) fn day_of(tx: &Tx, run: RunId) -> Result<Option<i64>> {
    tx.value("SELECT day FROM runs WHERE id = ?", [run.0])
}

/// Stores an attempt's score under the day on which it began, and pays that day's first extraction.
pub(super) fn commit_result(tx: &Tx, me: CharacterId, day: i64, result: &RunResult) -> Result<()> {
    let score = result.summary.daily_score.unwrap_or(0);
    records::record_daily_score(tx, me, day, score)?;
    let mut stored = StoredResult {
        seconds: result.seconds,
        kills: result.kills,
        boons: result.boons.clone(),
        daily_score: Some(score),
        ..StoredResult::new(StoredOutcome::from(&result.outcome))
    };
    let id = day.to_string();
    if result.outcome == RunOutcome::Extracted && !progress::load(tx, me)?.has(AwardKind::Daily, &id) {
        let reward = tx.content.campaign.challenges.daily.reward;
        let paid = awards::grant(tx, me, AwardKind::Daily, &id, &[reward])?;
        stored.notes.push(format!("Today's reward: {}", paid.concat()));
        if let RewardCard::Currency(it) = reward_card(reward) {
            stored.gained.push((Text(it.currency), it.amount));
        }
    }
    results::record(tx, me, stored)
}

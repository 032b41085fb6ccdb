//! A Tower battle's lifecycle in the store. It takes nothing at the start, and one transaction commits all its changes.

use game::core::rng::{Rng, RngStream, Seed};
use game::modes::tower::{
    BattleOutcome, BattleResult, DefeatPenalty, Floor, PlayerSetup, Progress, Setup, TowerReward, roll_rare_drop,
};
use protocol::{CharacterId, Currency, LandingKind, NoticeKind};
use rusqlite::params;

use super::runs::{self, Climb, LastFight, Member, WipeCooldowns};
use super::supplies::{self, StockKind};
use super::{TowerChange, animals, prizes};
use crate::store::accounts::notices;
use crate::store::db::columns::Json;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::runs::seeds;
use crate::store::{ClimbId, RunId, items, ledger};

pub(super) fn begin(tx: &Tx, me: CharacterId, climb: &Climb, secret: Seed) -> Result<(RunId, Setup)> {
    climb.require_leader(me)?;
    let Some(floor) = climb.progress.floor.above() else { return refuse("There is nothing above the summit.") };
    if let Some(member) =
        climb.members.iter().filter(|member| member.cooldown_secs > 0).max_by_key(|member| member.cooldown_secs)
    {
        return refuse(format!("{}'s animals must rest for {} s more.", member.name, member.cooldown_secs));
    }
    // The leader's order to advance counts as being ready.
    let unready: Vec<&str> =
        climb.members.iter().filter(|it| !it.is_ready && it.id != me).map(|it| &*it.name).collect();
    if !unready.is_empty() {
        return refuse(format!("Waiting for {}.", unready.join(" and ")));
    }
    let run = seeds::create_run(tx, "tower", &floor.number().to_string(), secret)?;
    tx.execute("UPDATE climbs SET run_id = ? WHERE id = ?", [run.0, climb.id.0])?;
    tx.execute("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [climb.id.0])?;
    tx.execute("DELETE FROM invitations WHERE climb_id = ?", [climb.id.0])?;
    let player_setup = |Member { id, name, wounds, .. }: &Member| {
        let animals =
            animals::team(tx, *id)?.into_iter().zip(wounds.iter().copied().chain(std::iter::repeat(0))).collect();
        Ok(PlayerSetup { name: name.clone(), animals, supplies: supplies::counts(tx, *id, StockKind::Supply)? })
    };
    Ok((
        run,
        Setup {
            seed: secret.derived(),
            floor: floor.number(),
            squad: climb.members.iter().map(player_setup).collect::<Result<_>>()?,
        },
    ))
}

/// Stores a battle's result. Does nothing if repeated, or after the battle was aborted.
pub fn commit_result(tx: &Tx, run: RunId, result: &BattleResult, cooldowns: WipeCooldowns) -> Result<TowerChange> {
    let ids = tx.rows("SELECT id FROM climbs WHERE run_id = ?", [run.0], |row| row.get(0).map(ClimbId))?;
    let Some((&id, (seed_reveal, _))) = ids.first().zip(seeds::get(tx, run)?) else {
        return Ok(TowerChange::default());
    };
    let (climb, mut rng) = (runs::get(tx, id)?, Rng::new(Seed(seed_reveal.seed()), RngStream::Loot));
    let (mut progress, floor) = (climb.progress, climb.progress.floor.above().unwrap_or(Floor::TOP));
    for (member, (wounds, spent)) in climb.members.iter().zip(&result.players) {
        for (supply, &count) in spent {
            supplies::post(tx, member.id, StockKind::Supply, supply, -i64::from(count), "used")?;
        }
        let last_fight = match result.outcome {
            BattleOutcome::Cleared => grant_rewards(tx, member.id, floor, &mut rng)?,
            BattleOutcome::Wiped | BattleOutcome::Abandoned => {
                LastFight { floor: floor.number(), ..LastFight::default() }
            }
        };
        let sql = "UPDATE climbers SET wounds = ?, last_fight = ? WHERE character_id = ? AND climb_id = ?";
        tx.execute(sql, params![Json(wounds), Json(last_fight), member.id.0, id.0])?;
        if result.outcome == BattleOutcome::Wiped && floor.has_boss() {
            tx.execute("UPDATE characters SET boss_wipes = boss_wipes + 1 WHERE id = ?", [member.id.0])?;
        }
    }
    tx.execute("UPDATE runs SET state = 'finished' WHERE id = ?", [run.0])?;
    match result.outcome {
        BattleOutcome::Cleared => {
            progress.clear(tx.content);
            runs::save(tx, id, progress)?;
            if progress.landing_state() != LandingKind::BetweenFights {
                runs::heal(tx, id)?;
            }
        }
        BattleOutcome::Wiped => apply_setback(tx, &climb, Progress::wipe, cooldowns)?,
        BattleOutcome::Abandoned => force_retreat(tx, &climb, "The fight was abandoned", cooldowns)?,
    }
    Ok(TowerChange { affected: climb.member_ids(), climb: Some(id), ..TowerChange::default() })
}

/// Aborts a battle if it is still open, leaving its climb as it was before. With `None`, aborts every open battle.
pub fn abort(tx: &Tx, run: Option<RunId>) -> Result<()> {
    let sql = "SELECT id FROM climbs WHERE run_id = ifnull(?, run_id)";
    for id in tx.rows(sql, [run.map(|run| run.0)], |row| row.get(0).map(ClimbId))? {
        let climb = runs::get(tx, id)?;
        tx.execute("UPDATE runs SET state = 'aborted' WHERE id = ?", [climb.battle.map(|run| run.0)])?;
        runs::save(tx, id, climb.progress)?;
        let notice = "Your last fight was cut short. It cost you nothing, and can be fought again.";
        climb.member_ids().into_iter().try_for_each(|member| notices::push(tx, member, notice, NoticeKind::Info))?;
    }
    Ok(())
}

pub(super) fn retreat(tx: &Tx, me: CharacterId, climb: &Climb, cooldowns: WipeCooldowns) -> Result<()> {
    climb.require_leader(me)?;
    if !is_on_unsafe_landing(climb) {
        return refuse("You are on a safe floor already.");
    }
    tx.execute("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [climb.id.0])?;
    apply_setback(tx, climb, Progress::retreat, cooldowns)
}

/// Sends a squad that has been idle for six minutes back to its checkpoint. Returns its members if it was moved.
pub fn handle_idle_timeout(tx: &Tx, id: ClimbId, cooldowns: WipeCooldowns) -> Result<Vec<CharacterId>> {
    let Some(climb) = runs::find(tx, id)?.filter(is_on_unsafe_landing) else { return Ok(Vec::new()) };
    tx.execute("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [id.0])?;
    force_retreat(tx, &climb, "Nobody stirred for six minutes", cooldowns).map(|()| climb.member_ids())
}

/// Returns whether a climb is between battles, on a floor that is not safe.
fn is_on_unsafe_landing(climb: &Climb) -> bool {
    climb.battle.is_none() && matches!(climb.progress.landing_state(), LandingKind::BetweenFights | LandingKind::Retry)
}

fn force_retreat(tx: &Tx, climb: &Climb, cause: &str, cooldowns: WipeCooldowns) -> Result<()> {
    let retry_note = if climb.progress.is_retrying { " That spent the retry." } else { "" };
    let notice =
        format!("{cause}, so you are back on floor {}.{retry_note}", climb.progress.floor.checkpoint().number());
    climb.member_ids().into_iter().try_for_each(|member| notices::push(tx, member, &notice, NoticeKind::Info))?;
    apply_setback(tx, climb, Progress::retreat, cooldowns)
}

fn apply_setback(
    tx: &Tx,
    climb: &Climb,
    transition: fn(&mut Progress) -> DefeatPenalty,
    cooldowns: WipeCooldowns,
) -> Result<()> {
    let mut progress = climb.progress;
    let setback = transition(&mut progress);
    climb.member_ids().into_iter().try_for_each(|member| runs::start_cooldown(tx, member, setback, cooldowns))?;
    runs::heal(tx, climb.id)?;
    runs::save(tx, climb.id, progress)
}

/// Grants a floor's rewards: tokens for every clear, and crates and a rare drop for the character's first clear in its
/// cycle.
fn grant_rewards(tx: &Tx, member: CharacterId, floor: Floor, rng: &mut Rng) -> Result<LastFight> {
    let (number, tokens, source) = (floor.number(), floor.tokens(tx.content), format!("Floor {}", floor.number()));
    let mut won = LastFight { floor: number, is_won: true, tokens, ..LastFight::default() };
    ledger::post(tx, member, Currency::Token, tokens.into(), "tower floor")?;
    let sql = "INSERT INTO claims SELECT id, cycles, ? FROM characters WHERE id = ? ON CONFLICT DO NOTHING";
    if tx.execute(sql, params![number, member.0])? == 1 {
        won.crates = floor.crates(tx.content).to_vec();
        won.crates.iter().try_for_each(|kind| supplies::post(tx, member, StockKind::Crate, kind, 1, &source))?;
        let drop = roll_rare_drop(floor, items::reserve_ids(tx, 1)?, tx.content, rng);
        won.prize = drop.map(|item| prizes::grant(tx, member, &TowerReward::Gear(item), &source)).transpose()?;
    }
    let sql = "UPDATE characters SET highest = max(highest, ?), cycles = cycles + ? WHERE id = ?";
    tx.execute(sql, params![number, floor == Floor::TOP, member.0]).map(|_| won)
}

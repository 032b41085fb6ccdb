//! A Tower battle's lifecycle in the store. Starting one costs nothing, and one transaction at its end commits the
//! animals' lost health, the supplies used and the rewards.

use game::core::rng::{Rng, RngStream, Seed};
use game::modes::tower::{
    BattleOutcome, BattleResult, DefeatPenalty, Floor, PlayerSetup, Progress, Setup, TowerReward, roll_rare_drop,
};
use protocol::{CharacterId, Currency, LandingKind, NoticeKind, RunId};
use rusqlite::params;

use super::change::TowerChange;
use super::climbs::{self, Climb, ClimbId, LastFight, Member, WipeCooldowns};
use super::refusal::TowerRefusal;
use super::shop::TowerReason;
use super::{answers, prizes, stable};
use crate::store::accounts::notices;
use crate::store::db::columns::Json;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::stock::{self, StockKind, StockReason};
use crate::store::inventory::{items, ledger};
use crate::store::runs::seeds;
use crate::store::runs::state::{RunState, create_run, set_state};

/// The value of the column `runs.ruleset` for a Tower battle.
const RULESET: &str = "tower";

pub(super) fn begin(tx: &Tx, me: CharacterId, climb: &Climb, secret: Seed) -> Result<(RunId, Setup)> {
    climb.require_leader(me)?;
    let Some(floor) = climb.progress.floor.above() else { return refuse(TowerRefusal::AtSummit) };
    if let Some(member) =
        climb.members.iter().filter(|member| member.cooldown_secs > 0).max_by_key(|member| member.cooldown_secs)
    {
        return refuse(TowerRefusal::WipeCooldown { name: member.name.clone(), seconds: member.cooldown_secs });
    }
    // The leader's order to advance counts as being ready.
    let unready: Vec<String> =
        climb.members.iter().filter(|it| !it.is_ready && it.id != me).map(|it| it.name.clone()).collect();
    if !unready.is_empty() {
        return refuse(TowerRefusal::MembersNotReady { names: unready });
    }
    let run = create_run(tx, RULESET, &floor.number().to_string(), secret)?;
    tx.execute("UPDATE climbs SET run_id = ? WHERE id = ?", [run.0, climb.id.0])?;
    climbs::clear_last_fight(tx, climb.id)?;
    tx.execute("DELETE FROM invitations WHERE climb_id = ?", [climb.id.0])?;
    let player_setup = |Member { id, name, wounds, .. }: &Member| {
        let animals =
            stable::team(tx, *id)?.into_iter().zip(wounds.iter().copied().chain(std::iter::repeat(0))).collect();
        Ok(PlayerSetup {
            name: name.clone(),
            animals,
            supplies: stock::counts(tx, *id, StockKind::Supply)?,
            knows_answer: answers::is_known(tx, *id, floor)?,
        })
    };
    let squad = climb.members.iter().map(player_setup).collect::<Result<_>>()?;
    Ok((run, Setup { seed: secret.hashed(), floor: floor.number(), squad }))
}

/// Stores a battle's result: deducts used supplies, grants rewards, and moves the climb up or back. Does nothing if
/// repeated, or after the battle was aborted.
pub fn commit_result(tx: &Tx, run: RunId, result: &BattleResult, cooldowns: WipeCooldowns) -> Result<TowerChange> {
    let id = tx.optional_row("SELECT id FROM climbs WHERE run_id = ?", [run.0], |row| row.get("id").map(ClimbId))?;
    let Some((id, seed)) = id.zip(seeds::get(tx, run)?) else { return Ok(TowerChange::default()) };
    let climb = climbs::get(tx, id)?;
    let floor = climb.progress.floor.above().unwrap_or(Floor::TOP);
    let mut rng = Rng::new(Seed(seed.reveal.seed()), RngStream::Loot);
    for (member, (wounds, spent)) in climb.members.iter().zip(&result.players) {
        for (supply, &count) in spent {
            stock::post(tx, member.id, StockKind::Supply, supply, -i64::from(count), StockReason::Used)?;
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
            answers::learn(tx, member.id, floor)?;
        }
    }
    set_state(tx, run, RunState::Finished)?;
    match result.outcome {
        BattleOutcome::Cleared => {
            let mut progress = climb.progress;
            progress.record_win(tx.content);
            climbs::save(tx, id, progress)?;
            if progress.landing_kind() != LandingKind::BetweenFights {
                climbs::heal(tx, id)?;
            }
        }
        BattleOutcome::Wiped => apply_setback(tx, &climb, Progress::record_defeat, cooldowns)?,
        BattleOutcome::Abandoned => force_retreat(tx, &climb, "The fight was abandoned", cooldowns)?,
    }
    Ok(TowerChange { affected: climb.member_ids(), active_climb: Some(id), ..TowerChange::default() })
}

/// Aborts a battle if it is still open, leaving its climb as it was before. With `None`, aborts every open battle.
pub fn abort(tx: &Tx, run: Option<RunId>) -> Result<()> {
    let sql = "SELECT id FROM climbs WHERE run_id = ifnull(?, run_id)";
    for id in tx.rows(sql, [run.map(|run| run.0)], |row| row.get("id").map(ClimbId))? {
        let climb = climbs::get(tx, id)?;
        if let Some(battle) = climb.battle {
            set_state(tx, battle, RunState::Aborted)?;
        }
        climbs::save(tx, id, climb.progress)?;
        let notice = "Your last fight was cut short. It cost you nothing, and can be fought again.";
        notify_members(tx, &climb, notice)?;
    }
    Ok(())
}

pub(super) fn retreat(tx: &Tx, me: CharacterId, climb: &Climb, cooldowns: WipeCooldowns) -> Result<()> {
    climb.require_leader(me)?;
    if !is_on_unsafe_landing(climb) {
        return refuse(TowerRefusal::AlreadyOnSafeFloor);
    }
    climbs::clear_last_fight(tx, climb.id)?;
    apply_setback(tx, climb, Progress::retreat, cooldowns)
}

/// Sends an idle squad back to its last safe floor, and returns its members. Does nothing, and returns none, if the
/// squad is in a battle, on a safe floor or at the summit.
pub fn handle_idle_timeout(tx: &Tx, id: ClimbId, cooldowns: WipeCooldowns) -> Result<Vec<CharacterId>> {
    let Some(climb) = climbs::find(tx, id)?.filter(is_on_unsafe_landing) else { return Ok(Vec::new()) };
    climbs::clear_last_fight(tx, id)?;
    force_retreat(tx, &climb, "Nobody stirred for six minutes", cooldowns).map(|()| climb.member_ids())
}

/// Returns whether a climb is between battles, and neither on a safe floor (a checkpoint) nor at the summit.
fn is_on_unsafe_landing(climb: &Climb) -> bool {
    climb.battle.is_none() && matches!(climb.progress.landing_kind(), LandingKind::BetweenFights | LandingKind::Retry)
}

fn force_retreat(tx: &Tx, climb: &Climb, cause: &str, cooldowns: WipeCooldowns) -> Result<()> {
    let retry_note = if climb.progress.is_retrying { " That spent the retry." } else { "" };
    let notice =
        format!("{cause}, so you are back on floor {}.{retry_note}", climb.progress.floor.checkpoint().number());
    notify_members(tx, climb, &notice)?;
    apply_setback(tx, climb, Progress::retreat, cooldowns)
}

fn notify_members(tx: &Tx, climb: &Climb, notice: &str) -> Result<()> {
    for member in &climb.members {
        notices::push(tx, member.id, notice, NoticeKind::Info)?;
    }
    Ok(())
}

/// Applies `transition` (a wipe or a retreat) to a climb, heals its animals, and starts any wipe cooldown that this
/// incurs.
fn apply_setback(
    tx: &Tx,
    climb: &Climb,
    transition: fn(&mut Progress) -> DefeatPenalty,
    cooldowns: WipeCooldowns,
) -> Result<()> {
    let mut progress = climb.progress;
    let penalty = transition(&mut progress);
    for member in &climb.members {
        climbs::start_cooldown(tx, member.id, penalty, cooldowns)?;
    }
    climbs::heal(tx, climb.id)?;
    climbs::save(tx, climb.id, progress)
}

/// Grants a floor's rewards, and updates the character's Tower record. Every clear pays tokens. Crates and the chance
/// of a rare drop come only with the character's first clear of that floor since it last reached the top.
fn grant_rewards(tx: &Tx, member: CharacterId, floor: Floor, rng: &mut Rng) -> Result<LastFight> {
    let number = floor.number();
    let tokens = floor.tokens(tx.content);
    let mut won = LastFight { floor: number, is_won: true, tokens, ..LastFight::default() };
    ledger::post(tx, member, Currency::Token, tokens.into(), TowerReason::FloorCleared)?;
    let sql = "INSERT INTO claims SELECT id, cycles, ? FROM characters WHERE id = ? ON CONFLICT DO NOTHING";
    if tx.execute(sql, params![number, member.0])? == 1 {
        won.crates = floor.crates(tx.content).to_vec();
        for kind in &won.crates {
            stock::post(tx, member, StockKind::Crate, kind, 1, StockReason::FloorCleared { number })?;
        }
        if let Some(item) = roll_rare_drop(floor, items::reserve_ids(tx, 1)?, tx.content, rng) {
            won.prize = Some(prizes::grant(tx, member, &TowerReward::Gear(item), &format!("Floor {number}"))?);
        }
    }
    let sql = "UPDATE characters SET highest = max(highest, ?), cycles = cycles + ? WHERE id = ?";
    tx.execute(sql, params![number, floor == Floor::TOP, member.0]).map(|_| won)
}

//! A Tower battle's lifecycle in the store. It takes nothing at the start, and one transaction commits all its changes.

use game::chance::{Dice, Seed, Stream};
use game::mode::{Ending, Verdict};
use game::tower::{Ascent, Challenger, Find, Floor, Setback, Setup, rare_drop};
use protocol::{CharacterId, Currency, Prospect};
use rusqlite::params;

use super::climbs::{self, Climb, LastFight, Member, Waits};
use super::stock::{self, Goods};
use super::{Stir, animals, prizes};
use crate::store::columns::Json;
use crate::store::tx::{Result, Tx, refuse};
use crate::store::{ClimbId, RunId, draws, items, ledger, notices};

pub(super) fn begin(tx: &Tx, me: CharacterId, climb: &Climb, secret: Seed) -> Result<(RunId, Setup)> {
    climb.require_leader(me)?;
    let Some(floor) = climb.ascent.floor.above() else { return refuse("There is nothing above the summit.") };
    if let Some(member) = climb.members.iter().filter(|member| member.rest > 0).max_by_key(|member| member.rest) {
        return refuse(format!("{}'s animals must rest for {} s more.", member.name, member.rest));
    }
    // The leader's order to advance counts as being ready.
    let unready: Vec<&str> =
        climb.members.iter().filter(|it| !it.is_ready && it.id != me).map(|it| &*it.name).collect();
    if !unready.is_empty() {
        return refuse(format!("Waiting for {}.", unready.join(" and ")));
    }
    let run = draws::open(tx, "tower", &floor.number().to_string(), secret)?;
    tx.run("UPDATE climbs SET run_id = ? WHERE id = ?", [run.0, climb.id.0])?;
    tx.run("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [climb.id.0])?;
    tx.run("DELETE FROM invitations WHERE climb_id = ?", [climb.id.0])?;
    let challenger = |Member { id, name, wounds, .. }: &Member| {
        let animals =
            animals::team(tx, *id)?.into_iter().zip(wounds.iter().copied().chain(std::iter::repeat(0))).collect();
        Ok(Challenger { name: name.clone(), animals, supplies: stock::held(tx, *id, Goods::Supply)? })
    };
    Ok((
        run,
        Setup {
            seed: secret.veiled(),
            floor: floor.number(),
            squad: climb.members.iter().map(challenger).collect::<Result<_>>()?,
        },
    ))
}

/// Stores a battle's result. Does nothing if repeated, or after the battle was aborted.
pub fn conclude(tx: &Tx, run: RunId, verdict: &Verdict, waits: Waits) -> Result<Stir> {
    let ids = tx.rows("SELECT id FROM climbs WHERE run_id = ?", [run.0], |row| row.get(0).map(ClimbId))?;
    let Some((&id, (draw, _))) = ids.first().zip(draws::get(tx, run)?) else { return Ok(Stir::default()) };
    let (climb, mut dice) = (climbs::get(tx, id)?, Dice::new(Seed(draw.seed()), Stream::Loot));
    let (mut ascent, floor) = (climb.ascent, climb.ascent.floor.above().unwrap_or(Floor::TOP));
    for (member, (wounds, spent)) in climb.members.iter().zip(&verdict.players) {
        for (supply, &count) in spent {
            stock::post(tx, member.id, Goods::Supply, supply, -i64::from(count), "used")?;
        }
        let last_fight = match verdict.ending {
            Ending::Cleared => reward(tx, member.id, floor, &mut dice)?,
            Ending::Wiped | Ending::Abandoned => LastFight { floor: floor.number(), ..LastFight::default() },
        };
        let sql = "UPDATE climbers SET wounds = ?, last_fight = ? WHERE character_id = ? AND climb_id = ?";
        tx.run(sql, params![Json(wounds), Json(last_fight), member.id.0, id.0])?;
        if verdict.ending == Ending::Wiped && floor.has_boss() {
            tx.run("UPDATE characters SET boss_wipes = boss_wipes + 1 WHERE id = ?", [member.id.0])?;
        }
    }
    tx.run("UPDATE runs SET state = 'finished' WHERE id = ?", [run.0])?;
    match verdict.ending {
        Ending::Cleared => {
            ascent.clear(tx.content);
            climbs::save(tx, id, ascent)?;
            if ascent.prospect() != Prospect::Onward {
                climbs::heal(tx, id)?;
            }
        }
        Ending::Wiped => set_back(tx, &climb, Ascent::wipe, waits)?,
        Ending::Abandoned => send_back(tx, &climb, "The fight was abandoned", waits)?,
    }
    Ok(Stir { people: climb.people(), climb: Some(id), ..Stir::default() })
}

/// Aborts a battle if it is still open, leaving its climb as it was before. With `None`, aborts every open battle.
pub fn call_off(tx: &Tx, run: Option<RunId>) -> Result<()> {
    let sql = "SELECT id FROM climbs WHERE run_id = ifnull(?, run_id)";
    for id in tx.rows(sql, [run.map(|run| run.0)], |row| row.get(0).map(ClimbId))? {
        let climb = climbs::get(tx, id)?;
        tx.run("UPDATE runs SET state = 'aborted' WHERE id = ?", [climb.battle.map(|run| run.0)])?;
        climbs::save(tx, id, climb.ascent)?;
        let news = "Your last fight was cut short. It cost you nothing, and can be fought again.";
        climb.people().into_iter().try_for_each(|member| notices::leave(tx, member, news, "notice"))?;
    }
    Ok(())
}

pub(super) fn retreat(tx: &Tx, me: CharacterId, climb: &Climb, waits: Waits) -> Result<()> {
    climb.require_leader(me)?;
    if !is_exposed(climb) {
        return refuse("You are on a safe floor already.");
    }
    tx.run("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [climb.id.0])?;
    set_back(tx, climb, Ascent::retreat, waits)
}

/// Sends a squad that has been idle for six minutes back to its checkpoint. Returns its members if it was moved.
pub fn idle_out(tx: &Tx, id: ClimbId, waits: Waits) -> Result<Vec<CharacterId>> {
    let Some(climb) = climbs::find(tx, id)?.filter(is_exposed) else { return Ok(Vec::new()) };
    tx.run("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [id.0])?;
    send_back(tx, &climb, "Nobody stirred for six minutes", waits).map(|()| climb.people())
}

/// Returns whether a climb is between battles, on a floor that is not safe.
fn is_exposed(climb: &Climb) -> bool {
    climb.battle.is_none() && matches!(climb.ascent.prospect(), Prospect::Onward | Prospect::Retry)
}

fn send_back(tx: &Tx, climb: &Climb, cause: &str, waits: Waits) -> Result<()> {
    let rest = if climb.ascent.is_retrying { " That spent the retry." } else { "" };
    let news = format!("{cause}, so you are back on floor {}.{rest}", climb.ascent.floor.checkpoint().number());
    climb.people().into_iter().try_for_each(|member| notices::leave(tx, member, &news, "notice"))?;
    set_back(tx, climb, Ascent::retreat, waits)
}

fn set_back(tx: &Tx, climb: &Climb, how: fn(&mut Ascent) -> Setback, waits: Waits) -> Result<()> {
    let mut ascent = climb.ascent;
    let setback = how(&mut ascent);
    climb.people().into_iter().try_for_each(|member| climbs::impose_wait(tx, member, setback, waits))?;
    climbs::heal(tx, climb.id)?;
    climbs::save(tx, climb.id, ascent)
}

/// Grants a floor's rewards: tokens for every clear, and crates and a rare drop for the character's first clear in its
/// cycle.
fn reward(tx: &Tx, member: CharacterId, floor: Floor, dice: &mut Dice) -> Result<LastFight> {
    let (number, tokens, source) = (floor.number(), floor.tokens(tx.content), format!("Floor {}", floor.number()));
    let mut won = LastFight { floor: number, is_won: true, tokens, ..LastFight::default() };
    ledger::post(tx, member, Currency::Token, tokens.into(), "tower floor")?;
    let sql = "INSERT INTO claims SELECT id, cycles, ? FROM characters WHERE id = ? ON CONFLICT DO NOTHING";
    if tx.run(sql, params![number, member.0])? == 1 {
        won.crates = floor.crates(tx.content).to_vec();
        won.crates.iter().try_for_each(|kind| stock::post(tx, member, Goods::Crate, kind, 1, &source))?;
        let drop = rare_drop(floor, items::reserve_ids(tx, 1)?, tx.content, dice);
        won.prize = drop.map(|item| prizes::grant(tx, member, &Find::Gear(item), &source)).transpose()?;
    }
    let sql = "UPDATE characters SET highest = max(highest, ?), cycles = cycles + ? WHERE id = ?";
    tx.run(sql, params![number, floor == Floor::TOP, member.0]).map(|_| won)
}

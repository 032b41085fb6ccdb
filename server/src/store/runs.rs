//! A run's life in the store: it takes gear and a fee at the start, and gives every item back or destroys it by the end.

use game::chance::Seed;
use game::content::PortalTier;
use game::dungeon::{ITEM_IDS, Setup};
use game::item::Item;
use game::mode::{Seat, Settlement};
use protocol::{CharacterId, Currency, Fate};
use rusqlite::params;

use super::columns::Word;
use super::items::{self, Holder, hand_over};
use super::results::{self, Ending, RunResult};
use super::tx::{Result, Tx, refuse};
use super::{RunId, characters, ledger};

/// Why a character may not take a portal, if there is a reason.
pub(super) fn barrier(tx: &Tx, character: CharacterId, portal: &PortalTier) -> Result<Option<String>> {
    let surplus = items::stashed(tx, character)?.len().saturating_sub(tx.content.loot.stash.into());
    if let Some(cost) = portal.cost {
        let short = i64::from(cost.amount) - ledger::balance(tx, character, cost.currency)?;
        if short > 0 {
            return Ok(Some(format!("You need {short} more {}.", cost.currency.name())));
        }
    }
    Ok(match surplus {
        _ if portal.rulesets.is_empty() => Some("This portal is sealed.".into()),
        0 => None,
        _ => Some(format!("Your stash is over by {surplus}. Wear or discard something first.")),
    })
}

/// Charges a character, and moves what it wears into a new run.
pub(super) fn begin(tx: &Tx, character: CharacterId, portal: &str, seed: Seed) -> Result<(RunId, Setup)> {
    let Some(portal) = tx.content.portal(portal) else { return refuse("This server has no such portal.") };
    if let Some(reason) = barrier(tx, character, portal)? {
        return refuse(reason);
    }
    let ruleset = portal.rulesets[0].clone();
    let run = RunId(tx.row(
        "INSERT INTO runs (ruleset, portal, seed, state, started_at) VALUES (?, ?, ?, 'open', ?) RETURNING id",
        params![ruleset, portal.id, seed.0, tx.now],
        |row| row.get(0),
    )?);
    tx.run(
        "INSERT INTO seats (run_id, seat, character_id, cost_currency, cost_amount) VALUES (?, 0, ?, ?, ?)",
        params![run.0, character.0, portal.cost.map(|cost| Word(cost.currency)), portal.cost.map(|cost| cost.amount)],
    )?;
    if let Some(cost) = portal.cost {
        ledger::post(tx, character, cost.currency, -i64::from(cost.amount), "portal")?;
    }
    let entrant = characters::entrant(tx, character)?;
    for item in &entrant.worn {
        hand_over(tx, item.id, Holder::Worn(character), Holder::Run(run, Some(character)))?;
    }
    let first_item = items::reserve_ids(tx, ITEM_IDS)?;
    Ok((run, Setup { seed, ruleset, portal: portal.id.clone(), first_item, roster: vec![entrant] }))
}

pub fn spend_potion(tx: &Tx, run: RunId, seat: Seat) -> Result<()> {
    occupant(tx, run, seat)?.map_or(Ok(()), |character| ledger::post(tx, character, Currency::Potion, -1, "drunk"))
}

/// Ends one hero's run. Doing it again, or after a refund, does nothing. The last one also closes the run.
pub fn settle(tx: &Tx, run: RunId, seat: Seat, settlement: &Settlement) -> Result<()> {
    let Some(character) = occupant(tx, run, seat)? else { return Ok(()) };
    let (items_gained, items_lost) = settle_items(tx, run, character, settlement)?;

    let post = |currency, amount, reason| ledger::post(tx, character, currency, amount, reason);
    let (mut gained, mut lost) = (Vec::new(), Vec::new());
    let belt = ledger::balance(tx, character, Currency::Potion)?;
    post(Currency::Potion, i64::from(settlement.potions) - belt, "belt after a run")?;
    if settlement.fate == Fate::Extracted {
        post(Currency::Crux, settlement.crux.into(), "extraction")?;
        post(Currency::Aether, settlement.aether.into(), "extraction")?;
        gained = vec![(Word(Currency::Crux), settlement.crux), (Word(Currency::Aether), settlement.aether)];
    } else {
        let purse = i128::from(ledger::balance(tx, character, Currency::Crux)?);
        let toll = u32::try_from(purse * i128::from(settlement.purse_lost_percent) / 100).unwrap_or(u32::MAX);
        post(Currency::Crux, -i64::from(toll), "death")?;
        lost = vec![
            (Word(Currency::Crux), toll.saturating_add(settlement.crux)),
            (Word(Currency::Aether), settlement.aether),
        ];
    }
    characters::gain_experience(tx, character, settlement.experience)?;
    characters::outfit(tx, character)?;

    let Settlement { seconds, kills, experience, .. } = *settlement;
    let ending = Ending::from(&settlement.fate);
    results::record(
        tx,
        run,
        character,
        RunResult { ending, seconds, kills, experience, gained, lost, items_gained, items_lost },
    )?;
    if unsettled(tx, run)?.is_empty() { close(tx, run, "finished", "left behind") } else { Ok(()) }
}

/// Returns the ids of the items gained and lost, the free kit aside.
fn settle_items(tx: &Tx, run: RunId, character: CharacterId, settlement: &Settlement) -> Result<(Vec<i64>, Vec<i64>)> {
    let held = items::in_run(tx, run)?.into_iter();
    let brought: Vec<Item> = held.filter(|(_, by)| *by == Some(character)).map(|(item, _)| item).collect();
    let in_run = Holder::Run(run, None);
    let Settlement { worn, carried, destroyed, left, .. } = settlement;
    for item in [worn, carried, destroyed, left].into_iter().flatten() {
        items::register(tx, item, in_run)?;
    }
    for (items, holder) in
        [(worn, Holder::Worn(character)), (carried, Holder::Stash(character)), (destroyed, Holder::Destroyed("death"))]
    {
        items.iter().try_for_each(|item| hand_over(tx, item.id, in_run, holder))?;
    }

    let ids = |lists: &[&Vec<Item>]| -> std::collections::BTreeSet<i64> {
        lists.iter().copied().flatten().filter(|item| !item.starter).map(|item| item.id.0).collect()
    };
    let (before, after) = (ids(&[&brought]), ids(&[worn, carried]));
    let lost = ids(&[&brought, destroyed, left]);
    Ok((after.difference(&before).copied().collect(), lost.difference(&after).copied().collect()))
}

/// Calls a run off: whoever is still inside gets back the fee and what they brought, and the loot is void.
/// Results that were already stored stand, so on a finished run it does nothing.
pub fn refund(tx: &Tx, run: RunId) -> Result<()> {
    let inside = unsettled(tx, run)?;
    if inside.is_empty() {
        return Ok(());
    }
    let held = items::in_run(tx, run)?;
    for (item, owner) in held.iter().filter_map(|(item, owner)| Some((item, (*owner)?))) {
        if inside.iter().any(|&(_, character)| character == owner) {
            hand_over(tx, item.id, Holder::Run(run, None), Holder::Worn(owner))?;
        } else if !item.starter {
            hand_over(tx, item.id, Holder::Run(run, None), Holder::Stash(owner))?;
        }
    }
    for (seat, character) in inside {
        let sql = "SELECT cost_currency, cost_amount FROM seats WHERE run_id = ? AND seat = ? AND cost_amount > 0";
        let fees: Vec<(Word<Currency>, u32)> =
            tx.rows(sql, params![run.0, seat.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
        for &(Word(currency), amount) in &fees {
            ledger::post(tx, character, currency, amount.into(), "refund")?;
        }
        characters::outfit(tx, character)?;
        let returned = held.iter().filter(|(item, owner)| *owner == Some(character) && !item.starter);
        let result = RunResult {
            ending: Ending::Refunded,
            seconds: 0,
            kills: 0,
            experience: 0,
            gained: fees,
            lost: Vec::new(),
            items_gained: returned.map(|(item, _)| item.id.0).collect(),
            items_lost: Vec::new(),
        };
        results::record(tx, run, character, result)?;
    }
    close(tx, run, "aborted", "run called off")
}

/// Each open run, and how many seats it has.
pub fn open(tx: &Tx) -> Result<Vec<(RunId, u8)>> {
    let sql = "SELECT id, (SELECT count(*) FROM seats WHERE run_id = id) FROM runs WHERE state = 'open' ORDER BY id";
    tx.rows(sql, [], |row| Ok((RunId(row.get(0)?), row.get(1)?)))
}

fn unsettled(tx: &Tx, run: RunId) -> Result<Vec<(Seat, CharacterId)>> {
    let sql = "SELECT seat, character_id FROM seats WHERE run_id = ? AND result IS NULL";
    tx.rows(sql, [run.0], |row| Ok((Seat(row.get(0)?), CharacterId(row.get(1)?))))
}

fn occupant(tx: &Tx, run: RunId, seat: Seat) -> Result<Option<CharacterId>> {
    Ok(unsettled(tx, run)?.into_iter().find(|&(other, _)| other == seat).map(|(_, character)| character))
}

fn close(tx: &Tx, run: RunId, state: &str, reason: &'static str) -> Result<()> {
    for (item, _) in items::in_run(tx, run)? {
        hand_over(tx, item.id, Holder::Run(run, None), Holder::Destroyed(reason))?;
    }
    tx.run("UPDATE runs SET state = ? WHERE id = ?", params![state, run.0]).map(drop)
}

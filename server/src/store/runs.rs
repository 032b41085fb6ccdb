//! A dungeon run's lifecycle in the store: it takes gear at the start, and returns or destroys every item by the end.

use std::collections::{BTreeMap, BTreeSet};

use game::chance::Seed;
use game::dungeon::{ITEM_IDS, Setup};
use game::item::Item;
use game::mode::{Seat, Settlement};
use game::muster::Muster;
use game::tower::Find;
use protocol::{CharacterId, Currency, Entry, Fate, ItemId, SecretKey};
use rusqlite::params;

use super::columns::Word;
use super::items::{self, Holder, hand_over};
use super::results::{self, Ending, RunResult};
use super::tower::{fights, prizes};
use super::tx::{Result, StoreError, Tx};
use super::{RunId, bounties, characters, codex, draws, ledger, notices, queues, trade};

/// Creates a run, seats the queued characters in the order given, and moves their worn gear into it.
pub fn begin(tx: &Tx, entry: &Entry, parties: &[Vec<CharacterId>], bots: bool, secret: Seed) -> Result<(RunId, Setup)> {
    let portal = tx.content.portal(&entry.portal).ok_or(StoreError::Failed("the portal is gone".into()))?;
    let run = draws::open(tx, &entry.ruleset, &portal.id, secret)?;
    let mut seats = 0u8..;
    let mut seat = |&character: &CharacterId| {
        let sql = "UPDATE seats SET run_id = ?, seat = ?
                   WHERE character_id = ? AND NOT seen AND run_id IS NULL AND result IS NULL";
        if tx.run(sql, params![run.0, seats.next(), character.0])? != 1 {
            return Err(StoreError::Failed(format!("character {} is in no queue", character.0)));
        }
        trade::close_sales(tx, character)?;
        let entrant = characters::entrant(tx, character)?;
        for item in &entrant.worn {
            hand_over(tx, item.id, Holder::Worn(character), Holder::Run(run, Some(character)))?;
        }
        Ok(entrant)
    };
    let parties = parties.iter().map(|party| party.iter().map(&mut seat).collect()).collect::<Result<_>>()?;
    let first_item = items::reserve_ids(tx, ITEM_IDS)?;
    let muster = Muster { seed: secret.veiled(), portal, ruleset: &entry.ruleset, parties, bots, first_item };
    Ok((run, muster.call(tx.content).sparing_newcomers(tx.content)))
}

pub fn spend_potion(tx: &Tx, run: RunId, seat: Seat) -> Result<()> {
    occupant(tx, run, seat)?.map_or(Ok(()), |character| ledger::post(tx, character, Currency::Potion, -1, "drunk"))
}

/// Destroys an item sold to the Dungeon Compactor. Does nothing if repeated, or after a refund.
pub fn sell(tx: &Tx, run: RunId, item: &Item) -> Result<()> {
    items::register(tx, item, Holder::Run(run, None))?;
    if items::in_run(tx, run)?.iter().any(|(held, _)| held.id == item.id) {
        hand_over(tx, item.id, Holder::Run(run, None), Holder::Destroyed("sold in a dungeon"))?;
        tx.run("UPDATE runs SET sales = sales + 1 WHERE id = ?", [run.0])?;
    }
    Ok(())
}

/// Returns the number of items sold to a run's Dungeon Compactor.
pub fn sales(tx: &Tx, run: RunId) -> Result<u32> {
    tx.row("SELECT sales FROM runs WHERE id = ?", [run.0], |row| row.get(0))
}

/// Stores one hero's result, and closes the run if that hero was the last. Does nothing if repeated, or after a refund.
/// Returns the dead teammates whose gear was rescued.
pub fn settle(tx: &Tx, run: RunId, seat: Seat, settlement: &Settlement) -> Result<Vec<CharacterId>> {
    let Some(character) = occupant(tx, run, seat)? else { return Ok(Vec::new()) };
    settlement.sold.iter().try_for_each(|item| sell(tx, run, item))?;
    let (items_gained, items_lost) = settle_items(tx, run, character, settlement)?;
    let owners = return_rescued(tx, run, character, &settlement.rescued)?;

    let belt = ledger::balance(tx, character, Currency::Potion)?;
    ledger::post(tx, character, Currency::Potion, i64::from(settlement.potions) - belt, "belt after a run")?;
    let mut found = [
        (Currency::Crux, settlement.crux),
        (Currency::Aether, settlement.aether),
        (Currency::Core, settlement.cores.into()),
    ];
    if settlement.fate == Fate::Extracted {
        found
            .iter()
            .try_for_each(|&(currency, amount)| ledger::post(tx, character, currency, amount.into(), "extraction"))?;
        for animal in &settlement.animals {
            prizes::grant(tx, character, &Find::Animal(animal.clone()), results::CAGE)?;
        }
    } else {
        let purse = i128::from(ledger::balance(tx, character, Currency::Crux)?);
        let toll = u32::try_from(purse * i128::from(settlement.purse_lost_percent) / 100).unwrap_or(u32::MAX);
        ledger::post(tx, character, Currency::Crux, -i64::from(toll), "death")?;
        found[0].1 = found[0].1.saturating_add(toll);
    }
    let found = found.map(|(currency, amount)| (Word(currency), amount)).to_vec();
    let (gained, lost) = if settlement.fate == Fate::Extracted { (found, Vec::new()) } else { (Vec::new(), found) };
    bounties::advance(tx, character, settlement)?;
    codex::record(tx, character, &settlement.met)?;
    characters::gain_experience(tx, character, settlement.experience)?;
    characters::outfit(tx, character)?;

    let Settlement { seconds, kills, experience, .. } = *settlement;
    let ending = Ending::from(&settlement.fate);
    let recoverable = settlement.left.iter().filter(|_| settlement.is_rescuable).map(|item| item.id.0).collect();
    let rescued = settlement.rescued.len() as u16;
    let animals = settlement.animals.iter().map(|animal| (animal.species.clone(), Word(animal.rarity))).collect();
    let result = RunResult {
        ending,
        seconds,
        kills,
        experience,
        gained,
        lost,
        items_gained,
        items_lost,
        recoverable,
        rescued,
        animals,
    };
    results::record(tx, character, result)?;
    close_if_empty(tx, run).map(|()| owners)
}

pub(super) fn close_if_empty(tx: &Tx, run: RunId) -> Result<()> {
    if unsettled(tx, run)?.is_empty() { close(tx, run, "finished", "left behind") } else { Ok(()) }
}

/// Moves a hero's items to their final holders. Returns the ids of the items gained and lost, excluding starter gear.
fn settle_items(tx: &Tx, run: RunId, character: CharacterId, settlement: &Settlement) -> Result<(Vec<i64>, Vec<i64>)> {
    let (in_run, Settlement { brought, worn, carried, destroyed, left, .. }) = (Holder::Run(run, None), settlement);
    for item in [worn, carried, destroyed, left].into_iter().flatten() {
        items::register(tx, item, in_run)?;
    }
    for (items, holder) in
        [(worn, Holder::Worn(character)), (carried, Holder::Stash(character)), (destroyed, Holder::Destroyed("death"))]
    {
        items.iter().try_for_each(|item| hand_over(tx, item.id, in_run, holder))?;
    }
    // An item's lock does not carry over to a new owner.
    for item in worn.iter().chain(carried).filter(|item| !brought.contains(&item.id)) {
        items::set_locked(tx, item.id, false)?;
    }
    // The loss is about to be announced, so clear `brought_by` to stop a refund undoing it. Items that a teammate could
    // still rescue keep it.
    for (item, owner) in items::in_run(tx, run)? {
        if owner == Some(character) && !(settlement.is_rescuable && left.iter().any(|left| left.id == item.id)) {
            hand_over(tx, item.id, in_run, in_run)?;
        }
    }

    let brought = brought.iter().map(|&id| items::get(tx, id)).collect::<Result<Vec<Item>>>()?;
    let ids = |lists: &[&Vec<Item>]| -> BTreeSet<i64> {
        lists.iter().copied().flatten().filter(|item| !item.starter).map(|item| item.id.0).collect()
    };
    let (before, after) = (ids(&[&brought]), ids(&[worn, carried]));
    let lost = ids(&[&brought, destroyed, left]);
    Ok((after.difference(&before).copied().collect(), lost.difference(&after).copied().collect()))
}

/// Moves rescued items to their owners' stashes, and leaves each owner a notice. Returns the owners.
fn return_rescued(tx: &Tx, run: RunId, rescuer: CharacterId, rescued: &[(Seat, ItemId)]) -> Result<Vec<CharacterId>> {
    let mut counts = BTreeMap::<CharacterId, usize>::new();
    for &(seat, item) in rescued {
        let sql = "SELECT character_id FROM seats WHERE run_id = ? AND seat = ?";
        let owner = CharacterId(tx.row(sql, params![run.0, seat.0], |row| row.get(0))?);
        hand_over(tx, item, Holder::Run(run, None), Holder::Stash(owner))?;
        *counts.entry(owner).or_default() += 1;
    }
    for (&owner, count) in &counts {
        let text =
            format!("{} brought back {count} of your items. Look in your stash.", characters::get(tx, rescuer)?.name);
        notices::leave(tx, owner, &text, "gift")?;
    }
    Ok(counts.into_keys().collect())
}

/// Aborts a run: players still inside get back their fee and the gear that they brought, and the loot is destroyed.
/// Stored results stand, except that gear which could still have been rescued goes to its owner. A Tower battle is
/// undone.
pub fn refund(tx: &Tx, run: RunId) -> Result<()> {
    fights::call_off(tx, Some(run))?;
    let inside = unsettled(tx, run)?;
    if inside.is_empty() {
        return Ok(());
    }
    let held = items::in_run(tx, run)?;
    let mut fallen = BTreeSet::new();
    for (item, owner) in held.iter().filter_map(|(item, owner)| Some((item, (*owner)?))) {
        let is_inside = inside.iter().any(|&(_, character)| character == owner);
        let home = if is_inside { Holder::Worn(owner) } else { Holder::Stash(owner) };
        hand_over(tx, item.id, Holder::Run(run, None), home)?;
        if !is_inside && fallen.insert(owner) {
            notices::leave(
                tx,
                owner,
                "Your last run was called off, so the gear on your corpse is in your stash.",
                "gift",
            )?;
        }
    }
    for (_, character) in inside {
        characters::outfit(tx, character)?;
        let returned = held.iter().filter(|(item, owner)| *owner == Some(character) && !item.starter);
        let returned = returned.map(|(item, _)| item.id.0).collect();
        results::record(tx, character, RunResult::refund(queues::refund_fee(tx, character)?, returned))?;
    }
    close(tx, run, "aborted", "run called off")
}

/// Refunds a run that was saved under other rules or content, and tells its players why.
pub fn refund_outdated(tx: &Tx, run: RunId) -> Result<()> {
    for (_, character) in unsettled(tx, run)? {
        notices::leave(tx, character, "The game was updated, so your saved run was refunded.", "notice")?;
    }
    refund(tx, run)
}

/// Returns each open run, and whether its only human player is the local one, whose device hosts this world.
pub fn open(tx: &Tx) -> Result<Vec<(RunId, bool)>> {
    let sql = "SELECT run_id, count(*) = 1 AND max(account_id IN (SELECT account_id FROM logins WHERE device_key = ?))
               FROM runs JOIN seats ON run_id = runs.id JOIN characters ON characters.id = character_id
               WHERE state = 'open' GROUP BY run_id ORDER BY run_id";
    tx.rows(sql, [SecretKey::LOCAL.public().0], |row| Ok((RunId(row.get(0)?), row.get(1)?)))
}

fn unsettled(tx: &Tx, run: RunId) -> Result<Vec<(Seat, CharacterId)>> {
    let sql = "SELECT seat, character_id FROM seats WHERE run_id = ? AND result IS NULL";
    tx.rows(sql, [run.0], |row| Ok((Seat(row.get(0)?), CharacterId(row.get(1)?))))
}

/// Returns the character in a seat, or `None` if the seat is a bot's or already has a result.
pub(super) fn occupant(tx: &Tx, run: RunId, seat: Seat) -> Result<Option<CharacterId>> {
    Ok(unsettled(tx, run)?.into_iter().find(|&(other, _)| other == seat).map(|(_, character)| character))
}

fn close(tx: &Tx, run: RunId, state: &str, reason: &'static str) -> Result<()> {
    for (item, _) in items::in_run(tx, run)? {
        hand_over(tx, item.id, Holder::Run(run, None), Holder::Destroyed(reason))?;
    }
    tx.run("UPDATE runs SET state = ? WHERE id = ?", params![state, run.0]).map(drop)
}

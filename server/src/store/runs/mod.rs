//! A dungeon run's lifecycle in the store: it takes gear at the start, and returns or destroys every item by the end.

pub mod queue_fees;
pub mod replays;
pub mod results;
pub mod seeds;

use std::collections::{BTreeMap, BTreeSet};

use game::core::rng::Seed;
use game::mode::Seat;
use game::mode::teams::RosterBuilder;
use game::modes::dungeon::{ITEM_IDS_PER_RUN, RunResult, Setup};
use game::modes::tower::TowerReward;
use game::progression::item::Item;
use protocol::{CharacterId, Currency, ItemId, NoticeKind, RunChoice, RunOutcome, SecretKey};
use rusqlite::params;

use self::results::{StoredOutcome, StoredResult};
use super::accounts::{characters, notices};
use super::db::columns::Text;
use super::db::tx::{Result, StoreError, Tx};
use super::items::{self, Holder, transfer};
use super::tower::{battles, prizes};
use super::town::{bounties, codex, trade};
use super::{RunId, ledger};

/// Creates a run, seats the queued characters in the order given, and moves their worn gear into it.
pub fn begin(
    tx: &Tx,
    choice: &RunChoice,
    parties: &[Vec<CharacterId>],
    fill_with_bots: bool,
    secret: Seed,
) -> Result<(RunId, Setup)> {
    let portal = tx.content.portal(&choice.portal).ok_or(StoreError::Failed("the portal is gone".into()))?;
    let run = seeds::create_run(tx, &choice.ruleset, &portal.id, secret)?;
    let mut seats = 0u8..;
    let mut seat = |&character: &CharacterId| {
        let sql = "UPDATE seats SET run_id = ?, seat = ?
                   WHERE character_id = ? AND NOT seen AND run_id IS NULL AND result IS NULL";
        if tx.execute(sql, params![run.0, seats.next(), character.0])? != 1 {
            return Err(StoreError::Failed(format!("character {} is in no queue", character.0)));
        }
        trade::clear_buyback(tx, character)?;
        let setup = characters::load_setup(tx, character)?;
        for item in &setup.worn {
            transfer(tx, item.id, Holder::Worn(character), Holder::Run(run, Some(character)))?;
        }
        Ok(setup)
    };
    let parties = parties.iter().map(|party| party.iter().map(&mut seat).collect()).collect::<Result<_>>()?;
    let first_item = items::reserve_ids(tx, ITEM_IDS_PER_RUN)?;
    let builder =
        RosterBuilder { seed: secret.derived(), portal, ruleset: &choice.ruleset, parties, fill_with_bots, first_item };
    Ok((run, builder.build(tx.content).with_newcomer_easing(tx.content)))
}

pub fn spend_potion(tx: &Tx, run: RunId, seat: Seat) -> Result<()> {
    character_in_seat(tx, run, seat)?
        .map_or(Ok(()), |character| ledger::post(tx, character, Currency::Potion, -1, "drunk"))
}

/// Destroys an item sold to the Dungeon Compactor. Does nothing if repeated, or after a refund.
pub fn sell(tx: &Tx, run: RunId, item: &Item) -> Result<()> {
    items::register(tx, item, Holder::Run(run, None))?;
    if items::in_run(tx, run)?.iter().any(|(held, _)| held.id == item.id) {
        transfer(tx, item.id, Holder::Run(run, None), Holder::Destroyed("sold in a dungeon"))?;
        tx.execute("UPDATE runs SET sales = sales + 1 WHERE id = ?", [run.0])?;
    }
    Ok(())
}

/// Returns the number of items sold to a run's Dungeon Compactor.
pub fn sale_count(tx: &Tx, run: RunId) -> Result<u32> {
    tx.row("SELECT sales FROM runs WHERE id = ?", [run.0], |row| row.get(0))
}

/// Stores one hero's result, and closes the run if that hero was the last. Does nothing if repeated, or after a refund.
/// Returns the dead teammates whose gear was rescued.
pub fn commit_result(tx: &Tx, run: RunId, seat: Seat, result: &RunResult) -> Result<Vec<CharacterId>> {
    let Some(character) = character_in_seat(tx, run, seat)? else { return Ok(Vec::new()) };
    result.sold.iter().try_for_each(|item| sell(tx, run, item))?;
    let (items_gained, items_lost) = commit_items(tx, run, character, result)?;
    let owners = return_rescued(tx, run, character, &result.rescued)?;

    let belt = ledger::balance(tx, character, Currency::Potion)?;
    ledger::post(tx, character, Currency::Potion, i64::from(result.potions) - belt, "belt after a run")?;
    let mut found =
        [(Currency::Crux, result.crux), (Currency::Aether, result.aether), (Currency::Core, result.cores.into())];
    if result.outcome == RunOutcome::Extracted {
        found
            .iter()
            .try_for_each(|&(currency, amount)| ledger::post(tx, character, currency, amount.into(), "extraction"))?;
        for animal in &result.animals {
            prizes::grant(tx, character, &TowerReward::Animal(animal.clone()), results::CAGE_SOURCE)?;
        }
    } else {
        let purse = i128::from(ledger::balance(tx, character, Currency::Crux)?);
        let death_penalty = u32::try_from(purse * i128::from(result.purse_lost_percent) / 100).unwrap_or(u32::MAX);
        ledger::post(tx, character, Currency::Crux, -i64::from(death_penalty), "death")?;
        found[0].1 = found[0].1.saturating_add(death_penalty);
    }
    let found = found.map(|(currency, amount)| (Text(currency), amount)).to_vec();
    let (gained, lost) =
        if result.outcome == RunOutcome::Extracted { (found, Vec::new()) } else { (Vec::new(), found) };
    bounties::record_progress(tx, character, result)?;
    codex::record(tx, character, &result.encounters)?;
    characters::gain_experience(tx, character, result.experience)?;
    characters::ensure_starter_kit(tx, character)?;

    let RunResult { seconds, kills, experience, .. } = *result;
    let ending = StoredOutcome::from(&result.outcome);
    let recoverable = result.left_behind.iter().filter(|_| result.is_rescuable).map(|item| item.id.0).collect();
    let rescued = result.rescued.len() as u16;
    let animals = result.animals.iter().map(|animal| (animal.species.clone(), Text(animal.rarity))).collect();
    let stored = StoredResult {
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
    results::record(tx, character, stored)?;
    close_if_empty(tx, run).map(|()| owners)
}

pub(super) fn close_if_empty(tx: &Tx, run: RunId) -> Result<()> {
    if unfinished_seats(tx, run)?.is_empty() { close(tx, run, "finished", "left behind") } else { Ok(()) }
}

/// Moves a hero's items to their final holders. Returns the ids of the items gained and lost, excluding starter gear.
fn commit_items(tx: &Tx, run: RunId, character: CharacterId, result: &RunResult) -> Result<(Vec<i64>, Vec<i64>)> {
    let (in_run, RunResult { brought, worn, carried, destroyed, left_behind, .. }) = (Holder::Run(run, None), result);
    for item in [worn, carried, destroyed, left_behind].into_iter().flatten() {
        items::register(tx, item, in_run)?;
    }
    for (items, holder) in
        [(worn, Holder::Worn(character)), (carried, Holder::Stash(character)), (destroyed, Holder::Destroyed("death"))]
    {
        items.iter().try_for_each(|item| transfer(tx, item.id, in_run, holder))?;
    }
    // An item's lock does not carry over to a new owner.
    for item in worn.iter().chain(carried).filter(|item| !brought.contains(&item.id)) {
        items::set_locked(tx, item.id, false)?;
    }
    // The loss is about to be announced, so clear `brought_by` to stop a refund undoing it. Items that a teammate could
    // still rescue keep it.
    for (item, owner) in items::in_run(tx, run)? {
        if owner == Some(character) && !(result.is_rescuable && left_behind.iter().any(|left| left.id == item.id)) {
            transfer(tx, item.id, in_run, in_run)?;
        }
    }

    let brought = brought.iter().map(|&id| items::get(tx, id)).collect::<Result<Vec<Item>>>()?;
    let ids = |lists: &[&Vec<Item>]| -> BTreeSet<i64> {
        lists.iter().copied().flatten().filter(|item| !item.starter).map(|item| item.id.0).collect()
    };
    let (before, after) = (ids(&[&brought]), ids(&[worn, carried]));
    let lost = ids(&[&brought, destroyed, left_behind]);
    Ok((after.difference(&before).copied().collect(), lost.difference(&after).copied().collect()))
}

/// Moves rescued items to their owners' stashes, and leaves each owner a notice. Returns the owners.
fn return_rescued(tx: &Tx, run: RunId, rescuer: CharacterId, rescued: &[(Seat, ItemId)]) -> Result<Vec<CharacterId>> {
    let mut counts = BTreeMap::<CharacterId, usize>::new();
    for &(seat, item) in rescued {
        let sql = "SELECT character_id FROM seats WHERE run_id = ? AND seat = ?";
        let owner = CharacterId(tx.row(sql, params![run.0, seat.0], |row| row.get(0))?);
        transfer(tx, item, Holder::Run(run, None), Holder::Stash(owner))?;
        *counts.entry(owner).or_default() += 1;
    }
    for (&owner, count) in &counts {
        let text =
            format!("{} brought back {count} of your items. Look in your stash.", characters::get(tx, rescuer)?.name);
        notices::push(tx, owner, &text, NoticeKind::Gift)?;
    }
    Ok(counts.into_keys().collect())
}

/// Aborts a run: players still inside get back their fee and the gear that they brought, and the loot is destroyed.
/// Stored results stand, except that gear which could still have been rescued goes to its owner. A Tower battle is
/// undone.
pub fn refund(tx: &Tx, run: RunId) -> Result<()> {
    battles::abort(tx, Some(run))?;
    let inside = unfinished_seats(tx, run)?;
    if inside.is_empty() {
        return Ok(());
    }
    let held = items::in_run(tx, run)?;
    let mut notified = BTreeSet::new();
    for (item, owner) in held.iter().filter_map(|(item, owner)| Some((item, (*owner)?))) {
        let is_inside = inside.iter().any(|&(_, character)| character == owner);
        let destination = if is_inside { Holder::Worn(owner) } else { Holder::Stash(owner) };
        transfer(tx, item.id, Holder::Run(run, None), destination)?;
        if !is_inside && notified.insert(owner) {
            notices::push(
                tx,
                owner,
                "Your last run was called off, so the gear on your corpse is in your stash.",
                NoticeKind::Gift,
            )?;
        }
    }
    for (_, character) in inside {
        characters::ensure_starter_kit(tx, character)?;
        let returned = held.iter().filter(|(item, owner)| *owner == Some(character) && !item.starter);
        let returned = returned.map(|(item, _)| item.id.0).collect();
        results::record(tx, character, StoredResult::refund(queue_fees::refund_fee(tx, character)?, returned))?;
    }
    close(tx, run, "aborted", "run called off")
}

/// Refunds a run that was saved under other rules or content, and tells its players why.
pub fn refund_outdated(tx: &Tx, run: RunId) -> Result<()> {
    for (_, character) in unfinished_seats(tx, run)? {
        notices::push(tx, character, "The game was updated, so your saved run was refunded.", NoticeKind::Info)?;
    }
    refund(tx, run)
}

/// Returns each open run, and whether its only human player is the local one, whose device hosts this world.
pub fn list_open(tx: &Tx) -> Result<Vec<(RunId, bool)>> {
    let sql = "SELECT run_id, count(*) = 1 AND max(account_id IN (SELECT account_id FROM logins WHERE device_key = ?))
               FROM runs JOIN seats ON run_id = runs.id JOIN characters ON characters.id = character_id
               WHERE state = 'open' GROUP BY run_id ORDER BY run_id";
    tx.rows(sql, [SecretKey::LOCAL.public().0], |row| Ok((RunId(row.get(0)?), row.get(1)?)))
}

fn unfinished_seats(tx: &Tx, run: RunId) -> Result<Vec<(Seat, CharacterId)>> {
    let sql = "SELECT seat, character_id FROM seats WHERE run_id = ? AND result IS NULL";
    tx.rows(sql, [run.0], |row| Ok((Seat(row.get(0)?), CharacterId(row.get(1)?))))
}

/// Returns the character in a seat, or `None` if the seat is a bot's or already has a result.
pub(super) fn character_in_seat(tx: &Tx, run: RunId, seat: Seat) -> Result<Option<CharacterId>> {
    Ok(unfinished_seats(tx, run)?.into_iter().find(|&(other, _)| other == seat).map(|(_, character)| character))
}

fn close(tx: &Tx, run: RunId, state: &str, reason: &'static str) -> Result<()> {
    for (item, _) in items::in_run(tx, run)? {
        transfer(tx, item.id, Holder::Run(run, None), Holder::Destroyed(reason))?;
    }
    tx.execute("UPDATE runs SET state = ? WHERE id = ?", params![state, run.0]).map(drop)
}

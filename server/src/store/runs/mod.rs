//! A dungeon run's lifecycle in the store. The run holds the players' worn gear from the start, and by the end each of
//! its items has gone to a character or been destroyed.

pub mod activity;
pub mod daily;
pub mod queue_fees;
pub mod replays;
pub mod results;
pub(super) mod seats;
pub mod seeds;
pub(super) mod state;

use std::collections::{BTreeMap, BTreeSet};

use game::content::{Benefit, PortalTier};
use game::core::rng::{Rng, RngStream, Seed};
use game::mode::Seat;
use game::mode::teams::RosterBuilder;
use game::modes::dungeon::{ITEM_IDS_PER_RUN, RunResult, Setup};
use game::progression::campaign::awards::earned_trophies;
use game::progression::campaign::{quests, run as campaign_run};
use game::progression::character::CharacterSetup;
use game::progression::item::Item;
use game::progression::portal::{Place, place_for, places_on_offer};
use protocol::{CharacterId, Currency, ItemId, NoticeKind, RunChoice, RunId, RunOutcome, SecretKey, TaskProgress};
use rusqlite::params;

use self::results::{StoredOutcome, StoredResult, StoredTeammate};
use self::seats::{SeatedCharacter, character_in_seat, close, close_if_empty, unfinished_seats};
use self::state::{RunState, create_run};
use super::accounts::{characters, notices};
use super::campaign::{progress, records};
use super::db::columns::Text;
use super::db::tx::Tx;
use super::error::{Result, StoreError};
use super::inventory::items::{self, DestroyReason, Holder, ItemInRun, transfer};
use super::inventory::ledger::{self, Reason};
use super::inventory::{pouch, prizes};
use super::registry;
use super::town::{bounties, codex, trade};

/// Creates a run, seats the queued characters in the order given, and moves their worn gear into it.
pub fn begin(
    tx: &Tx,
    choice: &RunChoice,
    parties: &[Vec<CharacterId>],
    fill_with_bots: bool,
    secret: Seed,
) -> Result<(RunId, Setup)> {
    let portal = tx.content.portal(&choice.portal).ok_or(StoreError::Failed("the portal is gone".into()))?;
    let run = create_run(tx, &choice.ruleset, &portal.id, secret)?;
    let Place { biome, modifier } = choose_place(tx, portal, choice, secret.hashed());
    let mut seats = (0..).map(Seat);
    let mut seated_parties = Vec::new();
    for party in parties {
        let mut heroes = Vec::new();
        for (&character, seat) in party.iter().zip(&mut seats) {
            let mut hero = take_seat(tx, run, seat, character)?;
            hero.goals = quests::run_goals(&progress::load(tx, character)?, portal, biome, tx.content);
            hero.goals.extend(bounties::run_goals(tx, character)?);
            if tx.content.rulesets[&choice.ruleset].rivals {
                hero.remove_combat_upgrades(tx.content);
            }
            heroes.push(hero);
        }
        seated_parties.push(heroes);
    }
    let first_item = items::reserve_ids(tx, ITEM_IDS_PER_RUN)?;
    let builder = RosterBuilder {
        seed: secret.hashed(),
        portal,
        ruleset: &choice.ruleset,
        parties: seated_parties,
        fill_with_bots,
        first_item,
    };
    let mut setup = builder.build(tx.content).with_newcomer_easing(tx.content);
    setup.options.vows.clone_from(&choice.vows);
    setup.options.biome = Some(biome.into());
    setup.options.modifier = modifier.map(String::from);
    Ok((run, setup))
}

/// Returns the place that was asked for, or else a random one of those on offer. If the day has turned while the players
/// were queueing, their place has no modifier.
fn choose_place<'a>(tx: &'a Tx, portal: &'a PortalTier, choice: &'a RunChoice, seed: Seed) -> Place<'a> {
    let places = places_on_offer(tx.now, tx.content);
    let random = Rng::new(seed, RngStream::Town).pick(&places).expect("content has at least one biome");
    place_for(portal, choice.place.as_deref().unwrap_or(random.biome), tx.now, tx.content)
}

/// Moves a queued character and its worn gear into a run, and returns its setup.
fn take_seat(tx: &Tx, run: RunId, seat: Seat, character: CharacterId) -> Result<CharacterSetup> {
    let sql = "UPDATE seats SET run_id = ?, seat = ?
               WHERE character_id = ? AND NOT seen AND run_id IS NULL AND result IS NULL";
    if tx.execute(sql, params![run.0, seat.0, character.0])? != 1 {
        return Err(StoreError::Failed(format!("character {} is in no queue", character.0)));
    }
    trade::clear_buyback(tx, character)?;
    let setup = characters::load_setup(tx, character)?;
    for item in &setup.worn {
        transfer(tx, item.id, Holder::Worn(character), Holder::Run(run, Some(character)))?;
    }
    Ok(setup)
}

pub fn spend_potion(tx: &Tx, run: RunId, seat: Seat) -> Result<()> {
    let Some(character) = character_in_seat(tx, run, seat)? else { return Ok(()) };
    ledger::post(tx, character, Currency::Potion, -1, Reason::PotionDrunk)
}

pub fn spend_consumable(tx: &Tx, run: RunId, seat: Seat, id: &str) -> Result<()> {
    let Some(character) = character_in_seat(tx, run, seat)? else { return Ok(()) };
    pouch::spend(tx, character, id)
}

/// Destroys an item sold at a Dungeon Compactor (a shop inside a run), and counts the sale. Does nothing if the item
/// has already left the run, because this sale is a repeat or a refund has returned the item.
pub fn sell(tx: &Tx, run: RunId, item: &Item) -> Result<()> {
    items::insert_if_new(tx, item, Holder::Run(run, None))?;
    if items::in_run(tx, run)?.iter().any(|held| held.item.id == item.id) {
        transfer(tx, item.id, Holder::Run(run, None), Holder::Destroyed(DestroyReason::SoldInDungeon))?;
        tx.execute("UPDATE runs SET sales = sales + 1 WHERE id = ?", [run.0])?;
    }
    Ok(())
}

/// Returns the number of items that have been sold inside a run.
pub fn sale_count(tx: &Tx, run: RunId) -> Result<u32> {
    tx.value("SELECT sales FROM runs WHERE id = ?", [run.0])
}

/// Stores one hero's result with its items, currency and progress, and closes the run if no other player is still in
/// it. Does nothing if repeated, or after a refund. Returns the dead teammates whose gear was rescued.
pub fn commit_result(tx: &Tx, run: RunId, seat: Seat, result: &RunResult) -> Result<Vec<CharacterId>> {
    let Some(character) = character_in_seat(tx, run, seat)? else { return Ok(Vec::new()) };
    if let Some(day) = daily::day_of(tx, run)? {
        daily::commit_result(tx, character, day, result)?;
        return close_if_empty(tx, run).map(|()| Vec::new());
    }
    for item in &result.sold {
        sell(tx, run, item)?;
    }
    let items = commit_items(tx, run, character, result)?;
    let owners = return_rescued(tx, run, character, &result.rescued)?;
    let currency = commit_currency(tx, character, result)?;
    if result.outcome == RunOutcome::Extracted {
        for animal in &result.animals {
            prizes::grant_animal(tx, character, animal, results::CAGE_SOURCE)?;
        }
    }
    pouch::replace_after_run(tx, character, &result.pouch)?;
    let bounties = bounties::record_progress(tx, character, result)?;
    let (quests, notes) = commit_progress(tx, character, result)?;
    characters::ensure_starter_kit(tx, character)?;

    let stored = StoredResult {
        ending: StoredOutcome::from(&result.outcome),
        seconds: result.seconds,
        kills: result.kills,
        experience: result.experience,
        gained: currency.gained,
        lost: currency.lost,
        items_gained: items.gained,
        items_lost: items.lost,
        recoverable: result.left_behind.iter().filter(|_| result.is_rescuable).map(|item| item.id.0).collect(),
        rescued: result.rescued.len() as u16,
        animals: result.animals.iter().map(|animal| (animal.species.clone(), Text(animal.rarity))).collect(),
        tasks: quests.into_iter().chain(bounties).map(|it| (it.task, it.before, it.after, it.target)).collect(),
        notes,
        daily_score: None,
        teammates: result.teammates.iter().map(StoredTeammate::from).collect(),
        boons: result.boons.clone(),
    };
    results::record(tx, character, stored)?;
    close_if_empty(tx, run)?;
    Ok(owners)
}

/// Adds a run to a character's experience, codex, counters, quests and records. Returns the quests that it advanced,
/// and a note for each trophy that it earned.
fn commit_progress(tx: &Tx, character: CharacterId, result: &RunResult) -> Result<(Vec<TaskProgress>, Vec<String>)> {
    let (had, quests) = progress::update(tx, character, |progress| {
        Ok((earned_trophies(progress, tx.content), campaign_run::apply(result, progress, tx.content)))
    })?;
    codex::record(tx, character, &campaign_run::encounters(result))?;
    characters::gain_experience(tx, character, result.experience)?;
    records::record_vows(tx, character, result)?;
    let mut trophies = earned_trophies(&progress::load(tx, character)?, tx.content);
    trophies.retain(|trophy| had.iter().all(|earlier| earlier.id != trophy.id));
    Ok((quests, trophies.into_iter().map(|trophy| format!("Trophy: {}", trophy.name)).collect()))
}

/// What a hero gained and lost in a run, as its result lists them.
struct GainsAndLosses<T> {
    gained: Vec<T>,
    lost: Vec<T>,
}

/// Updates a hero's potion count, and either pays out the currency that it found or charges the death penalty.
fn commit_currency(
    tx: &Tx,
    character: CharacterId,
    result: &RunResult,
) -> Result<GainsAndLosses<(Text<Currency>, u32)>> {
    let belt = ledger::balance(tx, character, Currency::Potion)?;
    ledger::post(tx, character, Currency::Potion, i64::from(result.potions) - belt, Reason::BeltAfterRun)?;
    let amounts = |crux: u32| {
        vec![
            (Text(Currency::Crux), crux),
            (Text(Currency::Aether), result.aether),
            (Text(Currency::Core), result.cores.into()),
        ]
    };
    if result.outcome == RunOutcome::Extracted {
        let gained = amounts(result.crux);
        for &(Text(currency), amount) in &gained {
            ledger::post(tx, character, currency, amount.into(), Reason::Extraction)?;
        }
        return Ok(GainsAndLosses { gained, lost: Vec::new() });
    }
    let purse = i128::from(ledger::balance(tx, character, Currency::Crux)?);
    let full_penalty = u32::try_from(purse * i128::from(result.purse_lost_percent) / 100).unwrap_or(u32::MAX);
    let death_penalty = progress::benefits(tx, character)?.discounted(Benefit::DeathDiscount, full_penalty);
    ledger::post(tx, character, Currency::Crux, -i64::from(death_penalty), Reason::Death)?;
    Ok(GainsAndLosses { gained: Vec::new(), lost: amounts(result.crux.saturating_add(death_penalty)) })
}

/// Moves a hero's items to their final holders. Returns the ids of the items gained and lost, excluding starter gear.
fn commit_items(tx: &Tx, run: RunId, character: CharacterId, result: &RunResult) -> Result<GainsAndLosses<i64>> {
    let RunResult { brought, worn, carried, destroyed, left_behind, .. } = result;
    let in_run = Holder::Run(run, None);
    for item in [worn, carried, destroyed, left_behind].into_iter().flatten() {
        items::insert_if_new(tx, item, in_run)?;
    }
    for (items, holder) in [
        (worn, Holder::Worn(character)),
        (carried, Holder::Stash(character)),
        (destroyed, Holder::Destroyed(DestroyReason::Death)),
    ] {
        for item in items {
            transfer(tx, item.id, in_run, holder)?;
        }
    }
    // An item's lock does not carry over to a new owner.
    for item in worn.iter().chain(carried).filter(|item| !brought.contains(&item.id)) {
        items::set_locked(tx, item.id, false)?;
    }
    // The player is about to be told that the gear which they brought and did not take out is lost. Clear its
    // `brought_by`, so that a later refund does not return it. Gear that a teammate could still rescue keeps
    // `brought_by`.
    for ItemInRun { item, brought_by } in items::in_run(tx, run)? {
        let can_be_rescued = result.is_rescuable && left_behind.iter().any(|left| left.id == item.id);
        if brought_by == Some(character) && !can_be_rescued {
            items::clear_brought_by(tx, item.id)?;
        }
    }

    let brought = brought.iter().map(|&id| items::get(tx, id)).collect::<Result<Vec<Item>>>()?;
    let ids = |lists: &[&Vec<Item>]| -> BTreeSet<i64> {
        lists.iter().copied().flatten().filter(|item| !item.starter).map(|item| item.id.0).collect()
    };
    let before = ids(&[&brought]);
    let after = ids(&[worn, carried]);
    let lost = ids(&[&brought, destroyed, left_behind]);
    Ok(GainsAndLosses {
        gained: after.difference(&before).copied().collect(),
        lost: lost.difference(&after).copied().collect(),
    })
}

/// Moves rescued items to their owners' stashes, and leaves each owner a notice. Returns the owners.
fn return_rescued(tx: &Tx, run: RunId, rescuer: CharacterId, rescued: &[(Seat, ItemId)]) -> Result<Vec<CharacterId>> {
    let mut counts = BTreeMap::<CharacterId, usize>::new();
    for &(seat, item) in rescued {
        let sql = "SELECT character_id FROM seats WHERE run_id = ? AND seat = ?";
        let owner = CharacterId(tx.value(sql, params![run.0, seat.0])?);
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

/// Aborts a run: players still inside get back their fee and the gear that they brought, and the loot is destroyed. A
/// player who already has a result keeps it, and gets back only the gear that a teammate could still have rescued.
///
/// A Tower battle, which has no rows in `seats`, is aborted through `registry`.
pub fn refund(tx: &Tx, run: RunId) -> Result<()> {
    registry::on_run_refunded(tx, run)?;
    let inside = unfinished_seats(tx, run)?;
    if inside.is_empty() {
        return Ok(());
    }
    let held = items::in_run(tx, run)?;
    let mut notified = BTreeSet::new();
    for ItemInRun { item, brought_by } in &held {
        let Some(owner) = *brought_by else { continue };
        let is_inside = inside.iter().any(|seated| seated.character == owner);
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
    for SeatedCharacter { character, .. } in inside {
        characters::ensure_starter_kit(tx, character)?;
        let returned = held.iter().filter(|held| held.brought_by == Some(character) && !held.item.starter);
        let returned = returned.map(|held| held.item.id.0).collect();
        let fee = queue_fees::refund_fee(tx, character)?;
        results::record(tx, character, StoredResult::refund(fee, returned))?;
    }
    close(tx, run, RunState::Aborted, DestroyReason::RunAborted)
}

/// Refunds a run that was saved under other rules or content, and tells its players why.
pub fn refund_outdated(tx: &Tx, run: RunId) -> Result<()> {
    for SeatedCharacter { character, .. } in unfinished_seats(tx, run)? {
        notices::push(tx, character, "The game was updated, so your saved run was refunded.", NoticeKind::Info)?;
    }
    refund(tx, run)
}

/// Returns each open dungeon run and arena match, and whether its only human player is the local one, whose device
/// hosts this world.
pub fn list_open(tx: &Tx) -> Result<Vec<(RunId, bool)>> {
    let sql = "SELECT run_id, count(*) = 1 AND max(account_id IN (SELECT account_id FROM logins WHERE device_key = ?))
                              AS is_local
               FROM runs JOIN seats ON run_id = runs.id JOIN characters ON characters.id = character_id
               WHERE state = 'open' GROUP BY run_id ORDER BY run_id";
    tx.rows(sql, [SecretKey::LOCAL.public().0], |row| Ok((RunId(row.get("run_id")?), row.get("is_local")?)))
}

/// Returns the open portal runs that the local player will resume.
pub fn list_saved(tx: &Tx) -> Result<Vec<RunId>> {
    let mut saved = Vec::new();
    for (run, is_local) in list_open(tx)? {
        let location: String = tx.value("SELECT portal FROM runs WHERE id = ?", [run.0])?;
        if is_local && tx.content.portal(&location).is_some() {
            saved.push(run);
        }
    }
    Ok(saved)
}

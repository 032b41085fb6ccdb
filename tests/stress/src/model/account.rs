//! One character's expected holdings: the last state that passed an audit, plus every change reported since.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use protocol::{Currency, ItemCard, ItemId, RunId, RunOutcome, RunReport};

use super::holdings::{CONSUMABLE_KINDS, Change, Holdings, Resource, ShownState};

/// The maximum number of items found in a run that a teammate can recover from one corpse: a full bag plus a full set
/// of worn gear.
const MAX_RESCUED_FINDS: usize = 18;

/// A run whose portal fee has been paid and whose result has not yet arrived.
#[derive(Clone, Debug, Default)]
pub struct PendingRun {
    pub fee: Vec<(Resource, i64)>,
    pub brought: BTreeSet<ItemId>,
    /// The run's id, once the server has sent it.
    pub run: Option<RunId>,
    /// The items that the player tried to drop in the run. `sold` and `gear_changes` also count attempts, not
    /// successes.
    pub dropped: BTreeSet<ItemId>,
    pub sold: BTreeSet<ItemId>,
    pub gear_changes: usize,
    /// The number of each consumable that the player tried to use, once for each attempt.
    pub consumed: Vec<u16>,
}

impl PendingRun {
    /// Returns the change that undoes the fee.
    fn refund(&self) -> Vec<(Resource, i64)> {
        self.fee.iter().map(|(resource, count)| (resource.clone(), -count)).collect()
    }
}

/// How far the next audit may differ from the expected holdings, because of chance or other players.
#[derive(Debug, Default)]
struct Tolerance {
    /// For each resource, the allowed offsets from its expected count.
    counts: BTreeMap<Resource, RangeInclusive<i64>>,
    new_items: usize,
    prizes: usize,
    /// Items that may be either present or absent.
    optional_items: BTreeSet<ItemId>,
}

/// The model of one character's items and currency.
#[derive(Debug, Default)]
pub struct Account {
    /// The expected holdings. `None` until the first audit, whose state is accepted unchecked.
    pub expected: Option<Holdings>,
    tolerance: Tolerance,
    pub pending_run: Option<PendingRun>,
    /// The gear on this character's corpse, which a teammate may return at any time. Up to `rescuable_finds` items
    /// found in that run may come with it.
    pub rescuable: BTreeSet<ItemId>,
    rescuable_finds: usize,
    /// Where the character was last seen in the Tower.
    tower_position: Option<TowerPosition>,
}

#[derive(Debug)]
struct TowerPosition {
    /// The climb's join code.
    code: String,
    floor: u8,
}

fn item_ids(cards: &[ItemCard]) -> BTreeSet<ItemId> {
    cards.iter().map(|card| card.id).collect()
}

impl Account {
    pub fn apply(&mut self, change: &Change) {
        let expected = self.expected.get_or_insert_default();
        for (resource, count) in &change.counts {
            *expected.counts.entry(resource.clone()).or_default() += count;
        }
        expected.items.retain(|item| !change.removed.contains(item));
        expected.items.extend(change.bought_back);
        if let Some(choices) = &change.choices {
            expected.choices = choices.clone();
        }
        self.tolerance.new_items += change.new_items;
        self.tolerance.prizes += change.prizes;
    }

    /// Cancels the pending run and refunds its fee.
    pub fn leave_queue(&mut self) {
        let counts = self.pending_run.take().unwrap_or_default().refund();
        self.apply(&Change { counts, ..Change::default() });
    }

    /// Applies a run's result to the expected holdings, and fails if it is implausible. Returns the pending run that it
    /// ends, or `None` for an arena match.
    pub fn apply_report(&mut self, report: &RunReport) -> Result<Option<PendingRun>> {
        let gained: Vec<_> =
            report.gained.iter().map(|it| (Resource::from(it.currency), i64::from(it.amount))).collect();
        self.apply(&Change { counts: gained.clone(), ..Change::default() });
        let items_gained = item_ids(&report.items_gained);
        let items_lost = item_ids(&report.items_lost);
        let Some(pending_run) = self.pending_run.take() else {
            let is_arena_prize =
                gained.iter().all(|(resource, _)| *resource == Resource::Purse && report.podium.is_some());
            ensure!(
                is_arena_prize && items_gained.is_empty() && items_lost.is_empty(),
                "a result arrived with no pending run: {report:?}"
            );
            return Ok(None);
        };
        let expected = self.expected.get_or_insert_default();
        let tolerance = &mut self.tolerance;
        let purse = expected.counts[&Resource::Purse];
        let potions = expected.counts[&Resource::Potions];
        let mut max_potions = potions.max(1);
        match report.outcome {
            RunOutcome::Extracted => {
                *expected.counts.entry(Resource::Animals).or_default() += report.animals.len() as i64;
                max_potions = i64::from(u8::MAX);
            }
            RunOutcome::Died { .. } => {
                let reported_loss =
                    report.lost.iter().find(|it| it.currency == Currency::Crux).map_or(0, |it| it.amount.into());
                tolerance.counts.insert(Resource::Purse, -(purse * 30 / 100).min(reported_loss)..=-purse * 20 / 100);
                ensure!(gained.is_empty() && items_gained.is_empty(), "a death gained something: {report:?}");
                self.rescuable.extend(items_lost.iter().filter(|_| report.recoverable_count > 0));
                // Allow for finds that a teammate rescued before the player read the result, which lists them neither
                // as lost nor as gained.
                self.rescuable_finds = MAX_RESCUED_FINDS;
                max_potions = 1;
            }
            RunOutcome::Withdrew => {
                ensure!(gained.is_empty() && items_gained.is_empty(), "a withdrawal took loot: {report:?}")
            }
            RunOutcome::Refunded => {
                let fee = pending_run.refund();
                ensure!(gained == fee, "the fee was {fee:?}, and the refund {gained:?}");
                ensure!(items_gained.is_subset(&pending_run.brought), "a refund took loot: {items_gained:?}");
                ensure!(items_lost.is_empty() && report.lost.is_empty(), "a refund lost something: {report:?}");
                tolerance.optional_items.extend(pending_run.dropped.difference(&items_gained));
            }
        }
        // The result does not list a sold item as lost, so any item that the player tried to sell may be missing.
        tolerance.optional_items.extend(pending_run.sold.difference(&items_gained));
        tolerance.counts.insert(Resource::Potions, 1 - potions..=max_potions - potions);
        for number in 0..CONSUMABLE_KINDS {
            let brought = expected.counts[&Resource::Consumable(number)];
            let used = pending_run.consumed.iter().filter(|&&it| it == number).count() as i64;
            let offsets = match report.outcome {
                RunOutcome::Extracted => -used..=i64::from(u8::MAX),
                RunOutcome::Died { .. } => -brought..=-brought,
                RunOutcome::Withdrew | RunOutcome::Refunded => -used..=0,
            };
            tolerance.counts.insert(Resource::Consumable(number), offsets);
        }
        expected.items.retain(|item| !items_lost.contains(item));
        expected.items.extend(items_gained);
        Ok(Some(pending_run))
    }

    /// Checks `state` against the expected holdings, and makes it the new baseline. Returns the items received since
    /// the last audit.
    ///
    /// `is_pending_gift` says whether another player may have sent an item, and `is_known` whether any player has ever
    /// been shown it.
    pub fn reconcile(
        &mut self,
        state: &ShownState,
        is_pending_gift: impl Fn(ItemId) -> bool,
        is_known: impl Fn(ItemId) -> bool,
    ) -> Result<Vec<ItemId>> {
        self.apply_tower_progress(state)?;
        let shown = state.holdings();
        let mut tolerance = std::mem::take(&mut self.tolerance);
        ensure!(shown.items.len() == state.items().count(), "an item is listed twice");
        let Some(expected) = self.expected.replace(shown.clone()) else { return Ok(Vec::new()) };

        ensure!(shown.choices == expected.choices, "{:?} has become {:?}", expected.choices, shown.choices);
        let in_pouch: u8 = state.profile.pouch.iter().map(|card| card.count).sum();
        ensure!(in_pouch <= state.profile.pouch_size, "the pouch holds {in_pouch}");

        let animals =
            (shown.counts[&Resource::Animals] - expected.counts[&Resource::Animals]).clamp(0, tolerance.prizes as i64);
        tolerance.counts.insert(Resource::Animals, animals..=animals);
        for (resource, &count) in &shown.counts {
            let offsets = tolerance.counts.get(resource).cloned().unwrap_or(0..=0);
            let min = expected.counts[resource] + offsets.start();
            let max = expected.counts[resource] + offsets.end();
            ensure!((min..=max).contains(&count), "{resource:?} is {count}, and should be from {min} to {max}");
        }
        if let Some(item) =
            expected.items.difference(&shown.items).find(|item| !tolerance.optional_items.contains(item))
        {
            bail!("{item:?} is lost");
        }
        let received: Vec<ItemId> = shown.items.difference(&expected.items).copied().collect();
        let is_unexplained = |item: &&ItemId| !self.rescuable.contains(item) && !is_pending_gift(**item);
        let (duplicates, new_items): (Vec<ItemId>, Vec<ItemId>) =
            received.iter().filter(is_unexplained).partition(|&&it| is_known(it));
        self.rescuable.retain(|item| !received.contains(item));
        ensure!(duplicates.is_empty(), "{duplicates:?} came without a gift or a rescue");
        let due = tolerance.new_items + tolerance.prizes - animals as usize;
        let max = due + std::mem::take(&mut self.rescuable_finds);
        ensure!((due..=max).contains(&new_items.len()), "{due} new items were due, and these came: {new_items:?}");
        Ok(received)
    }

    /// Applies the last battle's rewards if the climb has gone up a floor. After any battle, won or lost, it also
    /// allows the counts of supplies to have fallen.
    fn apply_tower_progress(&mut self, state: &ShownState) -> Result<()> {
        let landing = state.tower.landing.as_ref();
        let position =
            landing.map(|landing| TowerPosition { code: landing.climb.code.clone(), floor: landing.climb.floor });
        let previous = std::mem::replace(&mut self.tower_position, position);
        let (Some(TowerPosition { code, floor }), Some(landing)) = (previous, landing) else { return Ok(()) };
        let Some(fight) = landing.last_battle.as_ref().filter(|_| landing.climb.code == code) else {
            ensure!(
                landing.climb.code != code || landing.climb.floor == floor,
                "the Tower run changed floor without a battle"
            );
            return Ok(());
        };
        let supplies = state.tower.supplies.iter().map(|it| (Resource::Supply(it.card.id.clone()), i64::MIN / 2..=0));
        self.tolerance.counts.extend(supplies);
        ensure!(
            landing.climb.floor >= floor || !fight.is_won,
            "the Tower run went down from floor {floor} after a win"
        );
        if landing.climb.floor > floor {
            let crates = fight.crates.iter().map(|art| (Resource::Crate(art.clone()), 1));
            let counts = crates.chain([(Resource::Tokens, fight.tokens.into())]).collect();
            self.apply(&Change { counts, prizes: fight.prize.iter().count(), ..Change::default() });
        }
        Ok(())
    }
}

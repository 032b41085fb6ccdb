//! One character's expected holdings: the last state that passed an audit, plus every change reported since.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use protocol::{Currency, Fate, ItemCard, ItemId, Report, RunId};

use super::holdings::{Change, Good, Holdings, Statement};

/// The maximum number of found items in one rescue: a full bag plus a full set of worn gear.
const MOST_FOUND: usize = 16;

/// A run whose portal fee has been paid and whose result has not yet arrived.
#[derive(Clone, Debug, Default)]
pub struct Venture {
    pub fee: Vec<(Good, i64)>,
    pub brought: BTreeSet<ItemId>,
    /// The run's id, once the server has sent it.
    pub run: Option<RunId>,
    /// The items that the player tried to drop in the run. `sold` and `gear_changes` also count attempts, not
    /// successes.
    pub dropped: BTreeSet<ItemId>,
    pub sold: BTreeSet<ItemId>,
    pub changes_of_gear: usize,
}

/// How far the next audit may differ from the expected holdings, because of chance or other players.
#[derive(Debug, Default)]
struct Leeway {
    /// For each resource, the minimum and maximum offset from its expected count.
    counts: BTreeMap<Good, (i64, i64)>,
    new_items: usize,
    prizes: usize,
    /// Items that may be either present or absent.
    unsure: BTreeSet<ItemId>,
}

/// The model of one character's items and currency.
#[derive(Debug, Default)]
pub struct Account {
    /// The expected holdings. `None` until the first audit, whose state is accepted unchecked.
    pub expected: Option<Holdings>,
    leeway: Leeway,
    pub venture: Option<Venture>,
    /// Gear on a corpse, which a teammate may rescue at any time. Up to `rescuable_finds` found items may come with it.
    pub rescuable: BTreeSet<ItemId>,
    rescuable_finds: usize,
    /// The code and floor of the Tower run that the character was last seen in.
    climb: Option<(String, u8)>,
}

fn ids(cards: &[ItemCard]) -> BTreeSet<ItemId> {
    cards.iter().map(|card| card.id).collect()
}

impl Account {
    pub fn apply(&mut self, change: &Change) {
        let expected = self.expected.get_or_insert_default();
        change.counts.iter().for_each(|(good, count)| *expected.counts.entry(good.clone()).or_default() += count);
        expected.items.retain(|item| !change.destroyed.contains(item));
        expected.items.extend(change.returned);
        self.leeway.new_items += change.new_items;
        self.leeway.prizes += change.prizes;
    }

    /// Cancels the pending run and refunds its fee.
    pub fn leave_queue(&mut self) {
        let fee = self.venture.take().into_iter().flat_map(|venture| venture.fee);
        self.apply(&Change { counts: fee.map(|(good, count)| (good, -count)).collect(), ..Change::default() });
    }

    /// Applies a result and returns the pending run that it ends, or `None` for an arena match.
    pub fn conclude(&mut self, report: &Report) -> Result<Option<Venture>> {
        let gained: Vec<_> = report.gained.iter().map(|it| (Good::from(it.currency), i64::from(it.amount))).collect();
        self.apply(&Change { counts: gained.clone(), ..Change::default() });
        let (items_gained, items_lost) = (ids(&report.items_gained), ids(&report.items_lost));
        let Some(venture) = self.venture.take() else {
            let is_modest = gained.iter().all(|(good, _)| *good == Good::Purse && report.podium.is_some());
            ensure!(is_modest && items_gained.is_empty() && items_lost.is_empty(), "a result of no run: {report:?}");
            return Ok(None);
        };
        let (expected, leeway) = (self.expected.get_or_insert_default(), &mut self.leeway);
        let (purse, potions) = (expected.counts[&Good::Purse], expected.counts[&Good::Potions]);
        let mut potions_after = (1, potions.max(1));
        match report.fate {
            Fate::Extracted => {
                *expected.counts.entry(Good::Animals).or_default() += report.animals.len() as i64;
                potions_after.1 = i64::from(u8::MAX);
            }
            Fate::Died { .. } => {
                let told = report.lost.iter().find(|it| it.currency == Currency::Crux).map_or(0, |it| it.amount.into());
                leeway.counts.insert(Good::Purse, (-(purse * 30 / 100).min(told), -purse * 20 / 100));
                ensure!(gained.is_empty() && items_gained.is_empty(), "a death gained something: {report:?}");
                self.rescuable.extend(items_lost.iter().filter(|_| report.recoverable > 0));
                // Items rescued before the player read the result are listed neither as lost nor as gained.
                self.rescuable_finds = MOST_FOUND;
                potions_after.1 = 1;
            }
            Fate::Withdrew => {
                ensure!(gained.is_empty() && items_gained.is_empty(), "a withdrawal took loot: {report:?}")
            }
            Fate::Refunded => {
                let fee: Vec<_> = venture.fee.iter().map(|(good, count)| (good.clone(), -count)).collect();
                ensure!(gained == fee, "the fee was {fee:?}, and the refund {gained:?}");
                ensure!(items_gained.is_subset(&venture.brought), "a refund took loot: {items_gained:?}");
                ensure!(items_lost.is_empty() && report.lost.is_empty(), "a refund lost something: {report:?}");
                leeway.unsure.extend(venture.dropped.difference(&items_gained));
            }
        }
        // A sold item does not count as lost, so the result does not list it.
        leeway.unsure.extend(venture.sold.difference(&items_gained));
        leeway.counts.insert(Good::Potions, (potions_after.0 - potions, potions_after.1 - potions));
        expected.items.retain(|item| !items_lost.contains(item));
        expected.items.extend(items_gained);
        Ok(Some(venture))
    }

    /// Checks `state` against the expected holdings, and makes it the new baseline. Returns the items received since
    /// the last audit.
    ///
    /// `is_pending_gift` says whether another player may have sent an item, and `is_known` whether any player has ever
    /// been shown it.
    pub fn reconcile(
        &mut self,
        statement: &Statement,
        is_on_its_way: impl Fn(ItemId) -> bool,
        is_known: impl Fn(ItemId) -> bool,
    ) -> Result<Vec<ItemId>> {
        self.follow_the_climb(statement)?;
        let (shown, mut leeway) = (statement.holdings(), std::mem::take(&mut self.leeway));
        ensure!(shown.items.len() == statement.items().count(), "an item is listed twice");
        let Some(expected) = self.expected.replace(shown.clone()) else { return Ok(Vec::new()) };

        let animals = (shown.counts[&Good::Animals] - expected.counts[&Good::Animals]).clamp(0, leeway.prizes as i64);
        leeway.counts.insert(Good::Animals, (animals, animals));
        for (good, &count) in &shown.counts {
            let (booked, (below, above)) =
                (expected.counts[good], leeway.counts.get(good).copied().unwrap_or_default());
            let (least, most) = (booked + below, booked + above);
            ensure!((least..=most).contains(&count), "{good:?} is {count}, and should be from {least} to {most}");
        }
        if let Some(item) = expected.items.difference(&shown.items).find(|item| !leeway.unsure.contains(item)) {
            bail!("{item:?} is lost");
        }
        let arrivals: Vec<ItemId> = shown.items.difference(&expected.items).copied().collect();
        let is_a_surprise = |item: &&ItemId| !self.rescuable.remove(item) && !is_on_its_way(**item);
        let (strays, fresh): (Vec<ItemId>, Vec<ItemId>) =
            arrivals.iter().filter(is_a_surprise).partition(|&&it| is_known(it));
        ensure!(strays.is_empty(), "{strays:?} came from nowhere");
        let due = leeway.new_items + leeway.prizes - animals as usize;
        let most = due + std::mem::take(&mut self.rescuable_finds);
        ensure!((due..=most).contains(&fresh.len()), "{due} new items were due, and these came: {fresh:?}");
        Ok(arrivals)
    }

    /// Applies the last battle's rewards if the Tower run has gone up a floor. Any battle may have consumed supplies.
    fn follow_the_climb(&mut self, statement: &Statement) -> Result<()> {
        let landing = statement.tower.landing.as_ref();
        let now = landing.map(|landing| (landing.climb.code.clone(), landing.climb.floor));
        let (Some((code, floor)), Some(landing)) = (std::mem::replace(&mut self.climb, now), landing) else {
            return Ok(());
        };
        let Some(fight) = landing.aftermath.as_ref().filter(|_| landing.climb.code == code) else {
            ensure!(landing.climb.code != code || landing.climb.floor == floor, "the climb has moved with no fight");
            return Ok(());
        };
        let supplies =
            statement.tower.supplies.iter().map(|(card, _)| (Good::Supply(card.id.clone()), (i64::MIN / 2, 0)));
        self.leeway.counts.extend(supplies);
        ensure!(landing.climb.floor >= floor || !fight.is_won, "the climb fell from floor {floor} after a win");
        if landing.climb.floor > floor {
            let crates = fight.crates.iter().map(|art| (Good::Crate(art.clone()), 1));
            let counts = crates.chain([(Good::Tokens, fight.tokens.into())]).collect();
            self.apply(&Change { counts, prizes: fight.prize.iter().count(), ..Change::default() });
        }
        Ok(())
    }
}

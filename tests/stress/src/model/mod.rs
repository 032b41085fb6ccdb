//! The reference model of who holds what, built only from what the clients received. It shares no code with the
//! server's store.

mod account;
mod holdings;
mod prices;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use protocol::{ItemId, Request, RunId, RunOutcome, RunReport};

use self::account::Account;
pub use self::account::PendingRun;
use self::holdings::Change;
pub use self::holdings::{Holdings, Resource, ShownState};

/// The effect that a pending request will have if it is granted.
#[derive(Clone, Debug)]
pub struct ExpectedEffect {
    change: Option<Change>,
    worn: BTreeSet<ItemId>,
    gift: Option<Delivery>,
}

/// An item on its way to a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Delivery {
    item: ItemId,
    player: usize,
}

/// One player's result of a dungeon run.
struct FinishedRun {
    player: usize,
    pending_run: PendingRun,
    report: RunReport,
}

/// The expected holdings of every player. A player is identified by its client's index in the harness.
#[derive(Default)]
pub struct Model {
    accounts: BTreeMap<usize, Account>,
    /// Every item that a player has been shown as theirs or in a result. `destroyed` is the subset that no longer
    /// exists.
    seen_items: BTreeSet<ItemId>,
    destroyed: BTreeSet<ItemId>,
    /// Gifts that the recipient has not yet seen.
    gifts: BTreeSet<Delivery>,
    /// Every item that appeared in a player's audit without a result or request that named it, such as a gift or
    /// rescued gear.
    received: BTreeSet<Delivery>,
    results: Vec<FinishedRun>,
}

impl Model {
    pub fn holdings(&self, player: usize) -> Option<&Holdings> {
        self.accounts.get(&player)?.expected.as_ref()
    }

    pub fn pending_run(&mut self, player: usize) -> Option<&mut PendingRun> {
        self.account(player).pending_run.as_mut()
    }

    /// Records that a request is being sent, and returns its expected effect. If the request moves items or currency,
    /// its effect is computed from `state`, which must have just passed its audit. `recipient` is used only for a gift.
    pub fn on_request(&mut self, request: &Request, state: &ShownState, recipient: usize) -> ExpectedEffect {
        let gift =
            if let &Request::Give { item, .. } = request { Some(Delivery { item, player: recipient }) } else { None };
        self.gifts.extend(gift);
        let worn = state.profile.worn.iter().filter(|item| !item.is_starter).map(|item| item.id).collect();
        ExpectedEffect { change: prices::expected_change(request, state), worn, gift }
    }

    pub fn on_refused(&mut self, effect: &ExpectedEffect) -> Result<()> {
        if let Some(gift) = effect.gift {
            let was_undelivered = self.gifts.remove(&gift);
            ensure!(was_undelivered, "a gift was refused but still arrived");
        }
        Ok(())
    }

    pub fn on_granted(&mut self, player: usize, request: &Request, effect: ExpectedEffect) -> Result<()> {
        let mut change = effect
            .change
            .with_context(|| format!("{request:?} was granted, but the player was shown no such offer"))?;
        self.destroyed.extend(&change.removed);
        if let Some(item) = change.bought_back {
            ensure!(self.destroyed.remove(&item), "{item:?} was bought back, and had not been sold");
        }
        if let Some(gift) = effect.gift {
            change.removed.push(gift.item);
        }
        self.account(player).apply(&change);
        if let Request::JoinQueue(_) = request {
            self.account(player).pending_run =
                Some(PendingRun { fee: change.counts, brought: effect.worn, ..PendingRun::default() });
        }
        Ok(())
    }

    pub fn on_queue_left(&mut self, player: usize) {
        self.account(player).leave_queue();
    }

    /// Applies the result of a run or an arena match to the player's account. Call it exactly once for each result.
    pub fn on_report(&mut self, player: usize, report: &RunReport) -> Result<()> {
        self.seen_items.extend(report.items_gained.iter().chain(&report.items_lost).map(|item| item.id));
        let pending_run = self.account(player).apply_report(report)?;
        self.results.extend(pending_run.map(|pending_run| FinishedRun { player, pending_run, report: report.clone() }));
        Ok(())
    }

    /// Checks `state` against the model, then makes it the player's new baseline and marks the gifts in it as
    /// delivered. The player must have no pending request, queue entry or unread result.
    pub fn audit(&mut self, player: usize, state: &ShownState) -> Result<()> {
        let Self { accounts, seen_items: known, destroyed, gifts, received, .. } = self;
        let account = accounts.entry(player).or_default();
        let is_pending_gift = |item| gifts.contains(&Delivery { item, player });
        let new_items = account.reconcile(state, is_pending_gift, |item| known.contains(&item))?;
        received.extend(new_items.into_iter().map(|item| Delivery { item, player }));
        for item in state.items().map(|card| card.id) {
            ensure!(!destroyed.contains(&item), "{item:?} was destroyed, and is back");
            known.insert(item);
            gifts.remove(&Delivery { item, player });
        }
        Ok(())
    }

    /// Checks the invariants that span players. Every player must have received all results and been audited.
    pub fn final_audit(&self) -> Result<()> {
        let mut holders = BTreeMap::new();
        for (player, account) in &self.accounts {
            for item in account.expected.iter().flat_map(|holdings| &holdings.items) {
                let other = holders.insert(item, player);
                ensure!(other.is_none(), "{item:?} is held by players {player} and {other:?}");
            }
        }
        ensure!(self.gifts.is_empty(), "these gifts never arrived: {:?}", self.gifts);
        let refunds = self.results.iter().filter(|result| result.report.outcome == RunOutcome::Refunded);
        let aborted: BTreeSet<RunId> = refunds.filter_map(|result| result.pending_run.run).collect();
        for FinishedRun { player, pending_run, report } in &self.results {
            if pending_run.run.is_some_and(|run| aborted.contains(&run)) {
                self.check_refund(*player, pending_run, report)
                    .with_context(|| format!("player {player} in {:?}", pending_run.run))?;
            }
        }
        Ok(())
    }

    /// Checks one player's result of an aborted run. A player who was still in the run gets back each item that they
    /// brought, unless they sold it, or dropped it and another player took it. Rescuable gear on a corpse returns to
    /// its owner.
    fn check_refund(&self, player: usize, pending_run: &PendingRun, report: &RunReport) -> Result<()> {
        let contains = |cards: &[protocol::ItemCard], item: &ItemId| cards.iter().any(|card| card.id == *item);
        let was_taken = |item: &ItemId| {
            let mut others = self.results.iter().filter(|other| other.player != player);
            others.any(|other| {
                other.pending_run.sold.contains(item)
                    || contains(&other.report.items_gained, item)
                    || contains(&other.report.items_lost, item)
            })
        };
        let is_explained =
            |item: &ItemId| pending_run.sold.contains(item) || pending_run.dropped.contains(item) && was_taken(item);
        let (missing, allowed_missing): (Vec<&ItemId>, _) = match report.outcome {
            RunOutcome::Refunded => {
                (pending_run.brought.iter().filter(|it| !contains(&report.items_gained, it)).collect(), 0)
            }
            RunOutcome::Died { .. } if report.recoverable_count > 0 => {
                let is_missing = |it: &&ItemId| {
                    contains(&report.items_lost, it) && !self.received.contains(&Delivery { item: **it, player })
                };
                let missing =
                    pending_run.brought.iter().filter(is_missing).filter(|it| !pending_run.dropped.contains(it));
                // A death destroys half of the worn gear, so up to half of it may be missing.
                (missing.collect(), (pending_run.brought.len() + pending_run.gear_changes) / 2)
            }
            _ => return Ok(()),
        };
        let unexplained: Vec<_> = missing.into_iter().filter(|item| !is_explained(item)).collect();
        ensure!(unexplained.len() <= allowed_missing, "the run was aborted, and {unexplained:?} were not returned");
        Ok(())
    }

    fn account(&mut self, player: usize) -> &mut Account {
        self.accounts.entry(player).or_default()
    }
}

//! The reference model of who holds what, built only from what the clients received. It shares no code with the
//! server's store.

mod account;
mod holdings;
mod prices;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use protocol::{Fate, ItemId, Report, Request, RunId};

use self::account::Account;
pub use self::account::Venture;
use self::holdings::Change;
pub use self::holdings::{Good, Holdings, Statement};

/// The effect that a pending request will have if it is granted.
#[derive(Clone, Debug)]
pub struct Promise {
    change: Option<Change>,
    worn: BTreeSet<ItemId>,
    gift: Option<(ItemId, usize)>,
}

/// The expected holdings of every player. A player is identified by its client's index in the harness.
#[derive(Default)]
pub struct Model {
    accounts: BTreeMap<usize, Account>,
    /// Every item that a player has been shown as theirs or in a result. `destroyed` is the subset that no longer
    /// exists.
    known: BTreeSet<ItemId>,
    destroyed: BTreeSet<ItemId>,
    /// Gifts that the recipient has not yet seen, as (item, recipient). The value is whether the server has confirmed
    /// the gift to the giver.
    gifts: BTreeMap<(ItemId, usize), bool>,
    /// Every (item, player) that first appeared in an audit, without a result or request that named it.
    arrivals: BTreeSet<(ItemId, usize)>,
    results: Vec<(usize, Venture, Report)>,
}

impl Model {
    pub fn holdings(&self, player: usize) -> Option<&Holdings> {
        self.accounts.get(&player)?.expected.as_ref()
    }

    pub fn venture(&mut self, player: usize) -> Option<&mut Venture> {
        self.account(player).venture.as_mut()
    }

    /// Records that a request is being sent, and returns its expected effect. `state` must have just passed its audit.
    /// `recipient` is used only for a gift.
    pub fn ask(&mut self, request: &Request, statement: &Statement, friend: usize) -> Promise {
        let gift = if let &Request::Give { item, .. } = request { Some((item, friend)) } else { None };
        self.gifts.extend(gift.map(|gift| (gift, false)));
        let worn = statement.profile.worn.iter().filter(|item| !item.starter).map(|item| item.id).collect();
        Promise { change: prices::change(request, statement), worn, gift }
    }

    pub fn refused(&mut self, promise: &Promise) -> Result<()> {
        let is_undelivered = promise.gift.is_none_or(|gift| self.gifts.remove(&gift).is_some());
        ensure!(is_undelivered, "a gift was refused, and arrived");
        Ok(())
    }

    pub fn granted(&mut self, player: usize, request: &Request, promise: Promise) -> Result<()> {
        let mut change = promise.change.with_context(|| format!("{request:?} was granted, and no card offers it"))?;
        self.destroyed.extend(&change.destroyed);
        if let Some(item) = change.returned {
            ensure!(self.destroyed.remove(&item), "{item:?} was bought back, and had not been sold");
        }
        if let Some(gift) = promise.gift {
            self.gifts.entry(gift).and_modify(|has_gone| *has_gone = true);
            change.destroyed.push(gift.0);
        }
        self.account(player).apply(&change);
        if let Request::Enter(_) = request {
            self.account(player).venture =
                Some(Venture { fee: change.counts, brought: promise.worn, ..Venture::default() });
        }
        Ok(())
    }

    pub fn left_the_queue(&mut self, player: usize) {
        self.account(player).leave_queue();
    }

    /// Applies a result. Must be called exactly once for each.
    pub fn concluded(&mut self, player: usize, report: &Report) -> Result<()> {
        self.known.extend(report.items_gained.iter().chain(&report.items_lost).map(|item| item.id));
        let venture = self.account(player).conclude(report)?;
        self.results.extend(venture.map(|venture| (player, venture, report.clone())));
        Ok(())
    }

    /// Checks `state` against the model. The player must have no pending request, queue entry or unread result.
    pub fn audit(&mut self, player: usize, statement: &Statement) -> Result<()> {
        let Self { accounts, known, destroyed, gifts, arrivals, .. } = self;
        let account = accounts.entry(player).or_default();
        let come = account.reconcile(statement, |it| gifts.contains_key(&(it, player)), |it| known.contains(&it))?;
        arrivals.extend(come.into_iter().map(|item| (item, player)));
        for item in statement.items().map(|card| card.id) {
            ensure!(!destroyed.contains(&item), "{item:?} was destroyed, and is back");
            known.insert(item);
            gifts.remove(&(item, player));
        }
        Ok(())
    }

    /// Checks the invariants that span players. Every player must have received all results and been audited.
    pub fn close(&self) -> Result<()> {
        let mut holders = BTreeMap::new();
        for (player, account) in &self.accounts {
            for item in account.expected.iter().flat_map(|holdings| &holdings.items) {
                let other = holders.insert(item, player);
                ensure!(other.is_none(), "{item:?} is held by players {player} and {other:?}");
            }
        }
        ensure!(self.gifts.is_empty(), "these gifts never arrived: {:?}", self.gifts);
        let refunds = self.results.iter().filter(|(_, _, report)| report.fate == Fate::Refunded);
        let called_off: BTreeSet<RunId> = refunds.flat_map(|(_, venture, _)| venture.run).collect();
        let mut results = self.results.iter().filter(|(_, it, _)| it.run.is_some_and(|run| called_off.contains(&run)));
        results.try_for_each(|(player, venture, report)| {
            self.judge_refund(*player, venture, report).with_context(|| format!("player {player} in {:?}", venture.run))
        })
    }

    /// Checks one player's result of an aborted run. A player still inside gets back what they brought, unless it was
    /// sold or appears in another player's result. Rescuable gear on a corpse returns to its owner.
    fn judge_refund(&self, player: usize, venture: &Venture, report: &Report) -> Result<()> {
        let lists = |cards: &[protocol::ItemCard], item: &ItemId| cards.iter().any(|card| card.id == *item);
        let was_taken = |item: &ItemId| {
            let mut others = self.results.iter().filter(|(other, ..)| *other != player);
            others.any(|(_, their_venture, theirs)| {
                their_venture.sold.contains(item)
                    || lists(&theirs.items_gained, item)
                    || lists(&theirs.items_lost, item)
            })
        };
        let has_excuse =
            |item: &ItemId| venture.sold.contains(item) || venture.dropped.contains(item) && was_taken(item);
        let (missing, excused): (Vec<&ItemId>, _) = match report.fate {
            Fate::Refunded => (venture.brought.iter().filter(|it| !lists(&report.items_gained, it)).collect(), 0),
            Fate::Died { .. } if report.recoverable > 0 => {
                let is_missing =
                    |it: &&ItemId| lists(&report.items_lost, it) && !self.arrivals.contains(&(**it, player));
                let missing = venture.brought.iter().filter(is_missing).filter(|it| !venture.dropped.contains(it));
                // A death destroys half of what was worn.
                (missing.collect(), (venture.brought.len() + venture.changes_of_gear) / 2)
            }
            _ => return Ok(()),
        };
        let unexcused: Vec<_> = missing.into_iter().filter(|item| !has_excuse(item)).collect();
        ensure!(unexcused.len() <= excused, "the run was called off, and {unexcused:?} did not come back");
        Ok(())
    }

    fn account(&mut self, player: usize) -> &mut Account {
        self.accounts.entry(player).or_default()
    }
}

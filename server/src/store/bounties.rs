//! The Bounty Board. It uses the game clock, so changing the system date cannot repeat a day or stop a bounty expiring.

use game::bounty::{Period, progress, reward_in_words, task_in_words};
use game::chance::{Dice, Seed, Stream};
use game::content::{Bounty, Reward, Task};
use game::item::Item;
use game::mode::Settlement;
use protocol::{BountyCard, BountyId, CharacterId, Currency, Rarity};
use rusqlite::{Row, params};

use super::columns::{Spelt, Word};
use super::items::{self, Holder};
use super::tx::{Result, Tx, refuse};
use super::{ledger, notices};

struct Posted {
    id: BountyId,
    period: Period,
    bounty: Bounty,
    progress: u32,
    claimed: bool,
    expires_at: i64,
}

impl Posted {
    fn is_owed(&self) -> bool {
        self.progress >= self.bounty.target.into() && !self.claimed
    }
}

/// Replaces expired bounties. A completed bounty that was never claimed is paid, not lost.
pub fn refresh(tx: &Tx, me: CharacterId) -> Result<()> {
    let (live, expired): (Vec<_>, Vec<_>) = posted(tx, me)?.into_iter().partition(|it| tx.now < it.expires_at);
    for old in expired {
        if old.is_owed() {
            notices::leave(tx, me, &format!("An old bounty has paid {}.", pay(tx, me, &old)?), "bounty")?;
        }
        tx.run("DELETE FROM bounties WHERE id = ?", [old.id.0])?;
    }
    for period in Period::ALL.into_iter().filter(|&period| live.iter().all(|it| it.period != period)) {
        let end = period.end(tx.now);
        for Bounty { task, target, reward } in period.deal(tx.content, &mut dice(me, end)) {
            let (kind, amount) = match reward {
                Reward::Crux(amount) => (Currency::Crux.word(), amount),
                Reward::Aether(amount) => (Currency::Aether.word(), amount),
                Reward::Core(amount) => (Currency::Core.word(), amount),
                Reward::Item(rarity) => (rarity.word(), 1),
            };
            tx.run(
                "INSERT INTO bounties (character_id, period, kind, target, reward_kind, reward_amount, expires_at)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![me.0, Word(period), Word(task), target, kind, amount, end],
            )?;
        }
    }
    Ok(())
}

/// Counts a run towards the bounties that were on the board when it began, even if they have since expired.
pub(super) fn advance(tx: &Tx, me: CharacterId, run: &Settlement) -> Result<()> {
    for Posted { id, bounty, progress: before, .. } in posted(tx, me)? {
        let after = before.saturating_add(progress(bounty.task, run)).min(bounty.target.into());
        tx.run("UPDATE bounties SET progress = ? WHERE id = ?", params![after, id.0])?;
        if after > before && after == u32::from(bounty.target) {
            notices::leave(tx, me, &format!("Bounty done: {}. See the Reeve.", task_in_words(&bounty)), "notice")?;
        }
    }
    Ok(())
}

pub fn claim(tx: &Tx, me: CharacterId, id: BountyId) -> Result<()> {
    match posted(tx, me)?.into_iter().find(|it| it.id == id) {
        None => refuse("That bounty is no longer on the board."),
        Some(posted) if posted.claimed => refuse("That bounty has been paid."),
        Some(posted) if !posted.is_owed() => refuse("That bounty is not done yet."),
        Some(posted) => notices::leave(tx, me, &format!("The Reeve pays {}.", pay(tx, me, &posted)?), "bounty"),
    }
}

pub(super) fn cards(tx: &Tx, me: CharacterId) -> Result<Vec<BountyCard>> {
    let card = |Posted { id, period, bounty, progress, claimed, expires_at }| {
        let (icon, reward) = reward_in_words(bounty.reward);
        BountyCard {
            id,
            task: task_in_words(&bounty),
            period: period.name().into(),
            progress: (progress, bounty.target.into()),
            reward_icon: icon.into(),
            reward,
            seconds_left: u32::try_from(expires_at - tx.now).unwrap_or(0),
            claimed,
        }
    };
    Ok(posted(tx, me)?.into_iter().map(card).collect())
}

/// Pays a bounty's reward and marks it claimed. Returns a description of the reward.
fn pay(tx: &Tx, me: CharacterId, posted: &Posted) -> Result<String> {
    tx.run("UPDATE bounties SET claimed = 1 WHERE id = ?", [posted.id.0])?;
    let (currency, amount) = match posted.bounty.reward {
        Reward::Crux(amount) => (Currency::Crux, amount),
        Reward::Aether(amount) => (Currency::Aether, amount),
        Reward::Core(amount) => (Currency::Core, amount),
        Reward::Item(rarity) => {
            let id = items::reserve_ids(tx, 1)?;
            let item = Item::of_rarity(id, rarity, tx.content, &mut dice(me, id.0));
            return items::register(tx, &item, Holder::Stash(me)).map(|()| item.name(tx.content));
        }
    };
    ledger::post(tx, me, currency, amount.into(), "bounty").map(|()| reward_in_words(posted.bounty.reward).1)
}

/// Returns a generator seeded only by the character and `salt` (a board's expiry time, or a reward's item id), so that
/// a player cannot reroll a board.
fn dice(me: CharacterId, occasion: i64) -> Dice {
    let mut seed = Seed::from(me.0.cast_unsigned());
    seed.0[8..16].copy_from_slice(&occasion.to_le_bytes());
    Dice::new(seed, Stream::Town)
}

fn posted(tx: &Tx, me: CharacterId) -> Result<Vec<Posted>> {
    let read = |row: &Row| {
        let (Word(period), Word::<Task>(task), kind, amount) =
            (row.get(1)?, row.get(2)?, row.get::<_, String>(4)?, row.get(5)?);
        let reward = match (Rarity::from_word(&kind), Currency::from_word(&kind)) {
            (Some(rarity), _) => Reward::Item(rarity),
            (_, Some(Currency::Aether)) => Reward::Aether(amount),
            (_, Some(Currency::Core)) => Reward::Core(amount),
            _ => Reward::Crux(amount),
        };
        let (id, bounty) = (BountyId(row.get(0)?), Bounty { task, target: row.get(3)?, reward });
        Ok(Posted { id, period, bounty, progress: row.get(6)?, claimed: row.get(7)?, expires_at: row.get(8)? })
    };
    let sql = "SELECT id, period, kind, target, reward_kind, reward_amount, progress, claimed, expires_at
               FROM bounties WHERE character_id = ? ORDER BY period, id";
    tx.rows(sql, [me.0], read)
}

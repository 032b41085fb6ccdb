//! The Bounty Board. It uses the game clock, so changing the system date cannot repeat a day or stop a bounty expiring.

use game::content::{Benefit, Bounty, Counter, Reward};
use game::modes::dungeon::RunResult;
use game::progression::bounty::{self, Period, describe_reward, describe_task};
use game::progression::goal::RunGoal;
use protocol::{BountyCard, BountyId, CharacterId, Currency, Gauge, NoticeKind, Rarity, TaskProgress};
use rusqlite::{Row, params};

use crate::store::accounts::notices;
use crate::store::campaign::{awards, progress};
use crate::store::cosmetics::earnings;
use crate::store::db::columns::{DbEnum, RowExt, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::ledger::Reason;
use crate::store::refusal::StoreRefusal;

struct StoredBounty {
    id: BountyId,
    period: Period,
    bounty: Bounty,
    progress: u32,
    is_claimed: bool,
    expires_at: i64,
}

impl StoredBounty {
    fn is_claimable(&self) -> bool {
        self.progress >= self.bounty.target.into() && !self.is_claimed
    }
}

/// Deletes expired bounties, and generates new ones for each period that has none. An expired bounty that was completed
/// but never claimed is paid first.
pub fn refresh(tx: &Tx, me: CharacterId) -> Result<()> {
    let (active, expired): (Vec<_>, Vec<_>) = load_board(tx, me)?.into_iter().partition(|it| tx.now < it.expires_at);
    for old in expired {
        if old.is_claimable() {
            let reward = pay(tx, me, &old)?;
            notices::push(tx, me, &format!("An old bounty has paid {reward}."), NoticeKind::Bounty)?;
        }
        tx.execute("DELETE FROM bounties WHERE id = ?", [old.id.0])?;
    }
    for period in Period::ALL.into_iter().filter(|&period| active.iter().all(|it| it.period != period)) {
        let end = period.next_reset(tx.now);
        let extra = progress::benefits(tx, me)?.get(Benefit::Bounties);
        for Bounty { task, target, reward } in period.pick_bounties(extra, tx.content, &mut awards::seeded_rng(me, end))
        {
            let (kind, amount) = match reward {
                Reward::Crux(amount) => (Currency::Crux.db_name(), amount),
                Reward::Aether(amount) => (Currency::Aether.db_name(), amount),
                Reward::Core(amount) => (Currency::Core.db_name(), amount),
                Reward::Item(rarity) => (rarity.db_name(), 1),
            };
            tx.execute(
                "INSERT INTO bounties (character_id, period, kind, target, reward_kind, reward_amount, expires_at)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![me.0, Text(period), Text(task), target, kind, amount, end],
            )?;
        }
    }
    Ok(())
}

/// Counts a run towards the bounties that were on the board when it began, even if they have since expired. Returns
/// those that it advanced.
pub(in crate::store) fn record_progress(tx: &Tx, me: CharacterId, result: &RunResult) -> Result<Vec<TaskProgress>> {
    let mut advanced = Vec::new();
    for StoredBounty { id, bounty, progress: before, .. } in load_board(tx, me)? {
        let after = before.saturating_add(bounty::progress(bounty.task, result, tx.content)).min(bounty.target.into());
        tx.execute("UPDATE bounties SET progress = ? WHERE id = ?", params![after, id.0])?;
        if after > before {
            advanced.push(TaskProgress { task: describe_task(&bounty), before, after, target: bounty.target.into() });
        }
        if after > before && after == u32::from(bounty.target) {
            notices::push(
                tx,
                me,
                &format!("Bounty done: {}. See the Reeve.", describe_task(&bounty)),
                NoticeKind::Info,
            )?;
        }
    }
    Ok(advanced)
}

/// Returns the goals that a character's unfinished bounties put in its run, one of each kind.
pub(in crate::store) fn run_goals(tx: &Tx, me: CharacterId) -> Result<Vec<RunGoal>> {
    let mut goals: Vec<RunGoal> = Vec::new();
    for stored in load_board(tx, me)? {
        let goal = bounty::run_goal(&stored.bounty, stored.progress as u16, tx.content);
        goals.extend(goal.filter(|new| goals.iter().all(|other| other.goal != new.goal)));
    }
    Ok(goals)
}

pub fn claim(tx: &Tx, me: CharacterId, id: BountyId) -> Result<()> {
    match load_board(tx, me)?.into_iter().find(|it| it.id == id) {
        None => refuse(StoreRefusal::NoSuchBounty),
        Some(stored) if stored.is_claimed => refuse(StoreRefusal::BountyClaimed),
        Some(stored) if !stored.is_claimable() => refuse(StoreRefusal::BountyIncomplete),
        Some(stored) => {
            let reward = pay(tx, me, &stored)?;
            notices::push(tx, me, &format!("The Reeve pays {reward}."), NoticeKind::Bounty)
        }
    }
}

pub(super) fn cards(tx: &Tx, me: CharacterId) -> Result<Vec<BountyCard>> {
    let card = |StoredBounty { id, period, bounty, progress, is_claimed: claimed, expires_at }| {
        let (icon, reward) = describe_reward(bounty.reward);
        BountyCard {
            id,
            task: describe_task(&bounty),
            period: period.name().into(),
            progress: Gauge::new(progress, bounty.target.into()),
            reward_icon: icon.into(),
            reward,
            seconds_left: u32::try_from(expires_at - tx.now).unwrap_or(0),
            is_claimed: claimed,
        }
    };
    Ok(load_board(tx, me)?.into_iter().map(card).collect())
}

/// Pays a bounty's reward and marks it claimed. Returns a description of the reward.
fn pay(tx: &Tx, me: CharacterId, stored: &StoredBounty) -> Result<String> {
    tx.execute("UPDATE bounties SET claimed = 1 WHERE id = ?", [stored.id.0])?;
    progress::count(tx, me, Counter::Bounties)?;
    earnings::pay_for_bounty(tx, me)?;
    awards::pay(tx, me, stored.bounty.reward, Reason::Bounty)
}

fn load_board(tx: &Tx, me: CharacterId) -> Result<Vec<StoredBounty>> {
    let read = |row: &Row| {
        let kind: String = row.get("reward_kind")?;
        let amount = row.get("reward_amount")?;
        let reward = match (Rarity::from_db_name(&kind), Currency::from_db_name(&kind)) {
            (Some(rarity), _) => Reward::Item(rarity),
            (_, Some(Currency::Aether)) => Reward::Aether(amount),
            (_, Some(Currency::Core)) => Reward::Core(amount),
            _ => Reward::Crux(amount),
        };
        Ok(StoredBounty {
            id: BountyId(row.get("id")?),
            period: row.get_enum("period")?,
            bounty: Bounty { task: row.get_enum("kind")?, target: row.get("target")?, reward },
            progress: row.get("progress")?,
            is_claimed: row.get("claimed")?,
            expires_at: row.get("expires_at")?,
        })
    };
    let sql = "SELECT id, period, kind, target, reward_kind, reward_amount, progress, claimed, expires_at
               FROM bounties WHERE character_id = ? ORDER BY period, id";
    tx.rows(sql, [me.0], read)
}

//! What a player does for the campaign in town: quests, dialogue, rewards, upgrades and the journal.

use game::content::QuestDef;
use game::progression::campaign::benefits::missing_prerequisite;
use game::progression::campaign::{AwardKind, Progress, awards as earned, cards, dialogue, quests};
use protocol::{CharacterId, Journal, NoticeKind, QuestStage};

use super::{awards, progress, records};
use crate::store::accounts::{characters, notices};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;

/// The most rewards that one notice names.
const MAX_NAMED_REWARDS: usize = 3;

pub fn accept_quest(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    progress::update(tx, me, |progress| match open_quest(tx, progress, id)? {
        (quest, QuestStage::Offered) => {
            progress.accepted.insert(quest.id.clone(), 0);
            Ok(())
        }
        _ => refuse(StoreRefusal::QuestNotOffered),
    })
}

pub fn finish_quest(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let (quest, QuestStage::Done) = open_quest(tx, &progress::load(tx, me)?, id)? else {
        return refuse(StoreRefusal::QuestIncomplete);
    };
    let rewards = awards::grant(tx, me, AwardKind::Quest, id, &quest.reward)?;
    let text = if rewards.is_empty() { "Quest finished.".into() } else { format!("Reward: {}.", list(&rewards)) };
    notices::push(tx, me, &text, NoticeKind::Quest)
}

pub fn track_quest(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    progress::update(tx, me, |progress| {
        progress.tracked = Some(open_quest(tx, progress, id)?.0.id.clone());
        Ok(())
    })
}

/// Records that a keeper's line has been shown. A line that no longer fits is ignored.
pub fn hear(tx: &Tx, me: CharacterId, line: &str) -> Result<()> {
    progress::update(tx, me, |progress| Ok(dialogue::mark_heard(line, progress, tx.content))).map(drop)
}

/// Pays the reward of every level and trophy that has been earned and not collected.
pub fn collect_rewards(tx: &Tx, me: CharacterId) -> Result<()> {
    let mut rewards = Vec::new();
    for award in earned::unclaimed(&progress::load(tx, me)?, tx.content) {
        rewards.extend(awards::grant(tx, me, award.kind, &award.id, &[award.reward])?);
    }
    if rewards.is_empty() {
        return refuse(StoreRefusal::NothingToCollect);
    }
    notices::push(tx, me, &format!("Collected {}.", list(&rewards)), NoticeKind::Trophy)
}

pub fn build(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let Some(upgrade) = tx.content.campaign.upgrades.get(id) else { return refuse(StoreRefusal::NoSuchUpgrade) };
    if let Some(earlier) = missing_prerequisite(upgrade, &progress::load(tx, me)?, tx.content) {
        return refuse(StoreRefusal::UpgradeNeeds { name: earlier.name.clone() });
    }
    awards::grant(tx, me, AwardKind::Upgrade, id, &[])?;
    ledger::pay_crux(tx, me, upgrade.price.into(), Reason::Upgrade)?;
    characters::refresh_starter_kit(tx, me)
}

pub fn journal(tx: &Tx, me: CharacterId) -> Result<Journal> {
    Ok(Journal {
        vow_records: records::best_under_vows(tx)?,
        daily_scores: records::daily_board(tx, me)?,
        best_daily_score: records::best_daily_score(tx, me)?,
        ..cards::journal(&progress::load(tx, me)?, tx.content)
    })
}

fn open_quest<'a>(tx: &Tx<'a>, progress: &Progress, id: &str) -> Result<(&'a QuestDef, QuestStage)> {
    let quest = tx.content.campaign.quest(id);
    let open = quest.and_then(|quest| Some((quest, quests::stage(quest, progress, tx.content)?)));
    open.map_or_else(|| refuse(StoreRefusal::NoSuchQuest), Ok)
}

/// Joins the first few descriptions, and counts the rest.
fn list(rewards: &[String]) -> String {
    let (named, rest) = rewards.split_at(rewards.len().min(MAX_NAMED_REWARDS));
    if rest.is_empty() { named.join(", ") } else { format!("{} and {} more", named.join(", "), rest.len()) }
}

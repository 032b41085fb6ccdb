//! Pays rewards. An award's row and its reward are written in one transaction, and the row's key allows only one.

use game::content::Reward;
use game::core::rng::{Rng, RngStream, Seed};
use game::progression::campaign::AwardKind;
use game::progression::campaign::awards::reward_card;
use game::progression::item::Item;
use protocol::{CharacterId, RewardCard};
use rusqlite::params;

use crate::store::db::columns::Text;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items::{self, Holder};
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;
use crate::store::town::codex;

/// Records an award and pays its rewards. Returns a description of each. Refuses if the character has had the award.
pub fn grant(tx: &Tx, me: CharacterId, kind: AwardKind, id: &str, rewards: &[Reward]) -> Result<Vec<String>> {
    let amount = |&reward: &Reward| if let RewardCard::Currency(it) = reward_card(reward) { it.amount } else { 0 };
    let paid: i64 = rewards.iter().map(amount).map(i64::from).sum();
    let sql = "INSERT INTO awards VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    if tx.execute(sql, params![me.0, Text(kind), id, paid, tx.now])? == 0 {
        return refuse(StoreRefusal::AlreadyGranted);
    }
    rewards.iter().map(|&reward| pay(tx, me, reward, Reason::Award)).collect()
}

/// Pays one reward, and returns its description. An item goes to the stash even if that is full.
pub fn pay(tx: &Tx, me: CharacterId, reward: Reward, reason: Reason) -> Result<String> {
    match reward_card(reward) {
        card @ RewardCard::Currency(it) => {
            ledger::post(tx, me, it.currency, it.amount.into(), reason).map(|()| card.to_string())
        }
        RewardCard::Item(rarity) => {
            let id = items::reserve_ids(tx, 1)?;
            let item = Item::roll_with_rarity(id, rarity, tx.content, &mut seeded_rng(me, id.0));
            give_item(tx, me, &item).map(|()| item.name(tx.content))
        }
    }
}

/// Puts a new item in a character's stash, and a unique in its codex too.
pub fn give_item(tx: &Tx, me: CharacterId, item: &Item) -> Result<()> {
    items::insert_if_new(tx, item, Holder::Stash(me))?;
    codex::record_item(tx, me, item)
}

/// Returns a random number generator seeded only by the character and `salt`, so that a player cannot reroll with it.
pub fn seeded_rng(me: CharacterId, salt: i64) -> Rng {
    Rng::new(Seed::from(me.0.cast_unsigned()).salted(salt), RngStream::Town)
}

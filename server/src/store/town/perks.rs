//! Listing and choosing perks.

use game::progression::character::LevelProgress;
use protocol::{CharacterId, PerkCard};
use rusqlite::params;

use crate::store::accounts::characters::{self, Character};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;

pub(super) fn cards(tx: &Tx, character: &Character, chosen: &[String]) -> Vec<PerkCard> {
    let perks = tx.content.class(&character.class).perks.iter().map(|(id, perk)| PerkCard {
        id: id.clone(),
        name: perk.name.clone(),
        level: perk.level,
        effect: perk.stats.format_bonuses().join(", "),
        description: perk.stats.descriptions().join("\n"),
        is_chosen: chosen.contains(id),
    });
    let mut cards: Vec<_> = perks.collect();
    cards.sort_by_key(|card| card.level);
    cards
}

/// Chooses a perk, replacing any other perk of the same level.
pub fn learn(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let Character { class, experience, .. } = characters::get(tx, me)?;
    let Some(perk) = tx.content.class(&class).perks.get(id) else { return refuse(StoreRefusal::NoSuchPerk) };
    if LevelProgress::from_experience(experience).level < perk.level {
        return refuse(StoreRefusal::LevelTooLowForPerk { level: perk.level });
    }
    tx.execute("INSERT OR REPLACE INTO perks VALUES (?, ?, ?)", params![me.0, perk.level, id]).map(drop)
}

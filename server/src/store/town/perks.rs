//! Listing and choosing perks and abilities.

use std::sync::Arc;

use game::content::{ActionDef, TICK_RATE};
use game::progression::character::LevelProgress;
use protocol::{AbilityCard, CharacterId, PerkCard};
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

pub(super) fn ability_cards(tx: &Tx, character: &Character) -> Vec<AbilityCard> {
    let class = tx.content.class(&character.class);
    let chosen = if class.abilities.contains_key(&character.ability) { character.ability.as_str() } else { "" };
    let card = |(id, ability): (&str, &Arc<ActionDef>)| AbilityCard {
        id: id.into(),
        name: ability.name.clone(),
        icon: ability.icon.clone(),
        description: format!("{} Ready every {} s.", ability.blurb, ability.cooldown.0.div_ceil(TICK_RATE))
            .trim()
            .into(),
        level: ability.level,
        is_chosen: id == chosen,
    };
    class.all_abilities().into_iter().map(card).collect()
}

pub fn choose_ability(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let Character { class, experience, .. } = characters::get(tx, me)?;
    let abilities = tx.content.class(&class).all_abilities();
    let Some((_, ability)) = abilities.iter().find(|(other, _)| *other == id) else {
        return refuse(StoreRefusal::NoSuchAbility);
    };
    if LevelProgress::from_experience(experience).level < ability.level {
        return refuse(StoreRefusal::LevelTooLowForAbility { level: ability.level });
    }
    tx.execute("UPDATE characters SET ability = ? WHERE id = ?", params![id, me.0]).map(drop)
}

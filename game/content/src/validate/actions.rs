//! Validates what heroes fight with: actions and spells, and the weapons, boons and consumables that have them.

use std::collections::BTreeMap;

use protocol::Slot;

use crate::location::{Location, Validation};
use crate::stats::Stat;
use crate::tables::{
    ActionDef, BOONS, Boons, Consumables, Delivery, ItemBase, Spell, Strike, Trigger, WEAPONS, Weapons,
};
use crate::units::{HitArea, Ticks};

/// The stats that a buff cannot have, because a change to them must be sent to the client with the whole loadout.
const LOADOUT_STATS: [Stat; 4] = [Stat::Hp, Stat::Spd, Stat::Cooldown, Stat::Reach];
const MAX_AREA_MS: u32 = 30_000;
const MAX_SPRINT_MS: u32 = 8000;
const MIN_COMBAT_COOLDOWN_MS: u32 = 500;

pub fn weapons(file: Location, weapons: &Weapons) -> Validation {
    for (at, _, family) in file.key("family").entries(&weapons.families) {
        at.key("combo").require(family.combo >= 2, "a combo has at least 2 attacks")?;
        action(at.key("attack"), &family.attack)?;
        action(at.key("finisher"), &family.finisher)?;
    }
    Ok(())
}

/// Validates the `family` of each item base or unique.
pub fn weapon_families(file: Location, bases: &BTreeMap<String, ItemBase>, weapons: &Weapons) -> Validation {
    for (at, _, base) in file.entries(bases) {
        if let Some(family) = &base.family {
            at.key("family").require(base.slot == Slot::Weapon, "only a weapon has a family")?;
            at.key("family").require_id(family, &weapons.families, WEAPONS.path)?;
        }
    }
    Ok(())
}

pub fn boons(file: Location, boons: &Boons) -> Validation {
    file.key("family").require(boons.families.len() <= 16, "there are at most 16 families")?;
    file.key("boon").require(boons.boons.len() <= 200, "there are at most 200 boons")?;
    file.key("curse").require((1..=32).contains(&boons.curses.len()), "there are 1 to 32 curses")?;
    file.key("set_size").require(boons.set_size > 0, "a set has at least 1 boon")?;
    for (at, _, boon) in file.key("boon").entries(&boons.boons) {
        at.key("family").require_id(&boon.family, &boons.families, BOONS.path)?;
        if let Some(second) = &boon.second_family {
            at.key("with").require_id(second, &boons.families, BOONS.path)?;
        }
        let has_pace = boon.trigger != Some(Trigger::Combat) || boon.cooldown >= MIN_COMBAT_COOLDOWN_MS.into();
        let cause = format!("a boon with on = \"combat\" needs a cooldown of at least {MIN_COMBAT_COOLDOWN_MS} ms");
        at.key("cooldown").require(has_pace, &cause)?;
        at.key("spell").require(boon.spell.recall.is_none(), "only a consumable can recall")?;
        spell(at.key("spell"), &boon.spell)?;
    }
    Ok(())
}

pub fn consumables(file: Location, consumables: &Consumables) -> Validation {
    file.key("pouch").require((1..=12).contains(&consumables.pouch_size), "a pouch holds 1 to 12 consumables")?;
    file.key("kind").require(consumables.kinds.len() <= 32, "there are at most 32 kinds")?;
    for (at, _, kind) in file.key("kind").entries(&consumables.kinds) {
        spell(at.key("spell"), &kind.spell)?;
    }
    Ok(())
}

pub(super) fn action(at: Location, action: &ActionDef) -> Validation {
    if let Some(def) = &action.spell {
        at.key("spell").require(def.recall.is_none(), "only a consumable can recall")?;
        spell(at.key("spell"), def)?;
    }
    strike(at.key("strike"), action.strike.as_ref())
}

fn spell(at: Location, spell: &Spell) -> Validation {
    strike(at.key("strike"), spell.strike.as_ref())?;
    if let Some(area) = &spell.area {
        let at = at.key("area");
        let is_brief = (Ticks(1)..=MAX_AREA_MS.into()).contains(&area.lasts);
        at.key("lasts").require(is_brief, &format!("an area lasts from 20 to {MAX_AREA_MS} ms"))?;
        at.key("every").require(area.every != Some(Ticks(0)), "an area hits at most every 20 ms")?;
    }
    if let Some(buff) = &spell.buff {
        let is_allowed = LOADOUT_STATS.iter().all(|&stat| buff.stats[stat] == 0);
        at.key("buff").require(is_allowed, "a buff cannot change hp, spd, cooldown or reach")?;
    }
    let cause = format!("a sprint lasts at most {MAX_SPRINT_MS} ms");
    at.key("sprint").require(spell.sprint <= MAX_SPRINT_MS.into(), &cause)?;
    at.key("recall").require(spell.recall.is_none_or(|recall| recall.toll <= 100), "a percentage is at most 100")
}

fn strike(at: Location, strike: Option<&Strike>) -> Validation {
    let Some(Strike { shape, delivery: Delivery::Shot(projectile), .. }) = strike else { return Ok(()) };
    let is_valid = matches!(shape, HitArea::Lane { .. }) && projectile.speed.0 > 0;
    at.key("lands").require(is_valid, "a shot needs a speed, and a lane for its shape")
}

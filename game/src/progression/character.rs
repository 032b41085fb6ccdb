//! Character progression: levels and experience, total stats, and name validation.

use std::sync::Arc;

use protocol::{ExperienceBar, MAX_NAME_CHARS, Rarity, Slot};
use serde::{Deserialize, Serialize};

use crate::content::{Class, Content, Stats};
use crate::core::rng::Rng;
use crate::progression::attire::Attire;
use crate::progression::goal::RunGoal;
use crate::progression::item::{Item, set_bonuses};
use crate::progression::moveset::Moveset;
use crate::progression::pouch::Pouch;

pub const MAX_LEVEL: u8 = 30;

/// A character's state on entering a world.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CharacterSetup {
    pub name: String,
    /// Whether a bot plays this character. Nothing about a bot is stored.
    pub bot: bool,
    pub class: String,
    pub look: u8,
    #[serde(skip_serializing_if = "Attire::is_plain")]
    pub attire: Attire,
    pub team: u8,
    pub experience: u32,
    pub perks: Vec<String>,
    /// The id of the chosen ability. It is empty for the class's first.
    pub ability: String,
    /// The ids of boons that the hero has from the start. Only simulations give any.
    pub boons: Vec<String>,
    pub potions: u8,
    /// The potions that the character owns but may not bring. It has them again unless it dies.
    pub spare_potions: u8,
    pub pouch: Pouch,
    pub worn: Vec<Item>,
    /// The places that town upgrades add to the bag and to the belt.
    pub extra_bag: u8,
    pub extra_belt: u8,
    /// The goals of the quests and bounties that this run can advance, with the tracked one first.
    pub goals: Vec<RunGoal>,
}

impl CharacterSetup {
    /// Removes what town upgrades add to the hero's strength, for a run with rivals.
    pub fn remove_combat_upgrades(&mut self, content: &Content) {
        self.spare_potions = self.potions.saturating_sub(content.loot.max_potions);
        self.potions -= self.spare_potions;
        self.extra_belt = 0;
        for item in self.worn.iter_mut().filter(|item| item.starter) {
            item.rarity = Rarity::Common;
        }
    }
}

/// A character's level, and its experience towards the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LevelProgress {
    pub level: u8,
    pub gained: u32,
    /// The value of `gained` at which the next level is reached, or 0 at the maximum level.
    pub needed: u32,
}

impl LevelProgress {
    pub fn from_experience(mut experience: u32) -> Self {
        for level in 1..MAX_LEVEL {
            let needed = Self::needed(level);
            if experience < needed {
                return Self { level, gained: experience, needed };
            }
            experience -= needed;
        }
        Self { level: MAX_LEVEL, gained: 0, needed: 0 }
    }

    /// Returns the minimum total experience for `level`.
    pub fn experience_at(level: u8) -> u32 {
        (1..level.min(MAX_LEVEL)).map(Self::needed).sum()
    }

    /// Returns how the experience bar fills from one total to another: one entry for each level on the way.
    pub fn bars(before: u32, after: u32) -> Vec<ExperienceBar> {
        let (first, last) = (Self::from_experience(before), Self::from_experience(after));
        let bar = |level| ExperienceBar {
            level,
            from: if level == first.level { first.gained } else { 0 },
            to: if level == last.level { last.gained } else { Self::needed(level) },
            needed: if level == last.level { last.needed } else { Self::needed(level) },
        };
        (first.level..=last.level).map(bar).collect()
    }

    fn needed(level: u8) -> u32 {
        60 + 40 * u32::from(level).pow(2)
    }
}

/// Returns the art name of a hero: its outfit, or else its class's look.
pub fn art<'a>(class: &'a Class, look: u8, attire: &'a Attire) -> &'a str {
    if attire.outfit.is_empty() { &class.looks[usize::from(look) % class.looks.len()] } else { &attire.outfit }
}

/// Returns a character's total stats from class, level, perks, gear and sets. A perk that the class no longer has, or
/// that needs a higher level, adds nothing.
pub fn stats<'a>(
    class: &Class,
    experience: u32,
    perks: &[String],
    worn: impl IntoIterator<Item = &'a Item>,
    content: &Content,
) -> Stats {
    let level = LevelProgress::from_experience(experience).level;
    let perks = perks.iter().filter_map(|id| class.perks.get(id)).filter(|perk| perk.level <= level);
    let worn: Vec<&Item> = worn.into_iter().collect();
    let of_gear = worn.iter().map(|item| item.stats(content)).chain([set_bonuses(&worn, content)]);
    let bonuses = perks.map(|perk| perk.stats).chain(of_gear);
    class.stats + class.growth.scaled(10 * i32::from(level - 1)) + bonuses.sum()
}

/// Picks one random perk for each perk level reached. Used for bots.
pub(crate) fn random_perks(class: &Class, experience: u32, rng: &mut Rng) -> Vec<String> {
    let mut chosen = Vec::new();
    for level in 1..=LevelProgress::from_experience(experience).level {
        let offered: Vec<_> = class.perks.iter().filter(|(_, perk)| perk.level == level).collect();
        // `Rng::pick` draws a number even from an empty list, which would shift later rolls.
        if !offered.is_empty()
            && let Some(&(id, _)) = rng.pick(&offered)
        {
            chosen.push(id.clone());
        }
    }
    chosen
}

/// Picks the id of one of the abilities that a character has unlocked. Used for bots.
pub(crate) fn random_ability(class: &Class, experience: u32, rng: &mut Rng) -> String {
    let mut abilities = class.all_abilities();
    abilities.retain(|(_, ability)| ability.level <= LevelProgress::from_experience(experience).level);
    rng.pick(&abilities).map(|&(id, _)| id.into()).unwrap_or_default()
}

/// Returns the art name of the weapon in the hand of a character who wears `worn`. It is empty for no weapon.
pub fn weapon_art(class: &Arc<Class>, worn: &[Item], content: &Content) -> String {
    Moveset::new(class, "", worn.iter().find(|item| item.slot == Slot::Weapon), content).held_art().into()
}

/// Returns what a class unlocks after level `from`, up to and including level `to`.
pub fn unlocks(class: &Class, from: u8, to: u8) -> Vec<String> {
    let is_new = |level: u8| from < level && level <= to;
    let abilities = class.all_abilities().into_iter().filter(|(_, ability)| is_new(ability.level));
    let mut unlocks: Vec<String> = abilities.map(|(_, ability)| format!("New ability: {}", ability.name)).collect();
    if class.perks.values().any(|perk| is_new(perk.level)) {
        unlocks.push("A new perk to choose".into());
    }
    unlocks
}

/// Returns the item bases of the class's starter kit for the slots that `worn` leaves empty.
pub fn missing_kit<'a>(class: &'a Class, worn: &[Item], content: &Content) -> Vec<&'a str> {
    let is_missing = |base: &&String| worn.iter().all(|item| item.slot != content.item_bases[*base].slot);
    class.kit.iter().filter(is_missing).map(String::as_str).collect()
}

/// Checks that a character name uses only what every client can type and draw.
pub fn validate_name(name: &str) -> Result<(), String> {
    if !(2..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        Err(format!("A name has 2 to {MAX_NAME_CHARS} letters."))
    } else if !name.chars().all(|ch| ch.is_ascii_alphanumeric() || " -_'.".contains(ch)) {
        Err("A name is made of A to Z, digits, spaces and - _ ' .".into())
    } else if name.split(' ').any(str::is_empty) {
        Err("A name cannot start or end with a space, or have two in a row.".into())
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_follow_experience_up_to_the_top() {
        assert_eq!(LevelProgress::from_experience(99), LevelProgress { level: 1, gained: 99, needed: 100 });
        assert_eq!(LevelProgress::from_experience(100), LevelProgress { level: 2, gained: 0, needed: 220 });
        assert_eq!(LevelProgress::from_experience(u32::MAX).level, MAX_LEVEL);
        assert_eq!(LevelProgress::from_experience(LevelProgress::experience_at(7)).gained, 0);
    }

    #[test]
    fn names_are_checked() {
        for good in ["Al", "O'Thorn-2", "Old Sloe", "ABCDEFGHIJKL"] {
            assert_eq!(validate_name(good), Ok(()));
        }
        for bad in ["", "A", " Al", "Al ", "A  l", "ABCDEFGHIJKLM", "Al\n", "Zoë", "a;b"] {
            assert!(validate_name(bad).is_err(), "{bad:?}");
        }
    }
}

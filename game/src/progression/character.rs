//! Character progression: levels and experience, total stats, movement configuration and name validation.

use protocol::{MAX_NAME_CHARS, Move, MoveConfig, MoveTuning, PIXEL};
use serde::{Deserialize, Serialize};

use crate::content::{Class, Content, Stat, Stats};
use crate::core::rng::Rng;
use crate::progression::item::Item;

const MAX_LEVEL: u8 = 30;
/// The distance from which a hero can use a chest, an item or a keeper in town, in world units.
pub(crate) const USE_REACH: i32 = 24 * PIXEL;

/// A character's state on entering a world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterSetup {
    pub name: String,
    /// Whether a bot plays this character. Nothing about a bot is stored.
    pub bot: bool,
    pub class: String,
    pub look: u8,
    pub team: u8,
    pub experience: u32,
    pub perks: Vec<String>,
    pub potions: u8,
    pub worn: Vec<Item>,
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

    fn needed(level: u8) -> u32 {
        60 + 40 * u32::from(level).pow(2)
    }
}

pub fn art(class: &Class, look: u8) -> &str {
    &class.looks[usize::from(look) % class.looks.len()]
}

/// Returns a character's total stats from class, level, perks and gear. A perk that the class no longer has, or that
/// needs a higher level, adds nothing.
pub fn stats<'a>(
    class: &Class,
    experience: u32,
    perks: &[String],
    worn: impl IntoIterator<Item = &'a Item>,
    content: &Content,
) -> Stats {
    let level = LevelProgress::from_experience(experience).level;
    let perks = perks.iter().filter_map(|id| class.perks.get(id)).filter(|perk| perk.level <= level);
    let bonuses = perks.map(|perk| perk.stats).chain(worn.into_iter().map(|item| item.stats(content)));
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

pub(crate) fn reach(class: &Class, which: Move, stats: Stats) -> u16 {
    class.action(which).strike.as_ref().map_or(0, |strike| strike.reach(stats[Stat::Reach]) as u16)
}

pub(crate) fn move_config(class: &Class, stats: Stats) -> MoveConfig {
    let move_tuning = |which| {
        let action = class.action(which);
        let cooldown =
            (action.cooldown.0.min(65_535) * (100 - stats[Stat::Cooldown].clamp(-50, 50)).cast_unsigned() + 50) / 100;
        MoveTuning {
            ticks: action.duration.0.min(255) as u8,
            cooldown: cooldown.min(65_535) as u16,
            speed: action.speed.0,
        }
    };
    MoveConfig {
        walk_speed: (i32::from(class.walk.0) * (100 + stats[Stat::Spd].clamp(-50, 50)) / 100).min(255) as u8,
        moves: Move::ALL.map(move_tuning),
        attack_reach: reach(class, Move::Attack, stats),
        use_reach: USE_REACH as u16,
    }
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

//! A character outside any one run: its name, its level, and what its gear makes of it.

use protocol::{Move, MoveTuning, NAME_LENGTH, PIXEL, Shape, Tuning};
use serde::{Deserialize, Serialize};

use crate::content::{Class, Content};
use crate::item::Item;
use crate::stats::{Stat, Stats};

const TOP_LEVEL: u8 = 30;
/// From how far a chest, an item or a keeper can be used.
pub(crate) const USE_REACH: i32 = 24 * PIXEL;

/// A character as it enters a world.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    /// Whether the server plays it. Nothing of a bot's is stored.
    pub bot: bool,
    pub class: String,
    pub look: u8,
    pub team: u8,
    pub experience: u32,
    pub potions: u8,
    pub worn: Vec<Item>,
}

/// Where some amount of experience puts a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub level: u8,
    pub gained: u32,
    /// 0 at the top level.
    pub needed: u32,
}

impl Progress {
    pub fn of(mut experience: u32) -> Self {
        for level in 1..TOP_LEVEL {
            let needed = 60 + 40 * u32::from(level).pow(2);
            if experience < needed {
                return Self { level, gained: experience, needed };
            }
            experience -= needed;
        }
        Self { level: TOP_LEVEL, gained: 0, needed: 0 }
    }
}

pub fn art(class: &Class, look: u8) -> &str {
    &class.looks[usize::from(look) % class.looks.len()]
}

pub fn stats<'a>(class: &Class, experience: u32, worn: impl IntoIterator<Item = &'a Item>, content: &Content) -> Stats {
    let grown = class.stats + class.growth.scaled(10 * i32::from(Progress::of(experience).level - 1));
    worn.into_iter().fold(grown, |sum, item| sum + item.stats(content))
}

pub(crate) fn tuning(class: &Class, stats: Stats) -> Tuning {
    let pace = |which| {
        let action = class.action(which);
        let cooldown = (action.cooldown.0 * (100 - stats[Stat::Cooldown].clamp(0, 50) as u32) + 50) / 100;
        MoveTuning {
            ticks: action.lasts.0.min(255) as u8,
            cooldown: cooldown.min(65_535) as u16,
            speed: action.speed.0,
        }
    };
    let reach = match class.action(Move::Attack).strike.map(|strike| strike.shape.into()) {
        Some(Shape::Circle { radius } | Shape::Cone { radius, .. } | Shape::Lane { length: radius, .. }) => radius,
        None => 0,
    };
    Tuning {
        walk: (i32::from(class.walk.0) * (100 + stats[Stat::Spd].clamp(-50, 50)) / 100).min(255) as u8,
        moves: Move::ALL.map(pace),
        attack_reach: reach as u16,
        use_reach: USE_REACH as u16,
    }
}

/// The bases of the free kit for whichever slots `worn` leaves empty.
pub fn missing_kit<'a>(class: &'a Class, worn: &[Item], content: &Content) -> Vec<&'a str> {
    let is_missing = |base: &&String| worn.iter().all(|item| item.slot != content.bases[*base].slot);
    class.kit.iter().filter(is_missing).map(String::as_str).collect()
}

/// Names keep to what every client can type and draw.
pub fn check_name(name: &str) -> Result<(), String> {
    if !(2..=NAME_LENGTH).contains(&name.chars().count()) {
        Err(format!("A name has 2 to {NAME_LENGTH} letters."))
    } else if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || " -_'.".contains(letter)) {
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
        assert_eq!(Progress::of(99), Progress { level: 1, gained: 99, needed: 100 });
        assert_eq!(Progress::of(100), Progress { level: 2, gained: 0, needed: 220 });
        assert_eq!(Progress::of(u32::MAX).level, TOP_LEVEL);
    }

    #[test]
    fn names_are_checked() {
        for good in ["Al", "O'Thorn-2", "Old Sloe", "ABCDEFGHIJKL"] {
            assert_eq!(check_name(good), Ok(()));
        }
        for bad in ["", "A", " Al", "Al ", "A  l", "ABCDEFGHIJKLM", "Al\n", "Zoë", "a;b"] {
            assert!(check_name(bad).is_err(), "{bad:?}");
        }
    }
}

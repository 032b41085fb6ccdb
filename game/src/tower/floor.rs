//! What each floor holds and pays.

use std::sync::Arc;

use protocol::{Scenery, TOP_FLOOR};

use crate::chance::Dice;
use crate::content::{Content, Hall, Scene, TowerFoe};

const HALL: u8 = 10;
const MOST_FOES: u32 = 4;

/// From 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Floor(u8);

impl Floor {
    pub const FIRST: Self = Self(1);
    pub const TOP: Self = Self(TOP_FLOOR);

    pub fn new(number: u8) -> Option<Self> {
        (1..=TOP_FLOOR).contains(&number).then_some(Self(number))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=TOP_FLOOR).map(Self)
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn above(self) -> Option<Self> {
        Self::new(self.0 + 1)
    }

    pub fn is_safe(self) -> bool {
        self.0 % HALL == 1
    }

    pub fn has_boss(self) -> bool {
        self.0.is_multiple_of(HALL)
    }

    /// The nearest safe floor that is not above it.
    pub fn checkpoint(self) -> Self {
        Self(self.0 - self.in_hall())
    }

    pub fn hall(self, content: &Content) -> &Hall {
        &content.tower.hall[usize::from((self.0 - 1) / HALL)]
    }

    /// What each clear pays each player.
    pub fn tokens(self, content: &Content) -> u32 {
        let floor = u32::from(self.0);
        let pay = 50 + 20 * floor + floor * floor / 25;
        match self {
            _ if self.is_safe() => 0,
            _ if self.has_boss() => 3 * pay + self.hall(content).bonus,
            _ => pay,
        }
    }

    /// What the first clear in a cycle gives.
    pub fn crates(self, content: &Content) -> &[String] {
        match self.0 % HALL {
            0 => &self.hall(content).crates,
            5 => &self.hall(content).midway,
            _ => &[],
        }
    }

    pub fn scenery(self, content: &Content) -> Scenery {
        let rules = &content.tower;
        let (Scene { name, art, mote }, music) = match self {
            _ if self.is_safe() => (&rules.landing, &rules.music.rest),
            _ if self.has_boss() => (&self.hall(content).scene, &rules.music.boss),
            _ => (&self.hall(content).scene, &rules.music.fight),
        };
        Scenery { name: name.clone(), art: art.clone(), mote: mote.clone(), music: music.clone() }
    }

    /// How many foes a squad of this size meets.
    pub(super) fn crowd(self, players: u32) -> u32 {
        let alone = 1 + u32::from(self.in_hall()) / 3 + u32::from(self.0 > 40);
        if self.has_boss() { 1 } else { (alone + players - 1).min(MOST_FOES) }
    }

    /// The hall's enemies take turns, so that no floor is all of the hardest kind.
    pub(super) fn foes<'a>(self, players: u32, content: &'a Content, dice: &mut Dice) -> Vec<&'a Arc<TowerFoe>> {
        let hall = self.hall(content);
        let kinds = if self.has_boss() { std::slice::from_ref(&hall.boss) } else { &hall.enemies };
        let turns = kinds.iter().cycle().skip(dice.below(kinds.len() as u32) as usize);
        turns.take(self.crowd(players) as usize).map(|id| &content.tower_foes[id]).collect()
    }

    /// A foe's figure on this floor, by a growth of so many hundredths of a percent for each floor and for its square.
    pub(super) fn grown(self, figure: u16, [steady, rising]: [u16; 2]) -> u64 {
        let floor = u64::from(self.0);
        u64::from(figure) * (10_000 + floor * u64::from(steady) + floor * floor * u64::from(rising)) / 10_000
    }

    /// From 0, on the safe floor.
    fn in_hall(self) -> u8 {
        (self.0 - 1) % HALL
    }
}

//! Tower floors: checkpoints, enemies, stat scaling and rewards.

use std::sync::Arc;

use protocol::{Scenery, TOP_FLOOR};

use crate::content::{Content, Hall, SceneryDef, TowerEnemyDef};
use crate::core::rng::Rng;

const FLOORS_PER_HALL: u8 = 10;
const MAX_ENEMIES: u32 = 4;

/// A floor number, from 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

    /// Returns whether this floor has no battle, which is true of the first in each hall of ten (1, 11, 21 and so on).
    pub fn is_safe(self) -> bool {
        self.0 % FLOORS_PER_HALL == 1
    }

    pub fn has_boss(self) -> bool {
        self.0.is_multiple_of(FLOORS_PER_HALL)
    }

    /// Returns the nearest safe floor at or below this one.
    pub fn checkpoint(self) -> Self {
        Self(self.0 - self.index_in_hall())
    }

    pub fn hall(self, content: &Content) -> &Hall {
        &content.tower.hall[usize::from((self.0 - 1) / FLOORS_PER_HALL)]
    }

    /// Returns the Tower tokens that each player earns every time this floor is cleared.
    pub fn tokens(self, content: &Content) -> u32 {
        let floor = u32::from(self.0);
        let pay = 50 + 20 * floor + floor * floor / 25;
        if self.is_safe() {
            0
        } else if self.has_boss() {
            3 * pay + self.hall(content).bonus
        } else {
            pay
        }
    }

    /// Returns the ids of the crates given for this floor's first clear in a cycle. A new cycle begins when floor 100
    /// is cleared.
    pub fn crates(self, content: &Content) -> &[String] {
        match self.0 % FLOORS_PER_HALL {
            0 => &self.hall(content).crates,
            5 => &self.hall(content).midway_crates,
            _ => &[],
        }
    }

    pub fn scenery(self, content: &Content) -> Scenery {
        let rules = &content.tower;
        let (SceneryDef { name, art, particle }, music) = if self.is_safe() {
            (&rules.landing, &rules.music.rest)
        } else if self.has_boss() {
            (&self.hall(content).scene, &rules.music.boss)
        } else {
            (&self.hall(content).scene, &rules.music.fight)
        };
        Scenery { name: name.clone(), art: art.clone(), particle: particle.clone(), music: music.clone() }
    }

    /// Returns the number of enemies for a squad of this size.
    pub(super) fn enemy_count(self, players: u32) -> u32 {
        let solo_count = 1 + u32::from(self.index_in_hall()) / 3 + u32::from(self.0 > 40);
        if self.has_boss() { 1 } else { (solo_count + players - 1).min(MAX_ENEMIES) }
    }

    /// Picks the floor's enemies. It takes the hall's enemy kinds in turn from a random start, so that a group is not
    /// all of the hardest kind.
    pub(super) fn pick_enemies<'a>(
        self,
        players: u32,
        content: &'a Content,
        rng: &mut Rng,
    ) -> Vec<&'a Arc<TowerEnemyDef>> {
        let hall = self.hall(content);
        let kinds = if self.has_boss() { std::slice::from_ref(&hall.boss) } else { &hall.enemies };
        let rotation = kinds.iter().cycle().skip(rng.below(kinds.len() as u32) as usize);
        rotation.take(self.enemy_count(players) as usize).map(|id| &content.tower_foes[id]).collect()
    }

    /// Scales an enemy's stat for this floor. `linear` and `quadratic` are in hundredths of a percent, per floor and
    /// per floor squared.
    pub(super) fn scale_stat(self, base: u16, [linear, quadratic]: [u16; 2]) -> u64 {
        let floor = u64::from(self.0);
        u64::from(base) * (10_000 + floor * u64::from(linear) + floor * floor * u64::from(quadratic)) / 10_000
    }

    /// Returns the floor's index in its hall. The safe floor is 0.
    fn index_in_hall(self) -> u8 {
        (self.0 - 1) % FLOORS_PER_HALL
    }
}

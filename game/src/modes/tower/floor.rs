//! Tower floors: checkpoints, enemies, stat scaling and rewards.

use std::sync::Arc;

use protocol::{MAX_BATTLE_ENEMIES, NextEnemy, Scenery, TOP_FLOOR};

use crate::content::{Content, Hall, SceneryDef, TowerEnemyDef, TraitDef};
use crate::core::rng::Rng;

const FLOORS_PER_HALL: u8 = 10;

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

    /// Returns the nearest boss floor at or above this one.
    pub fn boss_floor(self) -> Self {
        Self(self.0.next_multiple_of(FLOORS_PER_HALL))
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

    /// Returns the kinds of enemy that a squad of this size will meet, if the floor has a formation.
    pub fn preview(self, players: usize, content: &Content) -> Vec<NextEnemy> {
        let enemies = self.formation_for(players, content).unwrap_or_default();
        let is_first = |&(index, id): &(usize, &&String)| !enemies[..index].contains(id);
        let describe = |(_, id): (usize, &&String)| {
            let def = &content.tower_foes[*id];
            NextEnemy {
                name: def.name.clone(),
                count: enemies.iter().filter(|other| *other == id).count() as u8,
                enemy_trait: def.enemy_trait.as_ref().map(TraitDef::card),
            }
        };
        enemies.iter().enumerate().filter(is_first).map(describe).collect()
    }

    /// Returns the strength that each player faces, as a number of enemies with their listed health and rest.
    pub(super) fn strength(self) -> u32 {
        if self.has_boss() { 1 } else { 1 + u32::from(self.index_in_hall()) / 3 + u32::from(self.0 > 40) }
    }

    /// Picks the floor's enemies. Without a formation, it takes the hall's enemy kinds in turn from a random start, so
    /// that a group is not all of the hardest kind.
    pub(super) fn pick_enemies<'a>(
        self,
        players: u32,
        content: &'a Content,
        rng: &mut Rng,
    ) -> Vec<&'a Arc<TowerEnemyDef>> {
        let hall = self.hall(content);
        let ids = if self.has_boss() {
            vec![&hall.boss]
        } else if let Some(ids) = self.formation_for(players as usize, content) {
            ids
        } else {
            let rotation = hall.enemies.iter().cycle().skip(rng.below(hall.enemies.len() as u32) as usize);
            rotation.take(MAX_BATTLE_ENEMIES.min((self.strength() + players - 1) as usize)).collect()
        };
        ids.into_iter().map(|id| &content.tower_foes[id]).collect()
    }

    /// Returns whether this enemy has a trait, and can be met on no lower floor.
    pub(super) fn introduces_trait(self, enemy: &Arc<TowerEnemyDef>, content: &Content) -> bool {
        let has_enemy = |floor: Self| {
            let ids = floor.formation(content).unwrap_or(&floor.hall(content).enemies);
            ids.iter().any(|id| Arc::ptr_eq(&content.tower_foes[id], enemy))
        };
        let mut below = (1..self.0).map(Self).filter(|floor| !floor.is_safe() && !floor.has_boss());
        enemy.enemy_trait.is_some() && !below.any(has_enemy)
    }

    /// Returns the ids of a solo player's enemies, if the content lists them.
    fn formation(self, content: &Content) -> Option<&Vec<String>> {
        self.hall(content).formations.get(usize::from(self.index_in_hall()).checked_sub(1)?)
    }

    /// Returns the floor's formation, with one more enemy for each player after the first.
    fn formation_for(self, players: usize, content: &Content) -> Option<Vec<&String>> {
        let formation = self.formation(content)?;
        Some(formation.iter().cycle().take(MAX_BATTLE_ENEMIES.min(formation.len() + players - 1)).collect())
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

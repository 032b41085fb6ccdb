//! Pets, which follow their heroes around the town. Only the client moves them, so they cost the server nothing.

use protocol::{Angle, PIXEL, Point, TILE, ThingId};

/// How far behind its hero a pet stops, in world units.
const HEEL_DISTANCE: i32 = 18 * PIXEL;
/// A pet that is farther than this from its hero jumps to it.
const MAX_DISTANCE: i32 = 6 * TILE;
/// The easing time constant: a pet closes about two thirds of the gap in this time.
const EASE_MS: i32 = 160;
const MAX_PETS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pet {
    pub owner: ThingId,
    pub position: Point,
    pub angle: Angle,
    pub is_walking: bool,
}

pub(super) struct Pets {
    pets: Vec<Pet>,
    /// The list of the previous frame, kept for its memory.
    spare: Vec<Pet>,
}

impl Default for Pets {
    fn default() -> Self {
        Self { pets: Vec::with_capacity(MAX_PETS), spare: Vec::with_capacity(MAX_PETS) }
    }
}

impl Pets {
    pub fn as_slice(&self) -> &[Pet] {
        &self.pets
    }

    /// Moves a pet after each of `owners`, which are heroes' ids and positions, and forgets every other pet.
    pub fn follow(&mut self, owners: impl Iterator<Item = (ThingId, Point)>, elapsed_ms: u32) {
        std::mem::swap(&mut self.pets, &mut self.spare);
        self.pets.clear();
        for (owner, hero) in owners.take(MAX_PETS) {
            let known = self.spare.iter().find(|pet| pet.owner == owner && pet.position.within(hero, MAX_DISTANCE));
            let from = known.map_or(hero + Point::new(-HEEL_DISTANCE * 7 / 8, PIXEL), |pet| pet.position);
            let (angle, gap) = (from.angle_to(hero), (from.distance(hero) - HEEL_DISTANCE).max(0));
            let step = gap * elapsed_ms.min(1000) as i32 / (EASE_MS + elapsed_ms.min(1000) as i32);
            self.pets.push(Pet { owner, position: from + angle.vector(step), angle, is_walking: gap > 2 * PIXEL });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pet_trots_after_its_hero_stops_at_heel_and_leaves_with_them() {
        let mut pets = Pets::default();
        let mut follow = |x: i32| {
            pets.follow([(ThingId(1), Point::new(x, 0))].into_iter(), 16);
            pets.as_slice()[0]
        };
        assert!(!follow(0).is_walking && follow(2 * TILE).is_walking);
        let rested = (0..100).map(|_| follow(2 * TILE)).last().unwrap();
        assert!(!rested.is_walking && rested.position.within(Point::new(2 * TILE - HEEL_DISTANCE, 0), 2 * PIXEL));
        pets.follow(std::iter::empty(), 16);
        assert_eq!(pets.as_slice(), []);
    }
}

//! `HeroGoal`: the state of one of a hero's quests or bounties during a run.

use protocol::{DijkstraMap, Point, TILE, Thing, ThingId, Tile};

use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, digest_fields};
use crate::progression::goal::RunGoal;

/// A prisoner within this distance of a hero extracts with it, in world units.
pub(crate) const ESCORT_RANGE: i32 = 8 * TILE;

#[derive(Debug)]
pub(crate) struct HeroGoal {
    pub def: RunGoal,
    pub state: GoalState,
}

digest_fields!(HeroGoal { state } except { def });

#[derive(Debug)]
pub(crate) enum GoalState {
    /// The hero's team has killed this many of the goal's enemies.
    Counting(u16),
    /// An enemy on the first level must die. `lair` is where it was placed.
    Hunting {
        enemy: ThingId,
        lair: Tile,
    },
    /// An object or a prisoner waits on the first level for the hero to reach it.
    Waiting(Thing),
    Escorting(Escort),
    /// The goal will be met if the hero extracts.
    Carrying,
    Done,
    /// The goal cannot be met in this run.
    Lost,
}

/// A freed prisoner, who follows the hero.
#[derive(Debug)]
pub(crate) struct Escort {
    pub thing: Thing,
    /// The depth of the level that the prisoner is on.
    pub depth: u8,
    /// The tile on which the hero last stood, and the steps to it.
    pub hero_tile: Option<Tile>,
    pub route: DijkstraMap,
}

impl Escort {
    pub fn is_with(&self, hero: Point) -> bool {
        self.thing.position.within(hero, ESCORT_RANGE)
    }
}

impl HeroGoal {
    /// Returns the goal's object or prisoner, if it is on the level at `depth`.
    pub fn thing(&self, depth: u8) -> Option<Thing> {
        match &self.state {
            GoalState::Waiting(thing) if depth == 0 => Some(*thing),
            GoalState::Escorting(escort) if depth == escort.depth => Some(escort.thing),
            _ => None,
        }
    }

    /// Returns how far the run has advanced the goal, for a hero whose run ends at `position`.
    pub fn amount(&self, has_extracted: bool, position: Point) -> u32 {
        match &self.state {
            GoalState::Counting(kills) => (*kills).into(),
            GoalState::Escorting(escort) => (has_extracted && escort.is_with(position)).into(),
            GoalState::Carrying => has_extracted.into(),
            GoalState::Done => 1,
            GoalState::Hunting { .. } | GoalState::Waiting(_) | GoalState::Lost => 0,
        }
    }
}

impl Digest for GoalState {
    fn add_to(&self, hasher: &mut StateHasher) {
        match self {
            Self::Counting(kills) => kills.add_to(hasher.number(0)),
            Self::Hunting { enemy, .. } => enemy.add_to(hasher.number(1)),
            Self::Waiting(thing) => thing.add_to(hasher.number(2)),
            Self::Escorting(escort) => escort.thing.add_to(hasher.number(3)),
            Self::Carrying => _ = hasher.number(4),
            Self::Done => _ = hasher.number(5),
            Self::Lost => _ = hasher.number(6),
        }
    }
}

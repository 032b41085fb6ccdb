//! The tick counter, random streams and id allocators that every part of a dungeon shares.

use protocol::{Archetype, ItemId, Point, Thing};

use super::digest_fields;
use crate::core::entities::{ArchetypeTable, TransientIds};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::modes::dungeon::Setup;

/// The mutable state that the whole simulation shares: the current tick, the RNG streams and the id allocators.
pub(crate) struct SimContext {
    pub now: u32,
    pub loot_rng: Rng,
    pub ai_rng: Rng,
    pub combat_rng: Rng,
    pub boon_rng: Rng,
    pub archetypes: ArchetypeTable,
    transient_ids: TransientIds,
    next_item: ItemId,
}

digest_fields!(SimContext { now, loot_rng, ai_rng, combat_rng, boon_rng, next_item } except { archetypes, transient_ids });

impl SimContext {
    pub fn new(setup: &Setup) -> Self {
        Self {
            now: 0,
            loot_rng: Rng::new(setup.world_seed(), RngStream::Loot),
            ai_rng: Rng::new(setup.world_seed(), RngStream::Ai),
            combat_rng: Rng::new(setup.world_seed(), RngStream::Combat),
            boon_rng: Rng::new(setup.world_seed(), RngStream::Boon),
            archetypes: ArchetypeTable::default(),
            transient_ids: TransientIds::default(),
            next_item: setup.first_item,
        }
    }

    pub fn spawn(&mut self, archetype: Archetype, position: Point) -> Thing {
        self.archetypes.spawn(archetype, position, self.now)
    }

    /// Spawns a thing with an id that will be reused, so the thing must last only a few seconds.
    pub fn spawn_transient(&mut self, archetype: Archetype, position: Point) -> Thing {
        Thing {
            id: self.transient_ids.next(),
            archetype: self.archetypes.intern(archetype),
            position,
            pose_tick: self.now,
            ..Thing::default()
        }
    }

    pub fn allocate_item_id(&mut self) -> ItemId {
        self.next_item.0 += 1;
        ItemId(self.next_item.0 - 1)
    }
}

/// The random streams that generate levels.
pub(crate) struct MapRngs {
    pub map: Rng,
    /// Cages have their own stream, so that changing their odds affects nothing else.
    pub cages: Rng,
}

digest_fields!(MapRngs { map, cages });

impl MapRngs {
    pub fn new(seed: Seed) -> Self {
        Self { map: Rng::new(seed, RngStream::Map), cages: Rng::new(seed, RngStream::Cage) }
    }
}

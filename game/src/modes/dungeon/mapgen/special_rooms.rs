//! Chooses a level's special rooms, and furnishes them.

use std::sync::Arc;

use protocol::{Archetype, Role, Terrain, Tile, UsePrompt};

use super::populator::{Populator, is_in_the_open};
use crate::content::{Entrance, SpecialRoomDef};
use crate::core::rng::Rng;
use crate::modes::dungeon::level::doors::LeverTarget;
use crate::modes::dungeon::level::offers::Offer;
use crate::modes::dungeon::world::Rules;

/// The number of ordinary rooms that are never made special, so that the key, the compactor and a cage have a place.
const MIN_ORDINARY_ROOMS: usize = 3;

/// Picks the kinds of special room for a level of this size, each at most once.
pub(super) fn choose_kinds([columns, rows]: [u8; 2], rules: &Rules, rng: &mut Rng) -> Vec<Arc<SpecialRoomDef>> {
    let table = &rules.content.special_rooms;
    let extra = usize::from(rules.modifier_sum(|modifier| modifier.special_rooms));
    let count = usize::from(columns) * usize::from(rows) * usize::from(table.share) / 100 + extra;
    let mut unused: Vec<_> = table.rooms.values().filter(|_| rules.has_extras).cloned().collect();
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let Some(index) = rng.weighted(unused.iter().map(|kind| kind.weight).enumerate())
    {
        chosen.push(unused.remove(index));
    }
    chosen
}

impl Populator<'_> {
    /// Furnishes a room for each of `kinds`, as far as the map has rooms for them, and removes those rooms from
    /// `ordinary_rooms`.
    pub(super) fn place_special_rooms(&mut self, kinds: &[Arc<SpecialRoomDef>], ordinary_rooms: &mut Vec<usize>) {
        let mut side_rooms = self.layout.side_rooms.clone();
        let mut open_rooms: Vec<usize> =
            ordinary_rooms.iter().copied().filter(|it| !self.layout.goals.contains(it)).collect();
        open_rooms.drain(..open_rooms.len().min(MIN_ORDINARY_ROOMS));
        self.rng.shuffle(&mut open_rooms);
        for kind in kinds {
            let free_rooms = if kind.entrance == Entrance::Open { &mut open_rooms } else { &mut side_rooms };
            let Some(room) = free_rooms.pop() else { continue };
            ordinary_rooms.retain(|&other| other != room);
            self.level.plan.rooms[room].special = Some(kind.clone());
            self.level.plan.rooms[room].is_open_ground = false;
            self.shut_off(room, kind.entrance);
            self.furnish(room, kind);
        }
    }

    /// Places a lever in the nearest room to `room` that is not a dead end. Returns whether there was a place for it.
    pub(super) fn place_lever(&mut self, room: usize, opens: LeverTarget) -> bool {
        let centre = |room: usize| self.layout.rooms[room].centre().centre();
        let mut others: Vec<usize> = self.layout.through_rooms().filter(|&other| other != room).collect();
        others.sort_by_key(|&other| centre(room).distance(centre(other)));
        let Some(tile) = others.into_iter().find_map(|other| self.take_prominent_tile(other)) else { return false };
        self.level.doors.add_lever(tile, opens, self.sim);
        true
    }

    fn shut_off(&mut self, room: usize, entrance: Entrance) {
        match entrance {
            Entrance::Open => {}
            Entrance::Cracked => {
                let [_, outer] = self.layout.way_into(room);
                self.level.doors.add_cracked_wall(outer, &mut self.level.terrain, self.sim);
            }
            Entrance::Lever => {
                let [own, _] = self.layout.way_into(room);
                let prompt = UsePrompt::activate("Try").with_detail("A lever nearby lifts them.");
                let door = self.level.doors.bar(own, Some(prompt), &mut self.level.terrain, self.sim);
                if !self.place_lever(room, LeverTarget::Door(door)) {
                    self.level.doors.unbar(door, &mut self.level.terrain, self.sim.now);
                }
            }
        }
    }

    fn furnish(&mut self, room: usize, kind: &SpecialRoomDef) {
        let content = &self.rules.content;
        for id in &kind.offers {
            let Some(tile) = self.take_prominent_tile(room) else { break };
            let offer = Offer::new(&content.special_rooms.offers[id], room, tile, self.rules, self.rng, self.sim);
            self.level.offers.push(offer);
        }
        if let Some(art) = &kind.keeper
            && let Some(tile) = self.take_prominent_tile(room)
        {
            self.level.props.keepers.push(self.sim.spawn(Archetype::new(art, Role::Fixture), tile.centre()));
        }
        for &tier in &kind.chests {
            let Some(tile) = self.take_mark(room) else { break };
            self.level.loot.add_chest(self.level.lucky_tier(tier), tile.centre(), self.rules, self.sim);
        }
        if let Some(mimic) = &self.biome.mimic {
            for tile in self.pick_free_tiles(room, kind.mimics.into(), is_in_the_open) {
                self.spawn_enemy(&content.enemies[mimic], false, tile);
            }
        }
        for tile in self.pick_free_tiles(room, kind.kegs.into(), is_in_the_open) {
            self.level.props.add_keg(tile, self.sim);
        }
        // Traps stand on alternate rows and columns, so that there is always a safe tile to step to.
        let is_on_lattice = |_: &Terrain, tile: Tile| tile.x % 2 == 0 && tile.y % 2 == 0;
        let traps = [&self.biome.hazard, &self.biome.trap].map(|id| &content.traps[id]);
        for (tile, trap) in
            self.pick_free_tiles(room, kind.traps.into(), is_on_lattice).into_iter().zip(traps.iter().cycle())
        {
            self.level.props.add_trap(trap, tile, self.sim);
        }
        for _ in 0..kind.elites {
            self.spawn_guard(room);
        }
        self.spawn_packs(room, kind.packs.into());
    }
}

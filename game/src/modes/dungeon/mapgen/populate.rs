//! Populates a generated map with exits, chests, enemies, the boss, the vault and its key, traps and other props.

use std::sync::Arc;

use protocol::{Point, Rarity, TILE, Terrain, Tile, Zone};

use super::layout::{Layout, LayoutRequest};
use super::populator::{Populator, is_in_the_open};
use super::special_rooms;
use crate::content::{Biome, EnemyDef, Entrance, TICK_RATE, Tileset};
use crate::mode::Seat;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::doors::{Doors, is_across};
use crate::modes::dungeon::level::loot::{BOSS_CHEST_TIER, Seal};
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::{MapRngs, Rules, SimContext};
use crate::progression::animal::NewAnimal;

/// The chance that a room's first free mark gets a chest.
const CHEST_PERCENT: i32 = 75;
/// The chance that each of its other marks does.
const EXTRA_CHEST_PERCENT: i32 = 12;
/// The chance that a room has a shrine.
const SHRINE_PERCENT: i32 = 16;
/// The chance that a room's first chest is a mimic.
const MIMIC_PERCENT: i32 = 6;
/// The chance that a corridor tile has a trap, in thousandths.
const TRAP_PERMILLE: u32 = 18;
/// The minimum tier of a vault chest, before the portal's luck is added.
const VAULT_CHEST_TIER: u8 = 3;
/// A room whose `remoteness` (distance from the spawns, 0 to 100) is at least this rolls each chest's tier twice, and
/// keeps the better.
const RICH_ROOM_REMOTENESS: u32 = 51;

/// What one level is to be.
#[derive(Clone, Copy)]
pub(crate) struct LevelRequest<'a> {
    /// The biome's id.
    pub biome: &'a str,
    pub boss: &'a Arc<EnemyDef>,
    pub depth: u8,
    pub teams: usize,
}

/// Generates and populates one level.
pub(crate) fn generate_level(
    LevelRequest { biome, boss, depth, teams }: LevelRequest,
    rules: &Rules,
    objective: &dyn Objective,
    sim: &mut SimContext,
    rngs: &mut MapRngs,
) -> Level {
    let (biome, tileset) = &rules.content.biomes[biome];
    let has_stairs = depth + 1 < rules.ruleset.levels;
    let size = rules.ruleset.map_size(&rules.portal);
    let special = special_rooms::choose_kinds(size, rules, &mut rngs.map);
    let request = LayoutRequest {
        size,
        teams: if rules.has_shared_spawn { 1 } else { teams },
        goals: objective.goal_room_count(usize::from(rules.ruleset.exits) + usize::from(has_stairs)),
        side_rooms: special.iter().filter(|kind| kind.entrance != Entrance::Open).count(),
    };
    let layout = Layout::generate(tileset, request, &mut rngs.map);
    let mut level = empty_level(&layout, biome, tileset, depth, rules);
    let goal_rooms = layout.goals.iter().take(request.goals);
    let mut goals: Vec<Point> = goal_rooms.map(|&room| layout.rooms[room].centre().centre()).collect();
    objective.place_goals(&mut level, &mut goals, has_stairs, sim);
    level.add_stairs_and_exits(goals, rules, sim);

    let free_marks = layout.rooms.iter().map(|room| room.marked_tiles("chest").into_iter().rev().collect()).collect();
    let mut populator = Populator { level, layout: &layout, biome, rules, sim, rng: &mut rngs.map, free_marks };
    let mut ordinary_rooms = populator.shuffle_ordinary_rooms();
    populator.place_special_rooms(&special, &mut ordinary_rooms);
    if rules.collapse.is_some() {
        populator.prepare_collapse();
    }
    populator.populate(&ordinary_rooms, boss);
    populator.rng = &mut rngs.cages;
    if let Some(&room) = populator.rng.pick(&ordinary_rooms[..ordinary_rooms.len().div_ceil(2)]) {
        populator.place_cage(room);
    }
    populator.level
}

fn empty_level(layout: &Layout, biome: &Biome, tileset: &Tileset, depth: u8, rules: &Rules) -> Level {
    let subtitle = match &rules.modifiers[..] {
        _ if depth > 0 => format!("Depth {}", depth + 1),
        [] => String::new(),
        [modifier] => format!("{}: {}", modifier.name, modifier.text),
        [first, ..] if first.is_vow() => format!("Under {} vows", rules.modifiers.len()),
        [modifier, ..] => format!("{}, under vows: {}", modifier.name, modifier.text),
    };
    let light = rules.modifier_product(|modifier| modifier.light);
    let zone = Zone {
        name: biome.name.clone(),
        subtitle,
        depth,
        tick_rate: TICK_RATE as u8,
        ambient: tileset.ambient.map(|channel| (u32::from(channel) * light / 100) as u8),
        music: vec![biome.music.clone()],
        is_dark: !rules.is_map_revealed,
    };
    let mut level = Level::new(zone, layout.terrain.clone(), layout.floor_plan(), rules.level_tuning(depth));
    level.spawns = layout.spawns.iter().map(|&room| layout.rooms[room].centre().centre()).collect();
    level.centre = central_room_centre(layout);
    level.spawn_table = biome.enemies.iter().map(|(id, &weight)| (rules.content.enemies[id].clone(), weight)).collect();
    level.rubble_code = layout.rubble_code;
    level.doors = Doors::new(layout.doorway_codes);
    level
}

/// Returns the centre of the room nearest the middle of the map, other than a dead end.
fn central_room_centre(layout: &Layout) -> Point {
    let (width, height) = layout.terrain.size();
    let middle = Tile::new(i32::from(width) / 2, i32::from(height) / 2).centre();
    let centres = layout.through_rooms().map(|room| layout.rooms[room].centre().centre());
    centres.min_by_key(|centre| centre.distance(middle)).unwrap_or(middle)
}

impl Populator<'_> {
    /// Returns the rooms other than the spawns and the dead ends in random order, but with the easy ones last.
    fn shuffle_ordinary_rooms(&mut self) -> Vec<usize> {
        let layout = self.layout;
        let mut rooms: Vec<usize> = layout.through_rooms().filter(|room| !layout.spawns.contains(room)).collect();
        self.rng.shuffle(&mut rooms);
        rooms.sort_by_key(|&room| self.is_easy(room));
        rooms
    }

    /// Populates every room that is not special, and the corridors. The vault key and the compactor (a machine that buys
    /// items) should reward exploring, so they go in rooms from the front of `ordinary_rooms`, where the remote ones
    /// are.
    fn populate(&mut self, ordinary_rooms: &[usize], boss: &Arc<EnemyDef>) {
        let layout = self.layout;
        let key = ordinary_rooms.iter().copied().find(|room| !layout.goals.contains(room)).unwrap_or(layout.spawns[0]);
        if let Some(&room) = ordinary_rooms.get(1).or(ordinary_rooms.first())
            && self.rng.percent(self.rules.portal.compactor_chance.into())
            && let Some(tile) = self.take_mark(room)
        {
            self.level.props.add_compactor(tile, self.sim);
        }
        for room in 0..layout.rooms.len() {
            if room == layout.boss_room {
                self.populate_boss_room(room, boss);
            } else if room == layout.vault {
                self.populate_vault(room);
            } else if self.level.plan.rooms[room].special.is_none() {
                self.populate_room(room);
            }
        }
        self.place_key(key);
        self.place_corridor_traps();
    }

    fn populate_room(&mut self, room: usize) {
        let is_spawn = self.layout.rooms[room].remoteness == 0;
        let mut marks = std::mem::take(&mut self.free_marks[room]);
        match marks.pop() {
            // A spawn room always has a chest, so that players can learn to loot in safety.
            Some(tile) if is_spawn => self.place_chest(tile, room, 0),
            Some(tile) => self.fill_first_mark(tile, room),
            None => {}
        }
        for tile in marks {
            if self.rng.percent(EXTRA_CHEST_PERCENT) {
                self.place_chest(tile, room, 0);
            }
        }
        self.place_breakables(room);
        if !is_spawn {
            self.spawn_packs(room, 100);
            self.place_room_traps(room);
        }
    }

    /// Places a shrine, a mimic, a chest or nothing.
    fn fill_first_mark(&mut self, tile: Tile, room: usize) {
        let content = &self.rules.content;
        let shrines: Vec<_> = content.shrines.values().collect();
        if let Some(shrine) = self.rng.pick(&shrines)
            && self.rng.percent(SHRINE_PERCENT)
        {
            self.block_tile(tile);
            self.level.props.add_shrine(shrine, tile, self.sim);
        } else if let Some(mimic) = self.biome.mimic.as_ref().filter(|_| !self.is_easy(room))
            && self.rng.percent(MIMIC_PERCENT + i32::from(self.rules.modifier_sum(|modifier| modifier.mimic_chance)))
        {
            self.spawn_enemy(&content.enemies[mimic], false, tile);
        } else if self.rng.percent(CHEST_PERCENT) {
            self.place_chest(tile, room, 0);
        }
    }

    fn populate_boss_room(&mut self, room: usize, boss: &Arc<EnemyDef>) {
        self.spawn_enemy(boss, false, self.layout.rooms[room].centre());
        if let Some(tile) = self.take_mark(room) {
            self.level.loot.add_sealed_chest(BOSS_CHEST_TIER, Seal::Boss, tile.centre(), self.rules, self.sim);
        }
    }

    fn populate_vault(&mut self, room: usize) {
        for tile in std::mem::take(&mut self.free_marks[room]) {
            self.place_chest(tile, room, VAULT_CHEST_TIER);
        }
        self.place_breakables(room);
        let [gate, _] = self.layout.way_into(room);
        for tile in gate {
            let art = if is_across(gate) { "gate.across" } else { "gate.along" };
            self.level.props.add_gate(art, tile, self.level.terrain.code(tile), self.sim);
            self.block_tile(tile);
        }
    }

    /// Places the vault key in the middle of a room, with an elite to guard it unless that is a spawn room.
    fn place_key(&mut self, room: usize) {
        let placed = &self.layout.rooms[room];
        self.level.loot.add_key(placed.centre().centre(), self.sim);
        if placed.remoteness > 0 {
            self.spawn_guard(room);
        }
    }

    fn place_cage(&mut self, room: usize) {
        let odds = self.rules.portal.cage;
        let Some(rarity) = self.rng.weighted(Rarity::ALL.into_iter().zip(odds.rarity)) else { return };
        if !self.rng.percent(odds.chance.into()) {
            return;
        }
        let mut taken: Vec<Point> = self.level.props.things(Seat(0)).map(|thing| thing.position).collect();
        taken.push(self.layout.rooms[room].centre().centre());
        let is_clear = |terrain: &Terrain, tile: Tile| {
            is_in_the_open(terrain, tile) && taken.iter().all(|it| !it.within(tile.centre(), 2 * TILE))
        };
        for tile in self.pick_free_tiles(room, 1, is_clear) {
            let animal = NewAnimal::roll_wild(rarity, &self.rules.content, self.rng);
            self.level.props.add_cage(animal, tile, self.sim);
        }
    }

    /// Places traps in corridors. A corridor is at least two tiles wide, so a pressure plate never blocks it.
    fn place_corridor_traps(&mut self) {
        for &tile in &self.layout.corridor_tiles {
            let things = self.level.props.things(Seat(0)).map(|thing| thing.position);
            let mut others = things.chain(self.level.spawns.iter().copied());
            if self.rng.below(1000) < TRAP_PERMILLE && others.all(|other| !other.within(tile.centre(), 4 * TILE)) {
                drop(others);
                self.level.props.add_trap(&self.rules.content.traps[&self.biome.trap], tile, self.sim);
            }
        }
    }

    /// Places a chest, whose tier is always below that of the boss's chest.
    fn place_chest(&mut self, tile: Tile, room: usize, min_tier: u8) {
        let tiers = (0u8..).zip(&self.rules.content.loot.chest).map(|(tier, chest)| (tier, chest.weight));
        let mut best = min_tier;
        for _ in 0..=self.layout.rooms[room].remoteness / RICH_ROOM_REMOTENESS {
            best = best.max(self.rng.weighted(tiers.clone()).unwrap_or(0));
        }
        let tier = self.level.lucky_tier(best.min(BOSS_CHEST_TIER - 1));
        self.block_tile(tile);
        self.level.loot.add_chest(tier, tile.centre(), self.rules, self.sim);
    }

    /// Places breakables along the room's walls.
    fn place_breakables(&mut self, room: usize) {
        let by_a_wall =
            |terrain: &Terrain, tile: Tile| tile.around(1).filter(|&near| terrain.kind(near).wall).count() >= 3;
        let count = self.rng.between(1, 4);
        for tile in self.pick_free_tiles(room, count, by_a_wall) {
            self.level.props.add_breakable(&self.biome.breakable, tile, self.sim);
        }
    }

    /// Places traps on open floor, with space to walk around them, and away from the room's centre, where an exit may
    /// be.
    fn place_room_traps(&mut self, room: usize) {
        let centre = self.layout.rooms[room].centre().centre();
        let is_suitable =
            |terrain: &Terrain, tile: Tile| is_in_the_open(terrain, tile) && !tile.centre().within(centre, 3 * TILE);
        let count = self.rng.between(-1, 2) + i32::from(self.rules.modifier_sum(|modifier| modifier.traps));
        for tile in self.pick_free_tiles(room, count, is_suitable) {
            self.level.props.add_trap(&self.rules.content.traps[&self.biome.hazard], tile, self.sim);
        }
    }
}

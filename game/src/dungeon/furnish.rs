//! Populates a generated map with exits, chests, enemies, the boss, the vault and its key, traps and other props.

use std::sync::Arc;

use protocol::{Angle, Point, Rarity, TILE, Terrain, Tile, Victory, Zone};

use super::enemy::Enemy;
use super::layout::{Layout, Site};
use super::level::Level;
use super::rules::{Rules, Stage};
use crate::animal::Foundling;
use crate::chance::Dice;
use crate::content::{Biome, Species, TICK_RATE, block};
use crate::mode::Seat;

const CHEST_PERCENT: i32 = 75;
/// The chance that a room has a shrine.
const SHRINE_PERCENT: i32 = 16;
/// The chance that a chest is a mimic.
const MIMIC_PERCENT: i32 = 6;
/// The chance that a corridor tile has a trap, in thousandths.
const TRAP_PERMILLE: u32 = 18;
/// Rooms with a lower remoteness than this are easy: they get half the minimum number of packs, and no elites.
const GENTLE: u32 = 35;
/// The minimum tier of a vault chest, before the portal's luck is added.
const VAULT_LOOK: u8 = 3;
const BOSS_LOOK: u8 = 7;

/// Generates and populates one level. Cages have their own RNG, so that changing their odds affects nothing else.
pub(super) fn furnish(
    biome: &str,
    depth: u8,
    teams: usize,
    rules: &Rules,
    stage: &mut Stage,
    [dice, cages]: [&mut Dice; 2],
) -> Level {
    let (kind, tileset) = &rules.content.biomes[biome];
    let has_stairs = depth + 1 < rules.ruleset.levels;
    let (is_a_delve, exits) = (rules.has(|it| it.wins == Victory::Treasure), usize::from(rules.ruleset.exits));
    let goals = if is_a_delve { 1 } else { exits + usize::from(has_stairs) };
    let starts = if rules.has(|arena| arena.one_start) { 1 } else { teams };
    let layout = Layout::generate(tileset, rules.ruleset.rooms(&rules.portal), starts, goals, dice);
    let centre = |&room: &usize| layout.rooms[room].centre().centre();
    let (name, ambient, music) = (kind.name.clone(), tileset.ambient, vec![kind.music.clone()]);
    let zone =
        Zone { name, depth, tick_rate: TICK_RATE as u8, ambient, music, dark: !rules.has(|arena| arena.charted) };
    let (width, height) = layout.terrain.size();
    let middle = Tile::new(i32::from(width) / 2, i32::from(height) / 2).centre();
    let open = (0..layout.rooms.len()).filter(|room| ![layout.lair, layout.vault].contains(room));
    let heart = open.map(|room| centre(&room)).min_by_key(|room| room.distance(middle)).unwrap_or(middle);
    let mut level = Level::new(zone, layout.terrain.clone(), layout.spawns.iter().map(centre).collect(), heart);
    let mut ways = layout.goals.iter().take(goals).map(centre).collect::<Vec<_>>();
    if is_a_delve {
        ways.push(level.spawns[0]);
        if !has_stairs {
            level.treasure.add_prize(ways.remove(0), stage);
        }
    }
    // Only a race's last level has a way out.
    ways.truncate(if has_stairs && rules.has(|arena| arena.wins == Victory::Exit) { 1 } else { ways.len() });
    level.add_ways(ways.into_iter(), has_stairs, stage);

    let mut furnisher = Furnisher { level, biome: kind, rules, stage, dice };
    let is_plain = |room: &usize| !layout.spawns.contains(room) && ![layout.lair, layout.vault].contains(room);
    let mut plain: Vec<usize> = (0..layout.rooms.len()).filter(is_plain).collect();
    furnisher.dice.shuffle(&mut plain);
    // The key and the compactor should reward exploring, so each gets a remote room if there is one.
    plain.sort_by_key(|&room| layout.rooms[room].remoteness < GENTLE);
    let key = plain.iter().copied().find(|room| !layout.goals.contains(room)).unwrap_or(layout.spawns[0]);
    let compactor =
        plain.get(1).or(plain.first()).filter(|_| furnisher.dice.percent(rules.portal.compactor_chance.into()));
    for (room, site) in layout.rooms.iter().enumerate() {
        match room {
            _ if room == layout.lair => furnisher.lair(site),
            _ if room == layout.vault => furnisher.vault(site, layout.gate),
            _ => furnisher.room(site, compactor == Some(&room)),
        }
    }
    furnisher.key(&layout.rooms[key]);
    furnisher.passages(&layout.passages);
    furnisher.dice = cages;
    let far = plain.len().div_ceil(2);
    if let Some(&room) = furnisher.dice.pick(&plain[..far]) {
        furnisher.cage(&layout.rooms[room]);
    }
    furnisher.level
}

struct Furnisher<'a> {
    level: Level,
    biome: &'a Biome,
    rules: &'a Rules,
    stage: &'a mut Stage,
    dice: &'a mut Dice,
}

impl Furnisher<'_> {
    fn room(&mut self, site: &Site, has_compactor: bool) {
        let (content, is_spawn) = (&self.rules.content, site.remoteness == 0);
        let mimic = self.biome.mimic.as_ref().filter(|_| site.remoteness >= GENTLE).map(|id| &content.enemies[id]);
        let shrines: Vec<_> = content.shrines.values().collect();
        for (nth, tile) in site.marks("chest").into_iter().enumerate() {
            if nth == 0 && has_compactor {
                self.block(tile);
                self.level.fixtures.add_compactor(tile, self.stage);
            } else if nth == 0 && is_spawn {
                // A spawn room always has a chest, so that players can learn to loot in safety.
                self.chest(tile, site, 0);
            } else if let Some(shrine) =
                self.dice.pick(&shrines).filter(|_| nth == 0 && self.dice.percent(SHRINE_PERCENT))
            {
                self.block(tile);
                self.level.fixtures.add_shrine(shrine, tile, self.stage);
            } else if let Some(mimic) = mimic.filter(|_| self.dice.percent(MIMIC_PERCENT)) {
                self.enemy(mimic, false, tile.centre());
            } else if self.dice.percent(CHEST_PERCENT / (1 + 2 * nth as i32)) {
                self.chest(tile, site, 0);
            }
        }
        self.breakables(site);
        if !is_spawn {
            self.garrison(site);
            self.hazards(site);
        }
    }

    fn lair(&mut self, site: &Site) {
        self.enemy(&self.rules.content.bosses[&self.biome.boss], false, site.centre().centre());
        let tile = site.marks("chest")[0];
        self.block(tile);
        self.level.treasure.add_sealed_chest(BOSS_LOOK, tile.centre(), self.rules, self.stage);
    }

    fn vault(&mut self, site: &Site, gate: [Tile; 2]) {
        site.marks("chest").into_iter().for_each(|tile| self.chest(tile, site, VAULT_LOOK));
        self.breakables(site);
        for tile in gate {
            let art = if gate[0].y == gate[1].y { "gate.across" } else { "gate.along" };
            self.level.fixtures.add_gate(art, tile, self.level.terrain.code(tile), self.stage);
            self.block(tile);
        }
    }

    /// Places the vault key in the middle of a room, with an elite to guard it unless that is a spawn room.
    fn key(&mut self, site: &Site) {
        self.level.treasure.add_key(site.centre().centre(), self.stage);
        if let Some(species) = self.species().filter(|_| site.remoteness > 0) {
            self.enemy(&species, true, site.centre().centre());
        }
    }

    fn cage(&mut self, site: &Site) {
        let odds = self.rules.portal.cage;
        let rarity = self.dice.weighted(Rarity::ALL.into_iter().zip(odds.rarity));
        let Some(rarity) = rarity.filter(|_| self.dice.percent(odds.chance.into())) else { return };
        let taken: Vec<Point> = self.level.fixtures.things(Seat(0)).map(|thing| thing.position).collect();
        let is_clear = |terrain: &Terrain, tile: Tile| {
            let is_open = tile.around(1).all(|near| !terrain.kind(near).solid);
            is_open && taken.iter().chain([&site.centre().centre()]).all(|it| !it.within(tile.centre(), 2 * TILE))
        };
        for tile in self.bare_tiles(site, 1, is_clear) {
            let captive = Foundling::wild(rarity, &self.rules.content, self.dice);
            self.level.fixtures.add_cage(captive, tile, self.stage);
        }
    }

    /// Places traps in corridors. A corridor is two tiles wide, so a pressure plate never blocks it.
    fn passages(&mut self, tiles: &[Tile]) {
        for &tile in tiles {
            let things = self.level.fixtures.things(Seat(0)).map(|thing| thing.position);
            let is_lone =
                things.chain(self.level.spawns.iter().copied()).all(|other| !other.within(tile.centre(), 4 * TILE));
            if self.dice.below(1000) < TRAP_PERMILLE && is_lone {
                self.level.fixtures.add_trap(&self.rules.content.traps[&self.biome.trap], tile, self.stage);
            }
        }
    }

    /// Places a chest. The remote half of the map rolls the tier twice and keeps the better. The tier is always below
    /// that of the boss's chest.
    fn chest(&mut self, tile: Tile, site: &Site, least: u8) {
        let looks = (0u8..).zip(&self.rules.content.loot.chest).map(|(look, chest)| (look, chest.weight));
        let best = (0..=site.remoteness / 51).filter_map(|_| self.dice.weighted(looks.clone())).max().unwrap_or(0);
        let look = best.max(least).saturating_add(self.rules.portal.luck).min(BOSS_LOOK - 1);
        self.block(tile);
        self.level.treasure.add_chest(look, tile.centre(), self.rules, self.stage);
    }

    fn garrison(&mut self, site: &Site) {
        let (packs, is_gentle) = (self.rules.portal.packs, site.remoteness < GENTLE);
        let mut posts = site.marks("enemy");
        self.dice.shuffle(&mut posts);
        posts.truncate(if is_gentle { packs.0.div_ceil(2).into() } else { packs.roll(self.dice) as usize });
        for post in posts {
            let Some(species) = self.species() else { break };
            let has_elite = self.dice.percent(self.rules.portal.elite_chance.into()) && !is_gentle;
            for member in 0..species.pack.roll(self.dice) {
                self.enemy(
                    &species,
                    has_elite && member == 0,
                    post.centre() + Angle((member * 75) as u8).times(TILE / 6),
                );
            }
        }
    }

    fn species(&mut self) -> Option<Arc<Species>> {
        let id = self.dice.weighted(self.biome.enemies.iter().map(|(id, &weight)| (id, weight)))?;
        Some(self.rules.content.enemies[id].clone())
    }

    fn enemy(&mut self, species: &Arc<Species>, is_elite: bool, at: Point) {
        let elites: Vec<_> = self.rules.content.elites.values().collect();
        let elite = self.dice.pick(&elites).copied().filter(|_| is_elite);
        self.level.enemies.push(Enemy::new(species, elite, self.rules.strength, at, self.stage));
    }

    /// Places breakables along the room's walls.
    fn breakables(&mut self, site: &Site) {
        let by_a_wall =
            |terrain: &Terrain, tile: Tile| tile.around(1).filter(|&near| terrain.kind(near).wall).count() >= 3;
        let count = self.dice.between(1, 4);
        for tile in self.bare_tiles(site, count, by_a_wall) {
            self.level.fixtures.add_breakable(&self.biome.breakable, tile, self.stage);
        }
    }

    /// Places traps on open floor, with space to walk around them, and away from the room's centre, where an exit may
    /// be.
    fn hazards(&mut self, site: &Site) {
        let in_the_open = |terrain: &Terrain, tile: Tile| {
            tile.around(1).all(|near| !terrain.kind(near).solid)
                && !tile.centre().within(site.centre().centre(), 3 * TILE)
        };
        let count = self.dice.between(-1, 2);
        for tile in self.bare_tiles(site, count, in_the_open) {
            self.level.fixtures.add_trap(&self.rules.content.traps[&self.biome.hazard], tile, self.stage);
        }
    }

    /// Returns up to `count` random empty tiles that pass `is_suitable`.
    fn bare_tiles(&mut self, site: &Site, count: i32, suit: impl Fn(&Terrain, Tile) -> bool) -> Vec<Tile> {
        let terrain = &*self.level.terrain;
        let is_bare = |&tile: &Tile| !terrain.kind(tile).solid && terrain.kind(tile).prop.is_none();
        let mut tiles: Vec<Tile> = site.unmarked().filter(is_bare).filter(|&tile| suit(terrain, tile)).collect();
        self.dice.shuffle(&mut tiles);
        tiles.truncate(count.max(0) as usize);
        tiles
    }

    fn block(&mut self, tile: Tile) {
        block(Arc::make_mut(&mut self.level.terrain), tile).expect("the content check fits a biome into one legend");
    }
}

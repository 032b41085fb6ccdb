//! Parses and validates the text maps: the town, and each biome's room templates. `docs/art.md` describes the format.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use protocol::{DijkstraMap, Terrain, Tile, TileKind};
use serde::Deserialize;

use super::layout_plan::LayoutPlan;
use super::location::Location;
use super::source::ContentError;
use super::spec::FileSpec;
use super::units::{Colour, Light};

pub(super) const TOWN_MAP: FileSpec = FileSpec {
    grids: &["ground|props"],
    ..FileSpec::new("maps/hollow.toml", &["ambient", "legend/ground/*/art", "legend/props/*/art|flat|light"])
};
/// The content digest covers whether a prop has `art`, because the map generator places things only on tiles with no
/// prop art.
pub(super) const BIOME_MAPS: FileSpec = FileSpec {
    presence_only: &["legend/props/*/art"],
    grids: &["room/ground|props"],
    ..FileSpec::new("maps/", &["ambient|cave_in", "legend/ground/*/art", "legend/props/*/flat|light", "room/name"])
};

pub const MAX_ROOM_SIZE: (i32, i32) = (17, 13);
const NO_PROP: char = '.';
const DEFAULT_RUBBLE_ART: &str = "cave_in";
const TOO_MANY_KINDS: &str = "the map has more than 255 different pairs of ground and prop";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TownFile {
    ambient: Colour,
    legend: Legend,
    ground: String,
    props: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BiomeFile {
    ambient: Colour,
    legend: Legend,
    rock: char,
    corridor: char,
    corridor_light: char,
    corridor_clutter: String,
    cave_in: Option<String>,
    #[serde(default)]
    plan: LayoutPlan,
    room: Vec<RoomDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct RoomDef {
    name: String,
    role: Option<RoomRole>,
    ground: String,
    props: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RoomRole {
    Lair,
    Vault,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Legend {
    ground: BTreeMap<char, Ground>,
    props: BTreeMap<char, Prop>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Ground {
    art: String,
    wall: bool,
    solid: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Prop {
    art: Option<String>,
    solid: bool,
    flat: bool,
    light: Option<Light>,
    mark: Option<String>,
}

/// A parsed map: its terrain and its named marker tiles.
#[derive(Debug)]
pub struct MapTemplate {
    pub terrain: Terrain,
    markers: Vec<(String, Tile)>,
}

impl MapTemplate {
    pub fn markers<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Tile> + 'a {
        self.markers.iter().filter(move |(mark, _)| mark == name).map(|&(_, tile)| tile)
    }

    pub fn has_marker(&self, tile: Tile) -> bool {
        self.markers.iter().any(|&(_, marked)| marked == tile)
    }
}

#[derive(Debug)]
pub struct TownMap {
    pub ambient: [u8; 3],
    pub template: MapTemplate,
}

/// A room template, with its centre and the door on each side.
#[derive(Debug)]
pub struct Room {
    pub template: MapTemplate,
    pub centre: Tile,
    pub north: Tile,
    pub east: Tile,
    pub south: Tile,
    pub west: Tile,
}

/// The tiles and room templates that a biome's levels are built from.
#[derive(Debug)]
pub struct Tileset {
    pub ambient: [u8; 3],
    pub rock: TileKind,
    pub lit_rock: TileKind,
    pub corridor: TileKind,
    pub clutter: Vec<TileKind>,
    /// What is left of a tile that has caved in.
    pub rubble: TileKind,
    pub plan: LayoutPlan,
    pub rooms: Vec<Room>,
    pub boss_room: Room,
    /// The locked treasure room.
    pub vault: Room,
}

/// Makes a tile solid, for example under a chest or a shopkeeper. Returns `None` if the terrain's legend is full.
pub fn make_solid(terrain: &mut Terrain, tile: Tile) -> Option<()> {
    let code = terrain.intern_kind(&TileKind { solid: true, ..terrain.kind(tile).clone() })?;
    terrain.set(tile, code);
    Some(())
}

impl Legend {
    fn tile_kind(&self, ground: char, prop: char) -> Result<(TileKind, Option<String>), String> {
        let floor = self.ground.get(&ground).ok_or_else(|| format!("the ground '{ground}' is not in the legend"))?;
        let known = if prop == NO_PROP { Some(Prop::default()) } else { self.props.get(&prop).cloned() };
        let Prop { art, solid, flat, light, mark } =
            known.ok_or_else(|| format!("the prop '{prop}' is not in the legend"))?;
        let wall = floor.wall;
        let solid = solid || floor.solid || wall;
        Ok((
            TileKind {
                ground: floor.art.clone(),
                prop: art,
                is_prop_flat: flat,
                solid,
                wall,
                glow: light.map(Into::into),
            },
            mark,
        ))
    }

    fn parse_template(&self, ground: &str, props: &str) -> Result<MapTemplate, String> {
        let grid =
            |text: &str| -> Vec<Vec<char>> { text.split_whitespace().map(|row| row.chars().collect()).collect() };
        let ground = grid(ground);
        let props = grid(props);
        let width = ground.first().map_or(0, Vec::len);
        if ground.len() != props.len() || ground.iter().chain(&props).any(|row| row.len() != width) {
            return Err("the ground and the props must be rectangles of one size".into());
        }
        let side = |length| u8::try_from(length).or(Err("a map is at most 255 tiles across"));
        let mut template =
            MapTemplate { terrain: Terrain::new(side(width)?, side(ground.len())?), markers: Vec::new() };
        let mut codes = BTreeMap::new();
        for tile in template.terrain.tiles() {
            let keys = (ground[tile.y as usize][tile.x as usize], props[tile.y as usize][tile.x as usize]);
            if let Entry::Vacant(entry) = codes.entry(keys) {
                let (kind, mark) = self.tile_kind(keys.0, keys.1)?;
                entry.insert((template.terrain.intern_kind(&kind).ok_or(TOO_MANY_KINDS)?, mark));
            }
            let (code, mark) = &codes[&keys];
            template.terrain.set(tile, *code);
            if let Some(mark) = mark {
                template.markers.push((mark.clone(), tile));
            }
        }
        Ok(template)
    }
}

impl TownFile {
    pub(super) fn has_mark(&self, mark: &str) -> bool {
        self.legend.parse_template(&self.ground, &self.props).is_ok_and(|map| map.markers(mark).next().is_some())
    }

    /// Builds the town map. `places` gives the name of each required marker, and whether to make its tile solid.
    pub(super) fn build<'a>(&self, places: impl Iterator<Item = (&'a str, bool)>) -> Result<TownMap, String> {
        let mut template = self.legend.parse_template(&self.ground, &self.props)?;
        let spawn = template.markers("spawn").next().ok_or("the town has no mark \"spawn\"")?;
        let mut place_tiles = Vec::new();
        for (id, occupied) in places {
            let tile = template.markers(id).next().ok_or_else(|| format!("the town has no mark \"{id}\""))?;
            if occupied {
                make_solid(&mut template.terrain, tile).ok_or(TOO_MANY_KINDS)?;
            }
            place_tiles.push((id, tile));
        }
        let distances = DijkstraMap::from_walkable(&template.terrain, [spawn], u16::MAX);
        match place_tiles.into_iter().find(|&(_, tile)| !distances.can_approach(tile)) {
            Some((id, _)) => Err(format!("the mark \"{id}\" cannot be reached from the spawn")),
            None => Ok(TownMap { ambient: self.ambient.0, template }),
        }
    }
}

impl BiomeFile {
    pub(super) fn build(&self, file: Location) -> Result<Tileset, ContentError> {
        let kind = |key, ground, prop| match self.legend.tile_kind(ground, prop) {
            Ok((kind, _)) => Ok(kind),
            Err(cause) => Err(file.key(key).error(cause)),
        };
        let build_room = |(at, def): (Location, &RoomDef)| {
            let room = self.legend.parse_template(&def.ground, &def.props).and_then(validate_room);
            room.map_err(|cause| at.key("name").error(format!("in the room \"{}\", {cause}", def.name)))
        };
        let with_role = |role| file.key("room").items(&self.room).filter(move |(_, def)| def.role == role);
        let special = |role, word: &str| {
            let missing = || file.key("room").error(format!("one room must have role = \"{word}\""));
            with_role(Some(role)).next().ok_or_else(missing).and_then(build_room)
        };
        let clutter = self.corridor_clutter.chars().map(|prop| kind("corridor_clutter", self.corridor, prop));
        let tileset = Tileset {
            ambient: self.ambient.0,
            rock: kind("rock", self.rock, NO_PROP)?,
            lit_rock: kind("corridor_light", self.rock, self.corridor_light)?,
            corridor: kind("corridor", self.corridor, NO_PROP)?,
            clutter: clutter.collect::<Result<_, _>>()?,
            rubble: TileKind {
                ground: self.cave_in.as_deref().unwrap_or(DEFAULT_RUBBLE_ART).into(),
                solid: true,
                ..TileKind::default()
            },
            plan: self.plan,
            rooms: with_role(None).map(build_room).collect::<Result<_, _>>()?,
            boss_room: special(RoomRole::Lair, "lair")?,
            vault: special(RoomRole::Vault, "vault")?,
        };
        file.key("room").require(!tileset.rooms.is_empty(), "a biome needs at least one room with no role")?;
        let is_corridor_open = !tileset.corridor.solid && tileset.clutter.iter().all(|kind| !kind.solid);
        let cause = "rock must be a wall, and a corridor and its clutter must not be solid";
        file.key("rock").require(tileset.rock.wall && is_corridor_open, cause)?;
        file.key("plan").key("margin").require((2..=4).contains(&self.plan.margin), "a margin is 2 to 4 tiles")?;
        file.key("legend").require(tileset.fits_one_legend(), TOO_MANY_KINDS)?;
        Ok(tileset)
    }
}

impl Tileset {
    /// Returns whether every tile kind that a level could use fits in one `Terrain` legend.
    fn fits_one_legend(&self) -> bool {
        let rooms = || self.rooms.iter().chain([&self.boss_room, &self.vault]);
        let under_gate = TileKind { solid: true, ..self.corridor.clone() };
        let under_chests = rooms().flat_map(|room| {
            room.template
                .markers("chest")
                .map(|tile| TileKind { solid: true, ..room.template.terrain.kind(tile).clone() })
        });
        let drawn = rooms().flat_map(|room| room.template.terrain.legend());
        let drawn = drawn
            .chain([&self.rock, &self.lit_rock, &self.corridor, &self.rubble, &under_gate])
            .chain(&self.clutter)
            .cloned();
        let mut legend = Terrain::new(0, 0);
        drawn.chain(under_chests).all(|kind| legend.intern_kind(&kind).is_some())
    }
}

/// Checks a room's size, markers and reachability, and builds the `Room` with its centre and doors. If every room
/// passes, every level is connected, whichever rooms and doors it uses.
fn validate_room(template: MapTemplate) -> Result<Room, String> {
    let [width, height] = <[u8; 2]>::from(template.terrain.size()).map(i32::from);
    if width > MAX_ROOM_SIZE.0 || height > MAX_ROOM_SIZE.1 {
        return Err(format!("the size is more than {}x{}", MAX_ROOM_SIZE.0, MAX_ROOM_SIZE.1));
    }
    let door = |side: &str, on_side: &dyn Fn(Tile) -> bool| {
        template.markers("door").find(|&tile| on_side(tile)).ok_or_else(|| format!("the {side} edge has no door"))
    };
    let north = door("north", &|tile| tile.y == 0)?;
    let south = door("south", &|tile| tile.y == height - 1)?;
    let west = door("west", &|tile| tile.x == 0)?;
    let east = door("east", &|tile| tile.x == width - 1)?;
    let centre = template.markers("centre").next().ok_or("there is no mark \"centre\"")?;
    if template.markers("chest").next().is_none() || template.markers("enemy").next().is_none() {
        return Err("there must be marks for a chest and for enemies".into());
    }

    let mut with_chests = template.terrain.clone();
    for tile in template.markers("chest") {
        make_solid(&mut with_chests, tile).ok_or(TOO_MANY_KINDS)?;
    }
    let distances = DijkstraMap::from_walkable(&with_chests, [centre], u16::MAX);
    let inside_doors = [north.offset(0, 1), south.offset(0, -1), west.offset(1, 0), east.offset(-1, 0)];
    let unreachable_tile =
        (inside_doors.into_iter().chain(template.markers("enemy")).find(|&tile| distances.distance(tile).is_none()))
            .or_else(|| template.markers("chest").find(|&tile| !distances.can_approach(tile)));
    match unreachable_tile {
        Some(Tile { x, y }) => Err(format!("column {} of row {} cannot be reached from the centre", x + 1, y + 1)),
        None => Ok(Room { template, centre, north, east, south, west }),
    }
}

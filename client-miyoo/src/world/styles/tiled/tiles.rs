//! Draws the tile map: autotiled floors and walls, and their props and lights. `docs/art.md` has the rules.

use std::array::from_fn;

use protocol::{SceneryProp, Terrain, Tile, TileKind, Visibility};

use super::lighting::add_light;
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Layer, Primitive, TILE_PIXELS, VIEW_TILES, WorldDrawList};
use crate::world::noise::hash_pair;
use crate::world::view::{PointLight, WorldView};

/// How far to the west, east or north of the view a prop or light can be and still show.
const OVERHANG_TILES: i32 = 6;
const SOUTH_OVERHANG_TILES: i32 = 7;
/// The sides of a tile, clockwise from north, so that corner `n` lies between sides `n` and `n + 1`.
const SIDES: [(&str, (i32, i32)); 4] = [("n", (0, -1)), ("e", (1, 0)), ("s", (0, 1)), ("w", (-1, 0))];
const CORNERS: [(&str, (i32, i32)); 4] = [("ne", (1, -1)), ("se", (1, 1)), ("sw", (-1, 1)), ("nw", (-1, -1))];

struct Surface {
    sprite: Sprite,
    edges: Option<Edges>,
}

/// The sprites drawn where a floor or wall surface borders a different one, in the order of `SIDES` and `CORNERS`.
struct Edges {
    sides: [Option<Sprite>; 4],
    outer_corners: [Option<Sprite>; 4],
    inner_corners: [Option<Sprite>; 4],
}

impl Surface {
    fn new(art: &str, atlas: &Atlas) -> Self {
        let find = |prefix: &str, directions: [(&str, _); 4]| {
            directions.map(|(direction, _)| atlas.find_suffixed(art, format_args!("{prefix}{direction}")))
        };
        let edges =
            Edges { sides: find("", SIDES), outer_corners: find("out_", CORNERS), inner_corners: find("in_", CORNERS) };
        let has_edges = [edges.sides, edges.outer_corners, edges.inner_corners].iter().flatten().any(Option::is_some);
        Self { sprite: atlas.sprite(art), edges: has_edges.then_some(edges) }
    }
}

struct TileArt {
    /// The floor, or a wall's top.
    surface: Surface,
    /// A wall's front, or `None` for a floor.
    face: Option<Surface>,
    prop: Option<Prop>,
    has_light: bool,
}

struct Prop {
    sprite: Sprite,
    layer: Layer,
}

impl TileArt {
    fn new(kind: &TileKind, atlas: &Atlas) -> Self {
        let part = |part| Surface::new(&format!("{}.{part}", kind.ground), atlas);
        let layer = if kind.is_prop_flat { Layer::Floor } else { Layer::Standing };
        Self {
            surface: if kind.wall { part("top") } else { Surface::new(&kind.ground, atlas) },
            face: kind.wall.then(|| part("face")),
            prop: kind.prop.as_ref().map(|art| Prop { sprite: atlas.sprite(art), layer }),
            has_light: kind.glow.is_some(),
        }
    }

    fn is_wall(&self) -> bool {
        self.face.is_some()
    }

    /// Returns the surface to draw, given the tile to the south. A wall shows its face if that tile is a floor, and
    /// otherwise its top.
    fn surface_above(&self, south: Option<&Self>) -> &Surface {
        self.face.as_ref().filter(|_| south.is_some_and(|south| !south.is_wall())).unwrap_or(&self.surface)
    }
}

/// The art for each tile kind in a terrain's legend.
#[derive(Default)]
pub(super) struct Tileset(Vec<TileArt>);

impl Tileset {
    pub fn new(terrain: &Terrain, atlas: &Atlas) -> Self {
        Self(terrain.legend().iter().map(|kind| TileArt::new(kind, atlas)).collect())
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &WorldView) {
        self.draw_surfaces(world, view);
        self.draw_props_and_lights(world, view);
    }

    fn draw_surfaces(&self, world: &mut WorldDrawList, view: &WorldView) {
        let &WorldView { terrain, visibility, now_ms, .. } = view;
        let (left, top) = world.top_left_tile();
        // The grid has a one-tile border for autotiling, and one more row to the south for wall faces.
        let kinds: [[Option<&TileArt>; VIEW_TILES.0 + 2]; VIEW_TILES.1 + 3] = from_fn(|row| {
            from_fn(|column| self.art_at(terrain, Tile::new(left + column as i32 - 1, top + row as i32 - 1)))
        });
        let surfaces: [[Option<&Surface>; VIEW_TILES.0 + 2]; VIEW_TILES.1 + 2] =
            from_fn(|row| from_fn(|column| kinds[row][column].map(|kind| kind.surface_above(kinds[row + 1][column]))));
        let is_wall = |row: usize, column: usize| kinds[row][column].is_some_and(TileArt::is_wall);
        for row in 1..VIEW_TILES.1 + 1 {
            for column in 1..VIEW_TILES.0 + 1 {
                let tile = Tile::new(left + column as i32 - 1, top + row as i32 - 1);
                let near = |(dx, dy): (i32, i32)| surfaces[(row as i32 + dy) as usize][(column as i32 + dx) as usize];
                if let Some(surface) = near((0, 0))
                    && visibility.get(tile) != Visibility::Hidden
                {
                    if is_wall(row, column) {
                        draw_surface(world, tile, surface, Primitive::Wall, near, now_ms);
                    } else {
                        draw_surface(world, tile, surface, Primitive::Tile, near, now_ms);
                        draw_wall_shadow(world, tile, is_wall(row - 1, column), is_wall(row, column - 1));
                    }
                }
            }
        }
    }

    fn draw_props_and_lights(&self, world: &mut WorldDrawList, view: &WorldView) {
        let &WorldView { terrain, visibility, now_ms, .. } = view;
        let (left, top) = world.top_left_tile();
        for y in top - OVERHANG_TILES..top + VIEW_TILES.1 as i32 + SOUTH_OVERHANG_TILES {
            for x in left - OVERHANG_TILES..left + VIEW_TILES.0 as i32 + OVERHANG_TILES {
                let tile = Tile::new(x, y);
                let Some(art) = self.art_at(terrain, tile) else { continue };
                if let Some(prop) = &art.prop
                    && visibility.get(tile) != Visibility::Hidden
                {
                    draw_prop(world, tile, prop, now_ms);
                }
                if art.has_light
                    && let Some(light) = view.tile_light(tile)
                {
                    add_light(world, light, now_ms);
                }
            }
        }
    }

    fn art_at(&self, terrain: &Terrain, tile: Tile) -> Option<&TileArt> {
        let code = terrain.code(tile);
        self.0.get(usize::from(code)).filter(|_| code != 0)
    }
}

fn draw_surface<'a>(
    world: &mut WorldDrawList,
    tile: Tile,
    surface: &Surface,
    primitive: impl Fn(FrameId) -> Primitive,
    near: impl Fn((i32, i32)) -> Option<&'a Surface>,
    now_ms: u32,
) {
    let top_left = (tile.x * TILE_PIXELS, tile.y * TILE_PIXELS);
    let variant = hash_pair(tile.x, tile.y);
    let mut push = |sprite: Sprite| world.push(Layer::Ground, top_left, primitive(pick_frame(sprite, variant, now_ms)));
    push(surface.sprite);
    let Some(edges) = &surface.edges else { return };
    let differs = |direction| near(direction).is_some_and(|other| other.sprite != surface.sprite);
    let open = SIDES.map(|(_, direction)| differs(direction));
    for (&is_open, sprite) in open.iter().zip(&edges.sides) {
        if is_open && let Some(sprite) = sprite {
            push(*sprite);
        }
    }
    for (corner, &(_, direction)) in CORNERS.iter().enumerate() {
        let sprite = match (open[corner], open[(corner + 1) % SIDES.len()]) {
            (true, true) => edges.outer_corners[corner],
            (false, false) if differs(direction) => edges.inner_corners[corner],
            _ => None,
        };
        if let Some(sprite) = sprite {
            push(sprite);
        }
    }
}

/// Draws the shadows that walls cast on a floor tile. Light comes from the north-west, so they fall south and east.
fn draw_wall_shadow(world: &mut WorldDrawList, tile: Tile, is_below_a_wall: bool, is_east_of_a_wall: bool) {
    const SOUTH_PIXELS: i32 = 4;
    const EAST_PIXELS: i32 = 3;
    let (x, y) = (tile.x * TILE_PIXELS, tile.y * TILE_PIXELS);
    let depth = if is_below_a_wall { SOUTH_PIXELS } else { 0 };
    if depth > 0 {
        world.push(Layer::Ground, (x, y), Primitive::Shade { width: TILE_PIXELS, height: depth });
    }
    if is_east_of_a_wall {
        world.push(Layer::Ground, (x, y + depth), Primitive::Shade { width: EAST_PIXELS, height: TILE_PIXELS - depth });
    }
}

/// Draws a prop that is not part of the map, with its light.
pub(super) fn draw_scenery(world: &mut WorldDrawList, prop: &SceneryProp, atlas: &Atlas, now_ms: u32) {
    let layer = if prop.is_flat { Layer::Floor } else { Layer::Standing };
    draw_prop(world, prop.tile, &Prop { sprite: atlas.sprite(&prop.art), layer }, now_ms);
    if let Some(glow) = prop.glow {
        add_light(world, PointLight::on_tile(prop.tile, glow), now_ms);
    }
}

fn draw_prop(world: &mut WorldDrawList, tile: Tile, prop: &Prop, now_ms: u32) {
    let foot = (tile.x * TILE_PIXELS + TILE_PIXELS / 2, (tile.y + 1) * TILE_PIXELS);
    let variant = hash_pair(tile.y, tile.x);
    world.push(prop.layer, foot, Primitive::sprite(pick_frame(prop.sprite, variant, now_ms.wrapping_add(variant))));
}

fn pick_frame(sprite: Sprite, variant: u32, now_ms: u32) -> FrameId {
    if sprite.is_animated() { sprite.frame_at(now_ms) } else { sprite.nth(variant) }
}

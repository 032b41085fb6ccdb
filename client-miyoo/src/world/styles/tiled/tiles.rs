//! Draws the tile map: autotiled floors and walls, and their props and lights. `docs/art.md` has the rules.

use std::array::from_fn;

use protocol::{Glow, Replica, Terrain, Tile, TileKind, Visibility};

use super::lights::{add_light, hash_pair};
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, TILE_PIXELS, VIEW_TILES, WorldDrawList};

/// How far outside the view a prop or light can be and still show: west and east, north, south.
const OVERHANG_TILES: (i32, i32, i32) = (6, 6, 7);
/// The sides of a tile, clockwise from north, so that corner `n` lies between sides `n` and `n + 1`.
const SIDES: [(&str, (i32, i32)); 4] = [("n", (0, -1)), ("e", (1, 0)), ("s", (0, 1)), ("w", (-1, 0))];
const CORNERS: [(&str, (i32, i32)); 4] = [("ne", (1, -1)), ("se", (1, 1)), ("sw", (-1, 1)), ("nw", (-1, -1))];

struct Surface {
    sprite: Sprite,
    /// The edge sprites: sides, outer corners and inner corners.
    edges: Option<[[Option<Sprite>; 4]; 3]>,
}

impl Surface {
    fn new(art: &str, atlas: &Atlas) -> Self {
        let find = |prefix: &str, directions: [(&str, _); 4]| {
            directions.map(|(direction, _)| atlas.find_part(art, format_args!("{prefix}{direction}")))
        };
        let edges = [find("", SIDES), find("out_", CORNERS), find("in_", CORNERS)];
        Self { sprite: atlas.sprite(art), edges: edges.iter().flatten().any(Option::is_some).then_some(edges) }
    }
}

struct TileArt {
    /// The floor, or a wall's top.
    surface: Surface,
    face: Option<Surface>,
    prop: Option<Prop>,
    glow: Option<Glow>,
}

struct Prop {
    sprite: Sprite,
    layer: Layer,
}

impl TileArt {
    fn new(kind: &TileKind, atlas: &Atlas) -> Self {
        let part = |part| Surface::new(&format!("{}.{part}", kind.ground), atlas);
        let layer = if kind.flat { Layer::Floor } else { Layer::Standing };
        Self {
            surface: if kind.wall { part("top") } else { Surface::new(&kind.ground, atlas) },
            face: kind.wall.then(|| part("face")),
            prop: kind.prop.as_ref().map(|art| Prop { sprite: atlas.sprite(art), layer }),
            glow: kind.glow,
        }
    }

    fn is_wall(&self) -> bool {
        self.face.is_some()
    }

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

    pub fn draw(&self, world: &mut WorldDrawList, replica: &Replica, now_ms: u32) {
        let ((left, top), terrain) = (world.first_tile(), replica.terrain());
        let is_shown = |tile| replica.visibility().get(tile) != Visibility::Hidden;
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
                if let Some(surface) = near((0, 0)).filter(|_| is_shown(tile)) {
                    if is_wall(row, column) {
                        draw_surface(world, tile, surface, Primitive::Wall, near, now_ms);
                    } else {
                        draw_surface(world, tile, surface, Primitive::Tile, near, now_ms);
                        draw_wall_shadow(world, tile, is_wall(row - 1, column), is_wall(row, column - 1));
                    }
                }
            }
        }
        for y in top - OVERHANG_TILES.1..top + VIEW_TILES.1 as i32 + OVERHANG_TILES.2 {
            for tile in
                (left - OVERHANG_TILES.0..left + VIEW_TILES.0 as i32 + OVERHANG_TILES.0).map(|x| Tile::new(x, y))
            {
                let kind = self.art_at(terrain, tile).filter(|kind| kind.prop.is_some() || kind.glow.is_some());
                kind.filter(|_| is_shown(tile))
                    .into_iter()
                    .for_each(|kind| draw_prop_and_light(world, tile, kind, now_ms));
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
    let (corner, variant) = ((tile.x * TILE_PIXELS, tile.y * TILE_PIXELS), hash_pair(tile.x, tile.y));
    let mut push = |sprite: Sprite| world.push(Layer::Ground, corner, primitive(pick_frame(sprite, variant, now_ms)));
    push(surface.sprite);
    let Some([sides, outer, inner]) = &surface.edges else { return };
    let differs = |direction| near(direction).is_some_and(|other| other.sprite != surface.sprite);
    let open = SIDES.map(|(_, direction)| differs(direction));
    (0..4).filter(|&side| open[side]).filter_map(|side| sides[side]).for_each(&mut push);
    let corners = (0..4).filter_map(|corner| match (open[corner], open[(corner + 1) % 4]) {
        (true, true) => outer[corner],
        (false, false) if differs(CORNERS[corner].1) => inner[corner],
        _ => None,
    });
    corners.for_each(push);
}

/// Draws the shadows that walls cast on a floor tile. Light comes from the north-west, so they fall south and east.
fn draw_wall_shadow(world: &mut WorldDrawList, tile: Tile, is_below_a_wall: bool, is_beside_one: bool) {
    const SOUTH: i32 = 4;
    const EAST: i32 = 3;
    let (x, y) = (tile.x * TILE_PIXELS, tile.y * TILE_PIXELS);
    let depth = if is_below_a_wall { SOUTH } else { 0 };
    if depth > 0 {
        world.push(Layer::Ground, (x, y), Primitive::Shade { width: TILE_PIXELS, height: depth });
    }
    if is_beside_one {
        world.push(Layer::Ground, (x, y + depth), Primitive::Shade { width: EAST, height: TILE_PIXELS - depth });
    }
}

fn draw_prop_and_light(world: &mut WorldDrawList, tile: Tile, kind: &TileArt, now_ms: u32) {
    let (foot, variant) =
        ((tile.x * TILE_PIXELS + TILE_PIXELS / 2, (tile.y + 1) * TILE_PIXELS), hash_pair(tile.y, tile.x));
    if let Some(Prop { sprite, layer }) = kind.prop {
        world.push(
            layer,
            foot,
            Primitive::Sprite(pick_frame(sprite, variant, now_ms.wrapping_add(variant)), SpriteStyle::default()),
        );
    }
    if let Some(glow) = kind.glow {
        add_light(world, (foot.0, foot.1 - TILE_PIXELS / 2), glow, variant, now_ms);
    }
}

fn pick_frame(sprite: Sprite, variant: u32, now_ms: u32) -> FrameId {
    if sprite.is_animated() { sprite.at(now_ms) } else { sprite.nth(variant) }
}

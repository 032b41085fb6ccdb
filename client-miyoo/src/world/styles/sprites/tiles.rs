//! Draws the ground: autotiled floors and walls. `docs/art.md` has the rules.

use std::array::from_fn;

use protocol::{Terrain, Tile, TileKind, Visibility};

use super::placer::Placer;
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Layer, Placement, Primitive, WorldDrawList};
use crate::world::noise::hash_pair;
use crate::world::view::{TileRect, WorldView};

/// The names of a surface's edge sprites: its sides clockwise from north, its outer corners and its inner corners.
/// Corner `n` lies between sides `n` and `n + 1`.
const EDGES: [&str; 12] =
    ["n", "e", "s", "w", "out_ne", "out_se", "out_sw", "out_nw", "in_ne", "in_se", "in_sw", "in_nw"];
const SIDES: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const CORNERS: [(i32, i32); 4] = [(1, -1), (1, 1), (-1, 1), (-1, -1)];
/// How far a wall's shadow reaches south and east, in pixels of art. Light comes from the north-west.
const SHADOW_PIXELS: (i32, i32) = (4, 3);

/// Which of a wall's art is drawn on the ground.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::world::styles) enum WallArt {
    /// A wall shows its face if the tile to its south is a floor, and otherwise its top.
    #[default]
    FacesAndTops,
    /// Every wall shows its top, which the style raises. A large prop's footprint is shaded, since the prop no longer
    /// covers it.
    Tops,
}

struct Surface {
    sprite: Sprite,
    /// The sprites drawn where the surface borders a different one, in the order of `EDGES`.
    edges: [Option<Sprite>; EDGES.len()],
}

impl Surface {
    fn new(art: &str, atlas: &Atlas) -> Self {
        Self { sprite: atlas.sprite(art), edges: EDGES.map(|edge| atlas.find_suffixed(art, edge)) }
    }
}

struct TileArt {
    /// The floor, or a wall's top.
    surface: Surface,
    /// A wall's front, or `None` for a floor.
    face: Option<Surface>,
}

impl TileArt {
    fn new(kind: &TileKind, atlas: &Atlas) -> Self {
        let part = |part| Surface::new(&format!("{}.{part}", kind.ground), atlas);
        Self {
            surface: if kind.wall { part("top") } else { Surface::new(&kind.ground, atlas) },
            face: kind.wall.then(|| part("face")),
        }
    }
}

/// How one tile of the map is drawn, given its neighbours.
#[derive(Clone, Copy, Default)]
struct Autotile {
    /// One bit for each of `EDGES` that is drawn.
    edges: u16,
    shows_face: bool,
    is_south_of_wall: bool,
    is_east_of_wall: bool,
    is_shaded: bool,
}

#[derive(Default)]
pub(super) struct Tileset {
    wall_art: WallArt,
    /// The art for each tile kind in the terrain's legend. The unknown kind has none.
    art: Vec<Option<TileArt>>,
    /// Each tile's code when it was last autotiled, and the result, in the order of `Terrain::index`.
    codes: Vec<u8>,
    autotiles: Vec<Autotile>,
}

impl Tileset {
    pub fn new(terrain: &Terrain, atlas: &Atlas, wall_art: WallArt) -> Self {
        let art = terrain.legend().iter().enumerate().map(|(code, kind)| (code > 0).then(|| TileArt::new(kind, atlas)));
        let count = terrain.tiles().count();
        Self { wall_art, art: art.collect(), codes: vec![0; count], autotiles: vec![Autotile::default(); count] }
    }

    /// Autotiles around each tile in or beside the view that has changed, which a tile does when it is first received
    /// and when it caves in.
    pub fn update(&mut self, terrain: &Terrain, in_view: &TileRect) {
        let near = in_view.grown(2).on_map(terrain);
        for y in near.rows.clone() {
            let Some(first) = terrain.index(Tile::new(near.columns.start, y)) else { continue };
            let codes = terrain.codes(near.columns.clone(), y);
            if self.codes[first..][..codes.len()] == *codes {
                continue;
            }
            for ((x, index), &code) in near.columns.clone().zip(first..).zip(codes) {
                if std::mem::replace(&mut self.codes[index], code) != code {
                    self.autotile_around(Tile::new(x, y), terrain);
                }
            }
        }
    }

    /// Autotiles the tiles that depend on `changed`: its neighbours, and those of the wall to its north, which may have
    /// turned from a top into a face.
    fn autotile_around(&mut self, changed: Tile, terrain: &Terrain) {
        for tile in (-2..=1).flat_map(|dy| (-1..=1).map(move |dx| changed.offset(dx, dy))) {
            // A tile that has changed too gets its own turn.
            if let Some(index) = terrain.index(tile).filter(|&index| self.codes[index] == terrain.code(tile)) {
                self.autotiles[index] = self.autotile(tile, terrain).unwrap_or_default();
            }
        }
    }

    fn autotile(&self, tile: Tile, terrain: &Terrain) -> Option<Autotile> {
        let (surface, shows_face) = self.surface_at(tile, terrain)?;
        let mut edges = 0;
        if surface.edges.iter().any(Option::is_some) {
            let differs = |(dx, dy)| {
                self.surface_at(tile.offset(dx, dy), terrain).is_some_and(|(other, _)| other.sprite != surface.sprite)
            };
            let is_open = SIDES.map(differs);
            let is_drawn: [bool; EDGES.len()] =
                from_fn(|edge| match (edge / 4, is_open[edge % 4], is_open[(edge + 1) % 4]) {
                    (0, true, _) | (1, true, true) => true,
                    (2, false, false) => differs(CORNERS[edge % 4]),
                    _ => false,
                });
            edges = (0..EDGES.len()).filter(|&edge| is_drawn[edge]).map(|edge| 1 << edge).sum();
        }
        let is_wall = |tile| self.art_at(tile, terrain).is_some_and(|art| art.face.is_some());
        let is_shaded = self.wall_art == WallArt::Tops && terrain.is_footprint(tile);
        let takes_shadows = !is_wall(tile) && !is_shaded;
        Some(Autotile {
            edges,
            shows_face,
            is_south_of_wall: takes_shadows && is_wall(tile.offset(0, -1)),
            is_east_of_wall: takes_shadows && is_wall(tile.offset(-1, 0)),
            is_shaded,
        })
    }

    /// Returns the surface that a tile shows, and whether that is a wall's face.
    fn surface_at(&self, tile: Tile, terrain: &Terrain) -> Option<(&Surface, bool)> {
        let art = self.art_at(tile, terrain)?;
        let is_above_floor = || self.art_at(tile.offset(0, 1), terrain).is_some_and(|south| south.face.is_none());
        let face = art.face.as_ref().filter(|_| self.wall_art == WallArt::FacesAndTops && is_above_floor());
        Some((face.unwrap_or(&art.surface), face.is_some()))
    }

    fn art_at(&self, tile: Tile, terrain: &Terrain) -> Option<&TileArt> {
        self.art.get(usize::from(terrain.code(tile)))?.as_ref()
    }

    pub fn wall_face(&self, view: &WorldView, tile: Tile) -> Option<FrameId> {
        let face = self.art_at(tile, view.terrain)?.face.as_ref()?;
        Some(pick_frame(face.sprite, hash_pair(tile.x, tile.y), view.now_ms))
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &WorldView, placer: &Placer) {
        let in_view = placer.viewport.tiles().on_map(view.terrain);
        for y in in_view.rows.clone() {
            let columns = placer.columns_in_view(&in_view.columns, y);
            let Some(first) = view.terrain.index(Tile::new(columns.start, y)) else { continue };
            for ((x, &code), autotile) in columns.zip(&self.codes[first..]).zip(&self.autotiles[first..]) {
                let tile = Tile::new(x, y);
                if view.visibility.get(tile) != Visibility::Hidden
                    && let Some(Some(art)) = self.art.get(usize::from(code))
                {
                    draw_tile(world, placer.viewport.place_tile(tile), art, autotile, hash_pair(x, y), view.now_ms);
                }
            }
        }
    }
}

#[inline]
fn draw_tile(world: &mut WorldDrawList, at: Placement, art: &TileArt, autotile: &Autotile, variant: u32, now_ms: u32) {
    let surface = art.face.as_ref().filter(|_| autotile.shows_face).unwrap_or(&art.surface);
    let mut draw = |sprite: Sprite| {
        let frame = pick_frame(sprite, variant, now_ms);
        world.place(
            Layer::Ground,
            at,
            if art.face.is_some() { Primitive::Wall(frame) } else { Primitive::Tile(frame) },
        );
    };
    draw(surface.sprite);
    let mut edges = autotile.edges;
    while let Some(edge) = surface.edges.get(edges.trailing_zeros() as usize) {
        if let Some(sprite) = *edge {
            draw(sprite);
        }
        edges &= edges - 1;
    }
    let side = at.scale.tile_pixels();
    let depth = match autotile {
        Autotile { is_shaded: true, .. } => side,
        Autotile { is_south_of_wall: true, .. } => at.scale.apply(SHADOW_PIXELS.0),
        _ => 0,
    };
    if depth > 0 {
        world.place(Layer::Ground, at, Primitive::Shade { width: side, height: depth });
    }
    if autotile.is_east_of_wall {
        let shade = Primitive::Shade { width: at.scale.apply(SHADOW_PIXELS.1), height: side - depth };
        world.place(Layer::Ground, at.nudged(0, depth), shade);
    }
}

/// Returns an animation's current frame, or one of a set of variants.
#[inline]
pub(super) fn pick_frame(sprite: Sprite, variant: u32, now_ms: u32) -> FrameId {
    if sprite.is_animated() { sprite.frame_at(now_ms) } else { sprite.nth(variant) }
}

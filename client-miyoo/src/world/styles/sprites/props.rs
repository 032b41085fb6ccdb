//! Draws the props of the map and of the scenery.

use kernels::BLOCK;
use protocol::{PIXEL, Point, TILE, Terrain, Tile, TileKind, Visibility};

use super::placer::Placer;
use super::tiles::pick_frame;
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Layer, Placement, Primitive, TILE_PIXELS, WorldDrawList};
use crate::world::noise::hash_pair;
use crate::world::view::WorldView;

struct Prop {
    sprite: Sprite,
    is_flat: bool,
}

/// The prop of each tile kind in a terrain's legend.
#[derive(Default)]
pub(super) struct Props {
    by_code: Vec<Option<Prop>>,
    /// How far outside the viewport a prop can be and still show, in tiles.
    overhang: i32,
}

impl Props {
    pub fn new(terrain: &Terrain, atlas: &Atlas) -> Self {
        let prop =
            |kind: &TileKind| Some(Prop { sprite: atlas.sprite(kind.prop.as_ref()?), is_flat: kind.is_prop_flat });
        let by_code: Vec<_> = terrain.legend().iter().map(prop).collect();
        let frames = by_code.iter().flatten().map(|prop| atlas.frame(prop.sprite.nth(0)));
        let overhang = frames.map(|frame| frame.height.max(frame.width / 2) / TILE_PIXELS + 1).max().unwrap_or(0);
        Self { by_code, overhang }
    }

    pub fn draw(
        &self,
        world: &mut WorldDrawList,
        view: &WorldView,
        placer: &Placer,
        atlas: &Atlas,
        is_wall_whole: impl Fn(Tile) -> bool,
    ) {
        let near = placer.viewport.tiles().grown(self.overhang).on_map(view.terrain);
        for y in near.rows.clone() {
            for (x, &code) in near.columns.clone().zip(view.terrain.codes(near.columns.clone(), y)) {
                let tile = Tile::new(x, y);
                if let Some(Some(prop)) = self.by_code.get(usize::from(code))
                    && view.visibility.get(tile) != Visibility::Hidden
                    && (!view.terrain.kind(tile).wall || is_wall_whole(tile))
                {
                    draw_prop(world, tile, prop, view, placer, atlas);
                }
            }
        }
        for prop in view.scenery {
            draw_prop(
                world,
                prop.tile,
                &Prop { sprite: atlas.sprite(&prop.art), is_flat: prop.is_flat },
                view,
                placer,
                atlas,
            );
        }
    }
}

fn draw_prop(world: &mut WorldDrawList, tile: Tile, prop: &Prop, view: &WorldView, placer: &Placer, atlas: &Atlas) {
    let variant = hash_pair(tile.y, tile.x);
    let frame = pick_frame(prop.sprite, variant, view.now_ms.wrapping_add(variant));
    let south_edge = tile.centre() + Point::new(0, TILE / 2);
    if prop.is_flat {
        world.place(Layer::Floor, placer.viewport.place(south_edge), Primitive::sprite(frame));
    } else if placer.is_diagonal && runs_west_to_east(tile, atlas.frame(frame).width, view.terrain) {
        draw_slanted(world, south_edge, frame, placer, atlas);
    } else {
        let foot = placer.towards_camera(tile.centre(), TILE_PIXELS / 2);
        world.place(Layer::Standing, placer.upright(foot), Primitive::sprite(frame));
    }
}

/// Returns whether a prop that is `width` pixels wide belongs along its tile's south edge: because it hangs on a wall,
/// has a footprint of several tiles, or is one piece of a row such as a fence.
fn runs_west_to_east(tile: Tile, width: i32, terrain: &Terrain) -> bool {
    let kind = terrain.kind(tile);
    let joins = |dx: i32| {
        let beside = tile.offset(dx, 0);
        if width > TILE_PIXELS { terrain.is_footprint(beside) } else { terrain.kind(beside).prop == kind.prop }
    };
    kind.wall || kind.solid && (joins(-1) || joins(1))
}

/// Draws a prop along the line from west to east through `anchor`, each strip at the depth of its own foot.
fn draw_slanted(world: &mut WorldDrawList, anchor: Point, frame: FrameId, placer: &Placer, atlas: &Atlas) {
    let (art, at) = (atlas.frame(frame), placer.upright(anchor));
    let strip_width = BLOCK as i32 * TILE / at.scale.tile_pixels();
    for strip in 0..(at.scale.apply(art.width) as usize).div_ceil(BLOCK).min(u8::MAX.into()) as u8 {
        let east = i32::from(strip) * strip_width + strip_width / 2 - art.anchor.0 * PIXEL;
        let depth = placer.upright(anchor + Point::new(east, 0)).depth;
        world.place(Layer::Standing, Placement { depth, ..at }, Primitive::SlantedStrip { frame, strip });
    }
}

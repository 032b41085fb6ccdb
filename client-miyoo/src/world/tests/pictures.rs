//! Tests of the rendered picture in every style and at every zoom: what is in sight is drawn, and nothing else is.

use std::rc::Rc;

use protocol::{Glow, Terrain, Tile, TileKind, Visibility};
use strum::VariantArray;

use super::fixture::{Fixture, Kind, terrain};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Rect, VIEW};
use crate::gfx::render::{Renderer, Scaler};
use crate::saves::{StyleId, Zoom};
use crate::world::styles::new_style;

const MAP_SIZE: (u8, u8) = (40, 40);
const HERO: Tile = Tile::new(20, 20);
/// The change in a channel that counts as something drawn. An item's glow changes the floor by less.
const MIN_CHANGE: u8 = 24;

/// One style at one zoom.
struct Viewer {
    view: (StyleId, Zoom),
    atlas: Rc<Atlas>,
    renderer: Renderer,
}

impl Viewer {
    fn all() -> impl Iterator<Item = Self> {
        let atlas = Rc::new(Atlas::embedded().unwrap());
        let views = StyleId::VARIANTS.iter().flat_map(|&style| Zoom::VARIANTS.iter().map(move |&zoom| (style, zoom)));
        views.map(move |view| Self { view, atlas: atlas.clone(), renderer: Renderer::new(atlas.clone()) })
    }

    fn enter(&self, terrain: Terrain) -> Fixture {
        Fixture::new(terrain, HERO, new_style(self.view.0, self.view.1, self.atlas.clone()))
    }

    /// Returns the canvas's pixels when the zone holds the hero and these entities.
    fn picture(&mut self, fixture: &mut Fixture, entities: &[(Kind, Tile)]) -> Vec<u32> {
        fixture.show(entities);
        let mut pixels = Vec::new();
        let mut scaler = Scaler::new((VIEW.0 as usize, VIEW.1 as usize), false);
        self.renderer.render(&fixture.draw()).for_each_line(&mut scaler, |line| pixels.extend(line));
        pixels
    }
}

/// Returns the canvas positions at which two pictures clearly differ.
fn changes(before: &[u32], after: &[u32]) -> Vec<(i32, i32)> {
    let differs = |a: &u32, b: &u32| {
        a != b && a.to_le_bytes().into_iter().zip(b.to_le_bytes()).any(|(a, b)| a.abs_diff(b) >= MIN_CHANGE)
    };
    let changed = (0..).zip(before.iter().zip(after)).filter(|(_, (a, b))| differs(a, b));
    changed.map(|(index, _)| (index % VIEW.0, index / VIEW.0)).collect()
}

fn centroid(pixels: &[(i32, i32)]) -> (i32, i32) {
    let (x, y) = pixels.iter().fold((0, 0), |sum, pixel| (sum.0 + pixel.0, sum.1 + pixel.1));
    (x / pixels.len() as i32, y / pixels.len() as i32)
}

/// Returns where the style projects a tile's centre, on the canvas.
fn projected(fixture: &Fixture, tile: Tile) -> (i32, i32) {
    let (x, y) = fixture.world.to_screen(tile.centre());
    (x / 2, y / 2)
}

/// The walls of a room round the hero, which has a pillar in each quarter and a doorway in each side.
fn is_room_wall(tile: Tile) -> bool {
    let (x, y) = ((tile.x - HERO.x).abs(), (tile.y - HERO.y).abs());
    (x, y) == (3, 2) || (x == 6 && y <= 4 || y == 4 && x <= 6) && x.min(y) > 0
}

#[test]
fn each_enemy_item_and_warning_in_sight_is_drawn_where_it_is_projected() {
    let on_screen = Rect::new(0, 0, VIEW.0, VIEW.1).inset(16).inset_top(24);
    for mut viewer in Viewer::all() {
        let mut room = viewer.enter(terrain(MAP_SIZE, is_room_wall));
        let mut field = viewer.enter(terrain(MAP_SIZE, |_| false));
        let (empty_room, empty_field) = (viewer.picture(&mut room, &[]), viewer.picture(&mut field, &[]));
        let (hero_x, hero_y) = projected(&room, HERO);
        let tile_pixels = (projected(&room, HERO.offset(4, 0)).0 - hero_x) / 4;
        let is_probed = |&tile: &Tile| {
            let (x, y) = projected(&room, tile);
            let is_behind_hero = (x - hero_x).abs() < 2 * tile_pixels && (y - hero_y).abs() < 2 * tile_pixels;
            room.replica.visibility().get(tile) == Visibility::Visible
                && !is_room_wall(tile)
                && !is_behind_hero
                && on_screen.contains(Rect::new(x, y, 1, 1))
        };
        let tiles: Vec<Tile> = room.replica.terrain().tiles().filter(is_probed).collect();
        assert!(tiles.len() >= 30, "{:?} shows only {} tiles", viewer.view, tiles.len());

        for (tile, kind) in
            tiles.into_iter().flat_map(|tile| [Kind::Enemy, Kind::Item, Kind::Warning].map(|it| (tile, it)))
        {
            let case = format!("{kind:?} on {tile:?} in {:?}", viewer.view);
            let in_field = changes(&empty_field, &viewer.picture(&mut field, &[(kind, tile)]));
            let in_room = changes(&empty_room, &viewer.picture(&mut room, &[(kind, tile)]));
            assert!(in_field.len() >= 8, "{case} changes only {} pixels", in_field.len());
            let (shown, whole) = (in_room.len(), in_field.len());
            assert!(2 * shown >= whole, "walls and fog leave only {shown} of the {whole} pixels of {case}");

            // At the edge of sight, the thinned fog changes the floor too.
            if tile.around(2).any(|near| field.replica.visibility().get(near) != Visibility::Visible) {
                continue;
            }
            // A warning lies round its position. A sprite stands on it, and a glyph is centred on it.
            let ((x, y), (middle_x, middle_y)) = (projected(&field, tile), centroid(&in_field));
            let (slack, height) = if kind == Kind::Warning { (2, 0) } else { (tile_pixels / 2, tile_pixels) };
            let is_in_place = (middle_x - x).abs() <= slack && (-slack..=height + slack).contains(&(y - middle_y));
            assert!(is_in_place, "{case} is projected to {:?} and drawn round {:?}", (x, y), (middle_x, middle_y));
        }
    }
}

#[test]
fn nothing_hidden_changes_the_picture() {
    // A thick wall hides everything east of it.
    let divided = || terrain(MAP_SIZE, |tile| (2..=3).contains(&(tile.x - HERO.x)));
    let beyond = [-2, 0, 2].map(|row| HERO.offset(5, row));
    let mut furnished = divided();
    let glow = Glow { colour: [255; 3], radius: 8, flicker: false };
    let brazier = TileKind {
        ground: "crypt.floor".into(),
        prop: Some("crypt.brazier".into()),
        glow: Some(glow),
        ..TileKind::default()
    };
    let wall = furnished.kind(HERO.offset(2, 0)).clone();
    for (tile, kind) in beyond.into_iter().zip([&brazier, &wall, &brazier]) {
        let code = furnished.intern_kind(kind).unwrap();
        furnished.set(tile.offset(0, 1), code);
    }
    let hidden = [(Kind::Enemy, beyond[0]), (Kind::Item, beyond[1]), (Kind::Hero, beyond[2])];

    for mut viewer in Viewer::all() {
        let (mut bare, mut furnished) = (viewer.enter(divided()), viewer.enter(furnished.clone()));
        assert!(projected(&bare, beyond[1]).0 < VIEW.0, "what is hidden must be on screen");
        assert!(viewer.picture(&mut bare, &[]) == viewer.picture(&mut furnished, &hidden), "{:?}", viewer.view);
    }
}

#[test]
fn a_remembered_tile_shows_its_item_but_not_its_enemy() {
    let tile = HERO.offset(-4, 0);
    for mut viewer in Viewer::all() {
        let mut fixture = viewer.enter(terrain(MAP_SIZE, |tile| tile.x == HERO.x - 1));
        fixture.move_hero(HERO.offset(-2, 0));
        fixture.move_hero(HERO);
        assert_eq!(fixture.replica.visibility().get(tile), Visibility::Remembered);
        let empty = viewer.picture(&mut fixture, &[]);
        assert!(viewer.picture(&mut fixture, &[(Kind::Enemy, tile)]) == empty, "{:?}", viewer.view);
        assert!(viewer.picture(&mut fixture, &[(Kind::Item, tile)]) != empty, "{:?}", viewer.view);
    }
}

//! Tests of the boundary between the world and its styles.

mod fixture;
mod pictures;

use std::cell::RefCell;
use std::rc::Rc;

use protocol::{ArchetypeId, GameEvent, TILE, Terrain, ThingId, Tile};

use self::fixture::{Fixture, Kind};
use super::view::{EffectKind, TileRect, VisualEffect};
use super::*;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive};
use crate::saves::{StyleId, Zoom};

const HERO: Tile = Tile::new(3, 3);
const ENEMY: Tile = Tile::new(5, 2);
const WALL_COLUMN: i32 = 7;
const ENEMY_BEHIND_WALL: Tile = Tile::new(9, 3);
const TELEGRAPH_BEHIND_WALL: Tile = Tile::new(9, 4);

/// A style with no art, which draws each entity as a dot whose colour is the entity's id.
#[derive(Default)]
struct DotStyle {
    centre: Point,
    effects: Rc<RefCell<Vec<VisualEffect>>>,
}

impl Style for DotStyle {
    fn enter_zone(&mut self, _: &Terrain) {}

    fn load_archetype(&mut self, _: ArchetypeId, _: &Archetype) {}

    fn update(&mut self, view: &WorldView) {
        self.centre = view.camera.target();
        self.effects.borrow_mut().extend(view.new_effects);
    }

    fn draw(&self, view: &WorldView, world: &mut WorldDrawList) {
        for entity in view.entities() {
            let dot = Primitive::Fill { colour: entity.thing.id.0.into(), width: 1, height: 1 };
            world.push(Layer::Standing, self.project(entity.thing.position, 0), dot);
        }
    }

    /// One pixel is one tile, and north is to the left.
    fn project(&self, point: Point, _: i32) -> (i32, i32) {
        let offset = point - self.centre;
        (100 + offset.y / TILE, 100 - offset.x / TILE)
    }

    fn tiles_in_view(&self) -> TileRect {
        TileRect { columns: 0..12, rows: 0..7 }
    }
}

fn tiled() -> Box<dyn Style> {
    styles::new_style(StyleId::Tiled, Zoom::Middle, Rc::new(Atlas::embedded().unwrap()))
}

/// Returns a zone with a wall across it, and an enemy on each side.
fn divided_zone() -> Fixture {
    let terrain = fixture::terrain((12, 7), |tile| tile.x == WALL_COLUMN);
    let mut fixture = Fixture::new(terrain, HERO, tiled());
    fixture.show(&[(Kind::Enemy, ENEMY), (Kind::Enemy, ENEMY_BEHIND_WALL), (Kind::Warning, TELEGRAPH_BEHIND_WALL)]);
    fixture
}

#[test]
fn a_view_is_enough_to_place_every_visible_entity_and_no_other() {
    let mut fixture = divided_zone();
    fixture.world.set_style(Box::new(DotStyle::default()), &fixture.replica);
    assert!(fixture.replica.thing(ThingId(2)).is_some(), "the client knows of the enemy behind the wall");

    let draw_list = fixture.draw().world;
    let dots: Vec<_> = draw_list.commands().map(|command| (command.primitive, command.at.x, command.at.y)).collect();
    let dot = |id, x, y| (Primitive::Fill { colour: id, width: 1, height: 1 }, x, y);
    assert_eq!(dots, [dot(0, 100, 100), dot(1, 99, 98), dot(3, 101, 94)]);
    assert_eq!(fixture.world.to_screen(ENEMY.centre()), (99, 98));
}

#[test]
fn a_hit_reaches_a_style_once_and_in_world_units() {
    let mut fixture = divided_zone();
    let style = DotStyle::default();
    let effects = style.effects.clone();
    fixture.world.set_style(Box::new(style), &fixture.replica);
    fixture.receive(vec![GameEvent::Hit { target: ThingId(1), amount: 7, is_critical: false, is_own_hit: true }]);
    fixture.receive(Vec::new());

    assert_eq!(*effects.borrow(), [VisualEffect { kind: EffectKind::Hit, position: ENEMY.centre() }]);
    let view = WorldView::new(&fixture.world.state, &fixture.replica);
    assert!(!view.particles.is_empty() && view.particles.iter().all(|spark| spark.position() == ENEMY.centre()));
    assert_eq!(view.numbers[0].position, ENEMY.centre());
    let flashing = |view: WorldView| view.entities().filter(|entity| entity.flash.is_some()).count();
    assert_eq!(flashing(view), 1);
    assert_eq!(flashing(WorldView::new(&fixture.world.state, &fixture.replica).with_flashes(false)), 0);
}

#[test]
fn a_style_chosen_in_mid_zone_draws_what_it_would_have_from_the_start() {
    let mut fixture = divided_zone();
    let before = fixture.draw().world;
    fixture.world.set_style(tiled(), &fixture.replica);
    assert!(fixture.draw().world == before);
}

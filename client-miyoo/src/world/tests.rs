//! Tests of the boundary between the world and its styles.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use protocol::{
    ArchetypeId, Encoder, EnemyRank, GameEvent, PIXEL, Role, Shape, TILE, Terrain, ThingId, Tile, TileKind, View, Zone,
};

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

/// A dark zone with a wall across it, and a client that receives it.
struct Fixture {
    view: View,
    encoder: Encoder,
    replica: Replica,
    world: ClientWorld,
}

impl Fixture {
    fn new() -> Self {
        let mut terrain = Terrain::new(12, 7);
        let floor = TileKind { ground: "crypt.floor".into(), ..TileKind::default() };
        let wall = TileKind { ground: "crypt.wall".into(), solid: true, wall: true, ..TileKind::default() };
        for tile in terrain.tiles() {
            let code = terrain.intern_kind(if tile.x == WALL_COLUMN { &wall } else { &floor }).unwrap();
            terrain.set(tile, code);
        }
        let enemy = Role::Enemy { radius: 80, rank: EnemyRank::Common };
        let telegraph = Role::Telegraph { shape: Shape::Circle { radius: TILE }, ticks: 30 };
        let archetypes = [Role::Hero, enemy, telegraph].map(|role| Arc::new(Archetype::new("warden", role)));
        let thing = |id, archetype, tile: Tile| Thing {
            id: ThingId(id),
            archetype: ArchetypeId(archetype),
            position: tile.centre(),
            ..Thing::default()
        };
        let view = View {
            tick: 10,
            zone: Arc::new(Zone { tick_rate: 30, is_dark: true, ..Zone::default() }),
            terrain: Arc::new(terrain),
            trail: Arc::default(),
            archetypes: Arc::new(archetypes.into()),
            body: MoveState { position: HERO.centre(), ..MoveState::default() },
            status: Default::default(),
            loadout: Arc::default(),
            team: Vec::new(),
            nearby_loot: Vec::new(),
            build: Arc::default(),
            things: vec![
                thing(0, 0, HERO),
                thing(1, 1, ENEMY),
                thing(2, 1, ENEMY_BEHIND_WALL),
                thing(3, 2, TELEGRAPH_BEHIND_WALL),
            ],
            has_fog_of_war: false,
        };
        let world = ClientWorld::new(tiled());
        let mut fixture = Self { view, encoder: Encoder::default(), replica: Replica::default(), world };
        fixture.receive(Vec::new());
        fixture
    }

    /// Delivers a snapshot with these events, and runs a frame.
    fn receive(&mut self, events: Vec<GameEvent>) {
        self.replica.apply(self.encoder.encode(&self.view, None, events)).unwrap();
        self.world.on_snapshot(&self.replica, &mut AudioQueue::default(), &mut Toasts::default());
        self.world.update_paused(1000, &self.replica);
    }

    fn draw(&self) -> WorldDrawList {
        let mut draw_list = WorldDrawList::default();
        self.world.draw(&mut draw_list, &self.replica, None, &Settings::default());
        draw_list
    }
}

#[test]
fn a_view_is_enough_to_place_every_visible_entity_and_no_other() {
    let mut fixture = Fixture::new();
    fixture.world.set_style(Box::new(DotStyle::default()), &fixture.replica);
    assert!(fixture.replica.thing(ThingId(2)).is_some(), "the client knows of the enemy behind the wall");

    let draw_list = fixture.draw();
    let dots: Vec<_> = draw_list.commands().map(|command| (command.primitive, command.at.x, command.at.y)).collect();
    let dot = |id, x, y| (Primitive::Fill { colour: id, width: 1, height: 1 }, x, y);
    assert_eq!(dots, [dot(0, 100, 100), dot(1, 99, 98), dot(3, 101, 94)]);
    assert_eq!(fixture.world.to_screen(ENEMY.centre()), (99, 98));
}

#[test]
fn a_hit_reaches_a_style_once_and_in_world_units() {
    let mut fixture = Fixture::new();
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
    let mut fixture = Fixture::new();
    let before = fixture.draw();
    fixture.world.set_style(tiled(), &fixture.replica);
    assert!(fixture.draw() == before);
}

#[test]
fn the_tiled_style_projects_a_point_to_where_it_draws_it() {
    let fixture = Fixture::new();
    let draw_list = fixture.draw();
    let [_, enemy] = draw_list.layer(Layer::Standing) else { panic!("the hero and one enemy are visible") };
    let (x, y) = (2 * (enemy.at.x - draw_list.camera.0), 2 * (enemy.at.y - draw_list.camera.1));
    assert_eq!(fixture.world.to_screen(ENEMY.centre()), (x, y));
    assert_eq!(fixture.world.style.project(ENEMY.centre(), 5 * PIXEL), (x, y - 10));
}

//! `Fixture`: a small dark zone, and a client that receives it.

use std::sync::Arc;

use protocol::{
    Archetype, ArchetypeId, Encoder, EnemyRank, GameEvent, MoveState, Rarity, Replica, Role, Shape, TILE, Terrain,
    Thing, ThingId, Tile, TileKind, View, Zone,
};

use crate::audio::AudioQueue;
use crate::gfx::draw_list::DrawList;
use crate::saves::Settings;
use crate::ui::Toasts;
use crate::world::ClientWorld;
use crate::world::styles::Style;

/// How long every entity has been in its pose when it is drawn. A dropped item has landed, and a warning is half full.
const POSE_TICKS: u32 = 15;

/// The kinds of entity in the zone. Each one's number is its `ArchetypeId`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Hero,
    Enemy,
    Item,
    Warning,
}

fn archetypes() -> Vec<Arc<Archetype>> {
    let archetypes = [
        ("warden", Role::Hero),
        ("rattler", Role::Enemy { radius: 80, rank: EnemyRank::Common }),
        ("item.shortsword", Role::Loot(Rarity::Common)),
        ("", Role::Telegraph { shape: Shape::Circle { radius: TILE / 2 }, ticks: 30 }),
    ];
    archetypes.map(|(art, role)| Arc::new(Archetype::new(art, role))).into()
}

pub fn terrain((width, height): (u8, u8), is_wall: impl Fn(Tile) -> bool) -> Terrain {
    let mut terrain = Terrain::new(width, height);
    let floor = TileKind { ground: "crypt.floor".into(), ..TileKind::default() };
    let wall = TileKind { ground: "crypt.wall".into(), solid: true, wall: true, ..TileKind::default() };
    for tile in terrain.tiles() {
        let code = terrain.intern_kind(if is_wall(tile) { &wall } else { &floor }).unwrap();
        terrain.set(tile, code);
    }
    terrain
}

pub struct Fixture {
    view: View,
    encoder: Encoder,
    pub replica: Replica,
    pub world: ClientWorld,
}

impl Fixture {
    /// The client is sent the whole map and every entity, so that only its own fog hides them.
    pub fn new(terrain: Terrain, hero: Tile, style: Box<dyn Style>) -> Self {
        let view = View {
            tick: 10,
            zone: Arc::new(Zone { tick_rate: 30, is_dark: true, ambient: [96; 3], ..Zone::default() }),
            terrain: Arc::new(terrain),
            trail: Arc::default(),
            archetypes: Arc::new(archetypes()),
            body: MoveState { position: hero.centre(), ..MoveState::default() },
            status: Default::default(),
            loadout: Arc::default(),
            team: Vec::new(),
            nearby_loot: Vec::new(),
            build: Arc::default(),
            things: Vec::new(),
            has_fog_of_war: false,
        };
        let world = ClientWorld::new(style);
        let mut fixture = Self { view, encoder: Encoder::default(), replica: Replica::default(), world };
        fixture.show(&[]);
        fixture
    }

    /// Moves the hero, and removes every other entity.
    pub fn move_hero(&mut self, tile: Tile) {
        self.view.body.position = tile.centre();
        self.show(&[]);
    }

    /// Replaces every entity but the hero. Their ids count from 1.
    pub fn show(&mut self, entities: &[(Kind, Tile)]) {
        self.view.tick += POSE_TICKS;
        let pose_tick = self.view.tick - POSE_TICKS;
        let thing = |(id, (kind, tile)): (u16, (Kind, Tile))| Thing {
            id: ThingId(id),
            archetype: ArchetypeId(kind as _),
            position: tile.centre(),
            pose_tick,
            ..Thing::default()
        };
        let hero = (Kind::Hero, self.view.body.position.tile());
        self.view.things = (0..).zip([hero].into_iter().chain(entities.iter().copied())).map(thing).collect();
        self.receive(Vec::new());
    }

    /// Delivers a snapshot with these events, and runs a frame in which no time passes for animations.
    pub fn receive(&mut self, events: Vec<GameEvent>) {
        self.replica.apply(self.encoder.encode(&self.view, None, &events)).unwrap();
        self.world.on_snapshot(&self.replica, &mut AudioQueue::default(), &mut Toasts::default());
        self.world.state.snapshots.advance(POSE_TICKS as f32);
        self.world.update_paused(1000, &self.replica);
    }

    pub fn draw(&self) -> DrawList {
        let mut draw_list = DrawList::default();
        self.world.draw(&mut draw_list.world, &self.replica, None, &Settings::default());
        draw_list
    }
}

//! The town (Blackthorn Hollow): a mode in which heroes only walk. Shopping and other town actions go to the store as
//! requests.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use protocol::{
    Body, Figure, Loadout, MoveTuning, Point, Role, SIGHT_RANGE, Status, Terrain, Thing, Tuning, Use, View, Zone,
};

use crate::cast::{Cast, follow_body};
use crate::character::{self, Entrant};
use crate::content::{Content, Place, TICK_RATE};
use crate::digest::digest;
use crate::mode::{Effects, Input, Mode, Seat, Shown};

pub struct Hollow {
    content: Arc<Content>,
    zone: Arc<Zone>,
    terrain: Arc<Terrain>,
    spawn: Point,
    tick: u32,
    cast: Cast,
    places: Vec<Thing>,
    walkers: BTreeMap<Seat, Walker>,
}

/// A player's hero in the town.
#[derive(Hash)]
struct Walker {
    thing: Thing,
    body: Body,
    loadout: Arc<Loadout>,
}

impl Hollow {
    pub fn new(content: Arc<Content>) -> Self {
        let (town, map) = (&content.town, &content.town_map);
        let spot = |mark: &str| map.plan.marks(mark).next().expect("content has every town mark").centre();
        let mut cast = Cast::default();
        Self {
            zone: Arc::new(Zone {
                name: town.name.clone(),
                depth: 0,
                tick_rate: TICK_RATE as u8,
                ambient: map.ambient,
                music: town.music.clone(),
                dark: false,
            }),
            terrain: Arc::new(map.plan.terrain.clone()),
            spawn: spot("spawn"),
            tick: 0,
            places: town.places.iter().map(|(id, place)| cast.lasting(place_figure(place), spot(id), 0)).collect(),
            cast,
            walkers: BTreeMap::new(),
            content,
        }
    }

    fn join(&mut self, seat: Seat, entrant: &Entrant) {
        let class = self.content.class(&entrant.class);
        let figure = self.cast.figure(Figure::new(character::art(class, entrant.look), Role::Hero));
        // The town has unlimited joins over its lifetime, so a visitor's id comes from its seat and not from a counter.
        let id = protocol::ThingId(self.places.len() as u16 + u16::from(seat.0));
        let tuning = Tuning { moves: [MoveTuning::default(); 4], ..character::tuning(class, class.stats) };
        let body = Body::at(self.spawn);
        let thing = Thing { id, figure, position: body.position, angle: body.facing, ..Thing::default() };
        self.walkers.insert(seat, Walker { thing, body, loadout: Arc::new(Loadout { tuning, ..Loadout::default() }) });
    }
}

fn place_figure(place: &Place) -> Figure {
    let screen = |name| Use::Screen { name, greeting: place.lines.join(" ") };
    let usage = place.screen.clone().map_or_else(|| Use::Talk(place.lines.clone()), screen);
    Figure {
        name: place.name.clone(),
        usable: Some((place.verb.clone(), usage)),
        ..Figure::new(&place.art, Role::Fixture)
    }
}

impl Mode for Hollow {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.tick
    }

    fn step(&mut self, inputs: &[(Seat, Input)], _: &mut Effects) {
        self.tick = self.tick.wrapping_add(1);
        let mut moved = BTreeSet::new();
        for (seat, input) in inputs {
            match (input, self.walkers.get_mut(seat)) {
                (Input::Join(entrant), _) => self.join(*seat, entrant),
                (Input::Disconnected, _) => drop(self.walkers.remove(seat)),
                (Input::Controls { controls, .. }, Some(walker)) if moved.insert(*seat) => {
                    walker.body.step(*controls, &walker.loadout.tuning, &self.terrain);
                    follow_body(&mut walker.thing, &walker.body, None, self.tick);
                }
                _ => {}
            }
        }
    }

    fn show(&self, seat: Seat) -> Option<Shown> {
        let me = self.walkers.get(&seat)?;
        let everything = self.places.iter().chain(self.walkers.values().map(|walker| &walker.thing));
        Some(Shown::World(Box::new(View {
            tick: self.tick,
            zone: self.zone.clone(),
            terrain: self.terrain.clone(),
            trail: Arc::default(),
            figures: self.cast.figures(),
            body: me.body,
            status: Status { me: me.thing.id, run: None },
            loadout: me.loadout.clone(),
            team: Vec::new(),
            pile: Vec::new(),
            things: everything.filter(|thing| me.body.position.within(thing.position, SIGHT_RANGE)).copied().collect(),
            has_fog_of_war: false,
        })))
    }

    fn is_over(&self) -> bool {
        false
    }

    fn digest(&self) -> u64 {
        digest(&(self.tick, &self.walkers))
    }
}

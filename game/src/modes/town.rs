//! The town (Blackthorn Hollow): a mode in which heroes only walk. Shopping and other town actions go to the store as
//! requests.

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{
    Archetype, Interaction, Loadout, MoveConfig, MoveState, MoveTuning, NameTag, Point, Role, SIGHT_RANGE, Status,
    Terrain, Thing, ThingId, UsePrompt, View, Zone,
};

use crate::content::{Content, TICK_RATE, TownPlace};
use crate::core::digest::StateHasher;
use crate::core::entities::{ArchetypeTable, sync_with_movement};
use crate::mode::{Effects, GameMode, Input, PlayerView, Seat};
use crate::progression::character::{self, CharacterSetup};
use crate::progression::moveset::Moveset;

pub struct Town {
    content: Arc<Content>,
    zone: Arc<Zone>,
    terrain: Arc<Terrain>,
    spawn: Point,
    tick: u32,
    archetypes: ArchetypeTable,
    places: Vec<Thing>,
    visitors: BTreeMap<Seat, Visitor>,
}

/// A player's hero in the town.
struct Visitor {
    tag: NameTag,
    thing: Thing,
    body: MoveState,
    loadout: Arc<Loadout>,
}

impl Town {
    pub fn new(content: Arc<Content>) -> Self {
        let town = &content.town;
        let map = &content.town_map;
        let marker_position =
            |marker: &str| map.template.markers(marker).next().expect("content has every town mark").centre();
        let mut archetypes = ArchetypeTable::default();
        Self {
            zone: Arc::new(Zone {
                name: town.name.clone(),
                subtitle: String::new(),
                depth: 0,
                tick_rate: TICK_RATE as u8,
                ambient: map.ambient,
                music: town.music.clone(),
                is_dark: false,
            }),
            terrain: Arc::new(map.template.terrain.clone()),
            spawn: marker_position("spawn"),
            tick: 0,
            places: town
                .places
                .iter()
                .map(|(id, place)| archetypes.spawn(place_archetype(place), marker_position(id), 0))
                .collect(),
            archetypes,
            visitors: BTreeMap::new(),
            content,
        }
    }

    /// Adds a visitor, or updates the looks of one who is already here.
    fn join(&mut self, seat: Seat, setup: &CharacterSetup) {
        let class = self.content.class(&setup.class);
        let archetype = self.archetypes.intern(Archetype {
            held: character::weapon_art(class, &setup.worn, &self.content),
            pet: setup.attire.pet.clone(),
            ..Archetype::new(character::art(class, setup.look, &setup.attire), Role::Hero)
        });
        // A visitor's id comes from its seat. The town has unlimited joins, so a counter would wrap round and reuse ids
        // that are still in use.
        let id = ThingId(self.places.len() as u16 + u16::from(seat.0));
        let walking = Moveset::new(class, "", None, &self.content).move_config(class.stats);
        let move_config = MoveConfig { moves: [MoveTuning::default(); _], ..walking };
        let body = self.visitors.get(&seat).map_or(MoveState::at(self.spawn), |visitor| visitor.body);
        let thing = Thing { id, archetype, position: body.position, angle: body.facing, ..Thing::default() };
        let loadout = Arc::new(Loadout { move_config, ..Loadout::default() });
        let tag = NameTag { thing: id, name: setup.name.clone(), title: setup.attire.title.clone() };
        self.visitors.insert(seat, Visitor { tag, thing, body, loadout });
        self.update_name_tags();
    }

    /// Tells every visitor the names of all the others.
    fn update_name_tags(&mut self) {
        let tags: Vec<_> = self.visitors.values().map(|it| it.tag.clone()).collect();
        for visitor in self.visitors.values_mut() {
            let others = tags.iter().filter(|tag| tag.thing != visitor.thing.id);
            Arc::make_mut(&mut visitor.loadout).name_tags = others.cloned().collect();
        }
    }
}

fn place_archetype(place: &TownPlace) -> Archetype {
    let screen = |name| Interaction::Screen { name, greeting: place.lines.join(" ") };
    let usage = place.screen.clone().map_or_else(|| Interaction::Talk(place.lines.clone()), screen);
    Archetype {
        name: place.name.clone(),
        prompt: Some(UsePrompt::new(&place.verb, usage)),
        ..Archetype::new(&place.art, Role::Fixture)
    }
}

impl GameMode for Town {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.tick
    }

    fn step(&mut self, inputs: &[(Seat, Input)], _: &mut Effects) {
        self.tick = self.tick.wrapping_add(1);
        let mut steps_taken = [0; 1 << u8::BITS];
        for (seat, input) in inputs {
            match (input, self.visitors.get_mut(seat)) {
                (Input::Join(setup), _) => self.join(*seat, setup),
                (Input::Disconnected, _) => {
                    self.visitors.remove(seat);
                    self.update_name_tags();
                }
                (Input::Controls { controls, .. }, Some(visitor)) if steps_taken[seat.index()] < 2_u8 => {
                    steps_taken[seat.index()] += 1;
                    visitor.body.step(*controls, &visitor.loadout.move_config, &self.terrain);
                    sync_with_movement(&mut visitor.thing, &visitor.body, None, self.tick);
                }
                _ => {}
            }
        }
    }

    fn player_view(&self, seat: Seat) -> Option<PlayerView> {
        let me = self.visitors.get(&seat)?;
        let everything = self.places.iter().chain(self.visitors.values().map(|visitor| &visitor.thing));
        Some(PlayerView::World(Box::new(View {
            tick: self.tick,
            zone: self.zone.clone(),
            terrain: self.terrain.clone(),
            trail: Arc::default(),
            archetypes: self.archetypes.archetypes(),
            body: me.body,
            status: Status { me: me.thing.id, run: None },
            loadout: me.loadout.clone(),
            build: Arc::default(),
            team: Vec::new(),
            nearby_loot: Vec::new(),
            things: everything.filter(|thing| me.body.position.within(thing.position, SIGHT_RANGE)).copied().collect(),
            has_fog_of_war: false,
        })))
    }

    fn is_over(&self) -> bool {
        false
    }

    fn digest(&self) -> u64 {
        let mut hasher = StateHasher::new();
        hasher.number(self.tick).count(self.visitors.len());
        for (seat, visitor) in &self.visitors {
            hasher.number(seat.0).point(visitor.body.position).number(visitor.body.facing.0);
        }
        hasher.finish()
    }
}

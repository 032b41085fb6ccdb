//! A level's props: traps, breakables, shrines, the vault's gate, the Dungeon Compactor and a cage.

use std::sync::Arc;

use protocol::{Figure, Glow, PIXEL, Point, Pose, Role, Shape, TILE, Terrain, Thing, Tile, Use};

use super::danger::{Dangers, Hazard};
use super::rules::Stage;
use crate::animal::Foundling;
use crate::content::{ShrineKind, TrapKind};
use crate::mode::Seat;

/// The distance from a pressure plate's centre within which a hero triggers it, in sub-pixels.
const PLATE: i32 = 8 * PIXEL;
/// A timed trap further than this from every hero is off screen, and does not fire.
const HAZARD_RANGE: i32 = 10 * TILE;
const BRASS_GLOW: Glow = Glow { colour: [96, 70, 24], radius: 3, flicker: false };

#[derive(Debug, Hash)]
pub(super) struct Trap {
    pub thing: Thing,
    kind: Arc<TrapKind>,
    /// The tick from which the trap can fire again.
    ready: u32,
}

#[derive(Debug, Hash)]
pub(super) struct Shrine {
    pub thing: Thing,
    pub kind: Arc<ShrineKind>,
    /// A bit for each seat that has used the shrine.
    pub visitors: u8,
}

impl Shrine {
    /// Returns the shrine as `seat` sees it: dark once that seat has used it.
    pub fn shown_to(&self, seat: Seat) -> Thing {
        Thing { pose: if self.visitors & 1 << seat.0 == 0 { Pose::Idle } else { Pose::Open }, ..self.thing }
    }
}

#[derive(Debug, Default, Hash)]
pub(super) struct Fixtures {
    pub traps: Vec<Trap>,
    pub breakables: Vec<Thing>,
    pub shrines: Vec<Shrine>,
    /// Each half of the gate, and the code of its tile once it is open.
    pub gate: Vec<(Thing, u8)>,
    pub compactor: Option<Thing>,
    /// The cage and its animal, which stays in this field after it is freed.
    pub cage: Option<(Thing, Foundling)>,
}

impl Fixtures {
    pub fn add_trap(&mut self, kind: &Arc<TrapKind>, tile: Tile, stage: &mut Stage) {
        let figure = Figure { glow: kind.glow.map(Into::into), ..Figure::new(&kind.art, Role::Trap) };
        self.traps.push(Trap { thing: stage.lasting(figure, tile.centre()), kind: kind.clone(), ready: 0 });
    }

    pub fn add_breakable(&mut self, art: &str, tile: Tile, stage: &mut Stage) {
        let figure = Figure { sounds: vec![(Pose::Die, "smash".into())], ..Figure::new(art, Role::Breakable) };
        self.breakables.push(stage.lasting(figure, tile.centre()));
    }

    pub fn add_shrine(&mut self, kind: &Arc<ShrineKind>, tile: Tile, stage: &mut Stage) {
        let (name, usable) = (kind.name.clone(), Some(("Pray".into(), Use::Act)));
        let figure = Figure { name, usable, glow: Some(kind.glow.into()), ..Figure::new(&kind.art, Role::Shrine) };
        self.shrines.push(Shrine { thing: stage.lasting(figure, tile.centre()), kind: kind.clone(), visitors: 0 });
    }

    /// `open` is the tile's code before it was blocked.
    pub fn add_gate(&mut self, art: &str, tile: Tile, open: u8, stage: &mut Stage) {
        let (name, usable) = ("Vault".into(), Some(("Unlock".into(), Use::Act)));
        let figure = Figure { name, usable, glow: Some(BRASS_GLOW), ..Figure::new(art, Role::Gate) };
        self.gate.push((stage.lasting(figure, tile.centre()), open));
    }

    pub fn add_compactor(&mut self, tile: Tile, stage: &mut Stage) {
        let screen = Use::Screen { name: "compactor".into(), greeting: "FEED ME. NO REFUNDS.".into() };
        let (name, usable) = ("Dungeon Compactor".into(), Some(("Sell".into(), screen)));
        let figure = Figure { name, usable, glow: Some(BRASS_GLOW), ..Figure::new("compactor", Role::Fixture) };
        self.compactor = Some(stage.lasting(figure, tile.centre()));
    }

    pub fn add_cage(&mut self, captive: Foundling, tile: Tile, stage: &mut Stage) {
        let (name, usable) = ("Caged animal".into(), Some(("Free".into(), Use::Act)));
        let sounds = vec![(Pose::Open, "cage".into())];
        let figure = Figure { name, usable, sounds, glow: Some(BRASS_GLOW), ..Figure::new("cage", Role::Cage) };
        self.cage = Some((stage.lasting(figure, tile.centre()), captive));
    }

    pub fn open_gate(&mut self, terrain: &mut Arc<Terrain>, now: u32) {
        for (thing, open) in &mut self.gate {
            (thing.pose, thing.since) = (Pose::Open, now);
            Arc::make_mut(terrain).set(thing.position.tile(), *open);
        }
    }

    /// Fires the traps that are due. `strength` is the portal's attack multiplier, in percent.
    pub fn spring(&mut self, heroes: &[Point], strength: i32, dangers: &mut Dangers, stage: &mut Stage) {
        let now = stage.now;
        for Trap { thing, kind, ready } in self.traps.iter_mut().filter(|trap| now >= trap.ready) {
            // Each timed trap's cycle is offset by its id, so that a room's traps do not all fire together.
            let is_due = kind.pressed || (now + u32::from(thing.id.0) * 23).is_multiple_of(kind.windup.0 + kind.rest.0);
            let range = if kind.pressed { PLATE } else { HAZARD_RANGE };
            if !is_due || !heroes.iter().any(|&hero| thing.position.within(hero, range)) {
                continue;
            }
            let (shape, force) = (Shape::Circle { radius: kind.radius.0 }, i32::from(kind.atk) * strength / 100);
            let blow = Hazard::blow(shape, thing.position, now + kind.windup.0, force, &kind.name);
            dangers.fuse(Hazard { inflicts: kind.inflicts, ..blow }, &kind.effect, &kind.sound, stage);
            if kind.pressed {
                dangers.show("", "trap_click", thing.position, stage);
            }
            *ready = now + kind.windup.0 + kind.rest.0;
        }
    }

    pub fn things(&self, seat: Seat) -> impl Iterator<Item = Thing> {
        let (traps, gate) = (self.traps.iter().map(|trap| trap.thing), self.gate.iter().map(|(thing, _)| *thing));
        let shrines = self.shrines.iter().map(move |shrine| shrine.shown_to(seat));
        traps
            .chain(self.breakables.iter().copied())
            .chain(shrines)
            .chain(gate)
            .chain(self.compactor)
            .chain(self.cage.as_ref().map(|(thing, _)| *thing))
    }
}

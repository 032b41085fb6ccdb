//! A level's props: traps, breakables, kegs, shrines, the vault's gate, the Dungeon Compactor (a machine that buys
//! items) and an animal's cage.

use std::sync::Arc;

use protocol::{Archetype, Glow, Interaction, PIXEL, Point, Pose, Role, TILE, Terrain, Thing, Tile, UsePrompt};

use super::hazards::{Hazard, Hazards};
use super::visual_effects::{Fx, VisualEffects};
use crate::content::{EnemyScaling, ShrineDef, TrapDef};
use crate::mode::Seat;
use crate::modes::dungeon::world::{SimContext, digest_fields};
use crate::progression::animal::NewAnimal;

/// The distance from a pressure plate's centre within which a hero triggers it, in world units.
const PLATE_RADIUS: i32 = 8 * PIXEL;
/// A timed trap fires only while a hero is within this distance of it.
const TRAP_ACTIVE_RANGE: i32 = 10 * TILE;
/// A timed trap's cycle is offset by this times its id, so that a room's traps do not all fire together.
const TRAP_OFFSET_TICKS: u32 = 23;
const BRASS_GLOW: Glow = Glow { colour: [96, 70, 24], radius: 3, flicker: false };

#[derive(Debug)]
pub(crate) struct Trap {
    pub thing: Thing,
    kind: Arc<TrapDef>,
    /// The tick from which the trap can fire again.
    ready_at: u32,
}

#[derive(Debug)]
pub(crate) struct Shrine {
    pub thing: Thing,
    pub kind: Arc<ShrineDef>,
    /// A bit for each seat that has used the shrine.
    pub used_by: u8,
}

impl Shrine {
    /// Returns the shrine as `seat` sees it: in the `Open` pose, which is unlit, once that seat has used it.
    pub fn thing_for(&self, seat: Seat) -> Thing {
        Thing { pose: if self.used_by & 1 << seat.0 == 0 { Pose::Idle } else { Pose::Open }, ..self.thing }
    }
}

/// One of the two tiles of the vault's gate.
#[derive(Debug)]
pub(crate) struct GateHalf {
    pub thing: Thing,
    /// The terrain code that this tile gets when the gate opens.
    open_code: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Cage {
    pub thing: Thing,
    /// The caged animal. It stays in this field after it is freed, when only the cage's pose changes.
    pub animal: NewAnimal,
}

#[derive(Debug)]
pub(crate) struct Keg {
    pub thing: Thing,
    /// The tick on which the keg explodes, once it has been lit.
    pub explodes_at: Option<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Props {
    pub traps: Vec<Trap>,
    pub breakables: Vec<Thing>,
    pub kegs: Vec<Keg>,
    /// The characters who stand by offers.
    pub keepers: Vec<Thing>,
    pub shrines: Vec<Shrine>,
    pub gate: Vec<GateHalf>,
    pub compactor: Option<Thing>,
    pub cage: Option<Cage>,
}

digest_fields!(Trap { thing, ready_at } except { kind });
digest_fields!(Shrine { thing, used_by } except { kind });
digest_fields!(GateHalf { thing } except { open_code });
digest_fields!(Cage { thing, animal });
digest_fields!(Keg { thing, explodes_at });
digest_fields!(Props { traps, breakables, kegs, keepers, shrines, gate, compactor, cage });

impl Props {
    pub fn add_trap(&mut self, kind: &Arc<TrapDef>, tile: Tile, sim: &mut SimContext) {
        let archetype = Archetype { glow: kind.glow.map(Into::into), ..Archetype::new(&kind.art, Role::Trap) };
        self.traps.push(Trap { thing: sim.spawn(archetype, tile.centre()), kind: kind.clone(), ready_at: 0 });
    }

    pub fn add_breakable(&mut self, art: &str, tile: Tile, sim: &mut SimContext) {
        let archetype = Archetype { sounds: vec![(Pose::Die, "smash".into())], ..Archetype::new(art, Role::Breakable) };
        self.breakables.push(sim.spawn(archetype, tile.centre()));
    }

    pub fn add_keg(&mut self, tile: Tile, sim: &mut SimContext) {
        let thing = sim.spawn(Archetype::new("powder_keg", Role::Breakable), tile.centre());
        self.kegs.push(Keg { thing, explodes_at: None });
    }

    pub fn add_shrine(&mut self, kind: &Arc<ShrineDef>, tile: Tile, sim: &mut SimContext) {
        let name = kind.name.clone();
        let prompt = Some(UsePrompt::activate("Pray"));
        let archetype =
            Archetype { name, prompt, glow: Some(kind.glow.into()), ..Archetype::new(&kind.art, Role::Shrine) };
        self.shrines.push(Shrine { thing: sim.spawn(archetype, tile.centre()), kind: kind.clone(), used_by: 0 });
    }

    /// Adds one half of the vault's gate. `open_code` is the terrain code to restore when the gate opens.
    pub fn add_gate(&mut self, art: &str, tile: Tile, open_code: u8, sim: &mut SimContext) {
        let name = "Vault".into();
        let prompt = Some(UsePrompt::activate("Unlock"));
        let archetype = Archetype { name, prompt, glow: Some(BRASS_GLOW), ..Archetype::new(art, Role::Gate) };
        self.gate.push(GateHalf { thing: sim.spawn(archetype, tile.centre()), open_code });
    }

    pub fn add_compactor(&mut self, tile: Tile, sim: &mut SimContext) {
        let screen = Interaction::Screen { name: "compactor".into(), greeting: "FEED ME. NO REFUNDS.".into() };
        let name = "Dungeon Compactor".into();
        let prompt = Some(UsePrompt::new("Sell", screen));
        let archetype =
            Archetype { name, prompt, glow: Some(BRASS_GLOW), ..Archetype::new("compactor", Role::Fixture) };
        self.compactor = Some(sim.spawn(archetype, tile.centre()));
    }

    pub fn add_cage(&mut self, animal: NewAnimal, tile: Tile, sim: &mut SimContext) {
        let name = "Caged animal".into();
        let prompt = Some(UsePrompt::activate("Free"));
        let sounds = vec![(Pose::Open, "cage".into())];
        let archetype =
            Archetype { name, prompt, sounds, glow: Some(BRASS_GLOW), ..Archetype::new("cage", Role::Cage) };
        self.cage = Some(Cage { thing: sim.spawn(archetype, tile.centre()), animal });
    }

    pub fn open_gate(&mut self, terrain: &mut Arc<Terrain>, now: u32) {
        for GateHalf { thing, open_code } in &mut self.gate {
            thing.pose = Pose::Open;
            thing.pose_tick = now;
            Arc::make_mut(terrain).set(thing.position.tile(), *open_code);
        }
    }

    /// Fires the traps that are due. `heroes` and `chasers` (the enemies that are after one) press the plates.
    pub fn trigger_traps(
        &mut self,
        heroes: &[Point],
        chasers: &[Point],
        scaling: EnemyScaling,
        hazards: &mut Hazards,
        visuals: &mut VisualEffects,
        sim: &mut SimContext,
    ) {
        let now = sim.now;
        for Trap { thing, kind, ready_at } in self.traps.iter_mut().filter(|trap| now >= trap.ready_at) {
            let is_due = kind.is_pressure_plate
                || (now + u32::from(thing.id.0) * TRAP_OFFSET_TICKS).is_multiple_of(kind.windup.0 + kind.rest.0);
            let range = if kind.is_pressure_plate { PLATE_RADIUS } else { TRAP_ACTIVE_RANGE };
            let chasers = if kind.is_pressure_plate { chasers } else { &[] };
            if !is_due || !heroes.iter().chain(chasers).any(|&actor| thing.position.within(actor, range)) {
                continue;
            }
            let lands_at = now + kind.windup.0;
            let hazard = Hazard::environmental(kind.radius.0, thing.position, lands_at, kind.atk, &kind.name, scaling);
            hazards.schedule(
                Hazard { inflicts: kind.inflicts, ..hazard },
                Fx::new(&kind.effect, &kind.sound),
                visuals,
                sim,
            );
            if kind.is_pressure_plate {
                visuals.spawn_effect(Fx::sound_only("trap_click"), thing.position, sim);
            }
            *ready_at = now + kind.windup.0 + kind.rest.0;
        }
    }

    pub fn things(&self, seat: Seat) -> impl Iterator<Item = Thing> {
        let traps = self.traps.iter().map(|trap| trap.thing);
        let gate = self.gate.iter().map(|half| half.thing);
        let shrines = self.shrines.iter().map(move |shrine| shrine.thing_for(seat));
        traps
            .chain(self.breakables.iter().copied())
            .chain(self.kegs.iter().map(|keg| keg.thing))
            .chain(self.keepers.iter().copied())
            .chain(shrines)
            .chain(gate)
            .chain(self.compactor)
            .chain(self.cage.as_ref().map(|cage| cage.thing))
    }
}

//! What can block a doorway besides the vault's gate: barred doors and cracked walls. Also the levers.

use std::sync::Arc;

use protocol::{Archetype, Glow, Pose, Role, Terrain, Thing, Tile, UsePrompt};

use super::floor_plan::Doorway;
use crate::core::entities::set_pose;
use crate::modes::dungeon::world::{SimContext, digest_fields};

const LEVER_GLOW: Glow = Glow { colour: [70, 50, 40], radius: 2, flicker: false };

/// The terrain codes that a doorway's tiles switch between.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DoorwayCodes {
    pub open: u8,
    /// The floor under a closed door.
    pub barred: u8,
    pub walled: u8,
}

/// A barred door or a cracked wall, with one thing on each tile of its doorway.
#[derive(Debug)]
pub(crate) struct Door {
    pub halves: [Thing; 2],
}

#[derive(Debug)]
pub(crate) struct Lever {
    pub thing: Thing,
    pub opens: LeverTarget,
}

/// What a lever opens, by its index in the level's exits or barred doors.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LeverTarget {
    Exit(usize),
    Door(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Doors {
    codes: DoorwayCodes,
    barred: Vec<Door>,
    pub cracked_walls: Vec<Door>,
    pub levers: Vec<Lever>,
}

digest_fields!(Door { halves });
digest_fields!(Lever { thing } except { opens });
digest_fields!(Doors { barred, cracked_walls, levers } except { codes });

impl Doors {
    pub fn new(codes: DoorwayCodes) -> Self {
        Self { codes, ..Self::default() }
    }

    /// Bars a doorway, and returns the door's index. `prompt` is shown to a hero who stands by it.
    pub fn bar(
        &mut self,
        doorway: Doorway,
        prompt: Option<UsePrompt>,
        terrain: &mut Arc<Terrain>,
        sim: &mut SimContext,
    ) -> usize {
        let art = if is_across(doorway) { "portcullis.across" } else { "portcullis.along" };
        let sounds = vec![(Pose::Open, "portcullis".into())];
        let archetype = Archetype { name: "Bars".into(), prompt, sounds, ..Archetype::new(art, Role::Door) };
        self.barred.push(Door::new(doorway, &archetype, self.codes.barred, terrain, sim));
        self.barred.len() - 1
    }

    pub fn add_cracked_wall(&mut self, doorway: Doorway, terrain: &mut Arc<Terrain>, sim: &mut SimContext) {
        let art = if is_across(doorway) { "crack.face" } else { "crack.top" };
        let sounds = vec![(Pose::Die, "wall_break".into())];
        let archetype = Archetype { sounds, ..Archetype::new(art, Role::CrackedWall) };
        self.cracked_walls.push(Door::new(doorway, &archetype, self.codes.walled, terrain, sim));
    }

    pub fn add_lever(&mut self, tile: Tile, opens: LeverTarget, sim: &mut SimContext) {
        let detail = match opens {
            LeverTarget::Exit(_) => "It opens an exit.",
            LeverTarget::Door(_) => "It opens a barred room.",
        };
        let archetype = Archetype {
            name: "Lever".into(),
            prompt: Some(UsePrompt::activate("Pull").with_detail(detail)),
            sounds: vec![(Pose::Open, "lever".into())],
            glow: Some(LEVER_GLOW),
            ..Archetype::new("lever", Role::Lever)
        };
        self.levers.push(Lever { thing: sim.spawn(archetype, tile.centre()), opens });
    }

    pub fn unbar(&mut self, index: usize, terrain: &mut Arc<Terrain>, now: u32) {
        self.barred[index].open(Pose::Open, self.codes, terrain, now);
    }

    pub fn break_wall(&mut self, index: usize, terrain: &mut Arc<Terrain>, now: u32) {
        self.cracked_walls[index].open(Pose::Die, self.codes, terrain, now);
    }

    /// Returns the things of the doors that a lever opens.
    pub fn lever_door_things(&self) -> impl Iterator<Item = Thing> {
        let doors =
            self.levers.iter().filter_map(|it| if let LeverTarget::Door(door) = it.opens { Some(door) } else { None });
        doors.flat_map(|door| self.barred[door].halves)
    }

    pub fn things(&self) -> impl Iterator<Item = Thing> {
        let doors = self.barred.iter().chain(&self.cracked_walls).flat_map(|door| door.halves);
        doors.chain(self.levers.iter().map(|lever| lever.thing))
    }
}

impl Door {
    fn new(
        doorway: Doorway,
        archetype: &Archetype,
        code: u8,
        terrain: &mut Arc<Terrain>,
        sim: &mut SimContext,
    ) -> Self {
        for tile in doorway {
            Arc::make_mut(terrain).set(tile, code);
        }
        Self { halves: doorway.map(|tile| sim.spawn(archetype.clone(), tile.centre())) }
    }

    /// Clears the doorway, unless it has caved in.
    fn open(&mut self, pose: Pose, codes: DoorwayCodes, terrain: &mut Arc<Terrain>, now: u32) {
        for half in &mut self.halves {
            set_pose(half, pose, now);
            let tile = half.position.tile();
            if [codes.barred, codes.walled].contains(&terrain.code(tile)) {
                Arc::make_mut(terrain).set(tile, codes.open);
            }
        }
    }
}

/// Returns whether a doorway's tiles lie side by side, in a north or south wall.
pub(crate) fn is_across(doorway: Doorway) -> bool {
    doorway[0].y == doorway[1].y
}

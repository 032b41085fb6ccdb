//! A hero's archetypes: how other players see and hear it.

use protocol::{Archetype, ArchetypeId, Glow, Move, Pose, Role, UsePrompt};

use super::build::Build;
use crate::modes::dungeon::world::SimContext;
use crate::progression::moveset::Moveset;

const LANTERN_GLOW: Glow = Glow { colour: [118, 98, 70], radius: 7, flicker: false };

#[derive(Debug)]
pub(crate) struct HeroArchetypes {
    pub standing: ArchetypeId,
    pub(super) downed: ArchetypeId,
    /// Whether the hero's moves may have changed since these were made.
    pub(super) are_stale: bool,
}

impl HeroArchetypes {
    pub(super) fn new(standing: Archetype, sim: &mut SimContext) -> Self {
        let downed = Archetype {
            sounds: vec![(Pose::Die, "downed".into())],
            prompt: Some(UsePrompt::activate("Help up")),
            ..standing.clone()
        };
        Self { standing: sim.archetypes.intern(standing), downed: sim.archetypes.intern(downed), are_stale: false }
    }
}

pub(super) fn standing_archetype(build: &Build, moveset: &Moveset) -> Archetype {
    let sounds = Move::ALL.map(|which| (which.pose(), moveset.action(which).sound.clone()));
    Archetype {
        held: moveset.held_art().into(),
        trail: build.attire.trail.clone(),
        glow: Some(LANTERN_GLOW),
        sounds: sounds.into_iter().chain([(Pose::Die, "death".into())]).collect(),
        effects: Move::ALL.map(|which| (which.pose(), moveset.action(which).effect.clone())).into(),
        ..Archetype::new(build.art(), Role::Hero)
    }
}

//! Visual effects: short animations and sounds at a point, which do not affect gameplay.

use protocol::{Archetype, Point, Pose, Role, Thing};

use crate::modes::dungeon::world::SimContext;

/// The names of an effect's sprite and sound.
#[derive(Clone, Copy)]
pub(crate) struct Fx<'a> {
    pub art: Option<&'a str>,
    pub sound: Option<&'a str>,
}

impl<'a> Fx<'a> {
    pub fn new(art: &'a str, sound: &'a str) -> Self {
        Self { art: Some(art), sound: Some(sound) }
    }

    pub fn silent(art: &'a str) -> Self {
        Self { art: Some(art), sound: None }
    }

    pub fn sound_only(sound: &'a str) -> Self {
        Self { art: None, sound: Some(sound) }
    }
}

/// The visual effects of one level. Each starts on its thing's `pose_tick`.
#[derive(Debug, Default)]
pub(crate) struct VisualEffects(Vec<Thing>);

impl VisualEffects {
    pub fn spawn_effect(&mut self, fx: Fx, at: Point, sim: &mut SimContext) {
        self.schedule(fx, at, sim.now, sim);
    }

    /// Spawns an effect from content that may leave out its art, its sound or both.
    pub fn spawn_if_any(&mut self, art: &str, sound: &str, at: Point, sim: &mut SimContext) {
        if !(art.is_empty() && sound.is_empty()) {
            self.spawn_effect(Fx::new(art, sound), at, sim);
        }
    }

    /// Spawns an effect that starts on `tick`.
    pub(super) fn schedule(&mut self, fx: Fx, at: Point, tick: u32, sim: &mut SimContext) {
        // Content may leave a sound's name empty.
        let sounds = fx.sound.into_iter().filter(|name| !name.is_empty()).map(|name| (Pose::Idle, name.into()));
        let archetype =
            Archetype { sounds: sounds.collect(), ..Archetype::new(fx.art.unwrap_or_default(), Role::Effect) };
        self.0.push(Thing { pose_tick: tick, ..sim.spawn_transient(archetype, at) });
    }

    pub(super) fn expire(&mut self, now: u32) {
        self.0.retain(|thing| now < thing.pose_tick + u32::from(Role::EFFECT_TICKS));
    }

    pub(super) fn things(&self, now: u32) -> impl Iterator<Item = Thing> {
        self.0.iter().copied().filter(move |thing| thing.pose_tick <= now)
    }
}

//! `WorldState`: what the client keeps from frame to frame to present the world, whatever the style.

use protocol::{Archetype, EnemyRank, Point, Replica, Role, Shape, TILE, Thing, Visibility};

use super::camera::Camera;
use super::fog::Fog;
use super::interpolation::SnapshotBuffer;
use super::landmarks::{Landmark, Landmarks};
use super::pets::Pets;
use super::prediction::LocalPlayer;
use super::view::VisualEffect;
use crate::gfx::effects::Effects;

/// The distance within which a boss's health bar is shown and its music plays, in world units.
const BOSS_RANGE: i32 = 11 * TILE;
/// The capacity reserved for the effects that begin in one frame.
const NEW_EFFECTS_CAPACITY: usize = 256;

#[derive(Default)]
pub(super) struct WorldState {
    /// The animation clock. It stops during a pause or hit stop.
    pub now_ms: u32,
    pub snapshots: SnapshotBuffer,
    pub player: LocalPlayer,
    pub camera: Camera,
    pub fog: Fog,
    pub landmarks: Landmarks,
    pub pets: Pets,
    pub effects: Effects,
    /// The effects that have begun since the last `Style::update`.
    pub new_effects: Vec<VisualEffect>,
}

impl WorldState {
    pub fn enter_zone(&mut self, replica: &Replica) {
        let mut player = std::mem::take(&mut self.player);
        player.enter_zone(replica);
        *self = Self {
            now_ms: self.now_ms,
            player,
            fog: Fog::new(replica.terrain()),
            new_effects: Vec::with_capacity(NEW_EFFECTS_CAPACITY),
            ..Self::default()
        };
    }

    /// Returns the entities that the fog does not hide, at their interpolated positions.
    pub fn visible_things<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = (&'a Thing, &'a Archetype)> {
        self.snapshots.shown().iter().filter_map(|thing| {
            let archetype = replica.archetype(thing.archetype)?;
            let is_visible = replica.visibility().get(thing.position.tile()) >= min_visibility(&archetype.role);
            is_visible.then_some((thing, archetype))
        })
    }

    /// Moves each pet after its hero. Pets are only in town, where nothing is hidden.
    pub fn update_pets(&mut self, replica: &Replica, elapsed_ms: u32) {
        if replica.status().run.is_some() {
            return;
        }
        let has_pet = |thing: &&Thing| replica.archetype(thing.archetype).is_some_and(|it| !it.pet.is_empty());
        let position =
            |thing: &Thing| if thing.id == replica.status().me { self.player.position() } else { thing.position };
        let owners = self.snapshots.shown().iter().filter(has_pet).map(|thing| (thing.id, position(thing)));
        self.pets.follow(owners, elapsed_ms);
    }

    pub fn enemy_positions<'a>(&'a self, replica: &'a Replica) -> impl Iterator<Item = Point> {
        self.visible_things(replica)
            .filter(|(thing, archetype)| thing.is_hostile(archetype))
            .map(|(thing, _)| thing.position)
    }

    /// Returns the nearby living boss, if one has been seen, with its name and music.
    pub fn boss<'a>(&self, replica: &'a Replica) -> Option<(&'a Thing, &'a str, &'a str)> {
        let here = replica.body().position;
        let (id, ..) = self
            .landmarks
            .all()
            .find(|&(_, landmark, at)| landmark == Landmark::Boss && at.within(here, BOSS_RANGE))?;
        let thing = replica.thing(id)?;
        let archetype = replica.archetype(thing.archetype)?;
        let Role::Enemy { rank: EnemyRank::Boss { music }, .. } = &archetype.role else { return None };
        Some((thing, &archetype.name, music))
    }

    /// Returns the drawn position of the player's hero, or of the teammate being spectated.
    pub fn focus(&self, replica: &Replica) -> Point {
        let watched = replica.status().run.as_ref().and_then(|run| run.spectating);
        let watched = watched.and_then(|id| self.snapshots.shown().iter().find(|thing| thing.id == id));
        watched.map_or(self.player.position(), |thing| thing.position)
    }

    /// Returns the point that the camera follows. It leans towards a boss, whose head would otherwise be off screen.
    pub fn camera_target(&self, replica: &Replica) -> Point {
        let hero = self.focus(replica);
        let Some((boss, ..)) = self.boss(replica) else { return hero };
        let to_head = boss.position - Point::new(0, 2 * TILE) - hero;
        hero + Point::new(to_head.x / 4, to_head.y / 4)
    }
}

/// Returns the visibility that an entity's tile must have for the entity to be shown.
fn min_visibility(role: &Role) -> Visibility {
    match role {
        Role::Telegraph { shape: Shape::Circle { .. }, ticks: 0 } => Visibility::Visible,
        // A warning is shown even if its source is out of sight.
        Role::Telegraph { .. } | Role::CaveIn(_) | Role::Guide => Visibility::Hidden,
        Role::Chest
        | Role::Exit
        | Role::Stairs
        | Role::Loot(_)
        | Role::Pickup
        | Role::Corpse
        | Role::Trap
        | Role::Breakable
        | Role::Shrine
        | Role::Gate
        | Role::Fixture
        | Role::Cage
        | Role::QuestTarget
        | Role::SealedChest { .. }
        | Role::Offer(_)
        | Role::Lever
        | Role::Door
        | Role::CrackedWall => Visibility::Remembered,
        Role::Hero | Role::Enemy { .. } | Role::Projectile | Role::Effect | Role::AreaEffect { .. } => {
            Visibility::Visible
        }
    }
}

//! Landmarks for the map: chests, shrines, bosses and the like, remembered after they leave sight range. Also
//! the icons of landmarks and pings.

use std::collections::BTreeMap;

use protocol::{Archetype, EnemyRank, PingKind, Point, Pose, Replica, Role, SIGHT_RANGE, ThingId, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Chest,
    Shrine,
    Key,
    Vault,
    Compactor,
    Boss,
    Cage,
    SealedChest,
    Offer,
    Lever,
    Stairs,
}

impl Landmark {
    fn from_archetype(archetype: &Archetype) -> Option<Self> {
        match (&archetype.role, &archetype.prompt) {
            (Role::Chest, Some(_)) => Some(Self::Chest),
            (Role::Shrine, _) => Some(Self::Shrine),
            (Role::Pickup, _) if !archetype.name.is_empty() => Some(Self::Key),
            (Role::Gate, _) => Some(Self::Vault),
            (Role::Fixture, Some(_)) => Some(Self::Compactor),
            (Role::Enemy { rank: EnemyRank::Boss { .. }, .. }, _) => Some(Self::Boss),
            (Role::Cage, _) => Some(Self::Cage),
            (Role::SealedChest { .. }, _) => Some(Self::SealedChest),
            (Role::Offer(_), _) => Some(Self::Offer),
            (Role::Lever, _) => Some(Self::Lever),
            (Role::Stairs, _) => Some(Self::Stairs),
            _ => None,
        }
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Chest => "icon.chest",
            Self::Shrine => "icon.shrine",
            Self::Key => "icon.key",
            Self::Vault => "icon.vault",
            Self::Compactor => "icon.compactor",
            Self::Boss => "icon.boss",
            Self::Cage => "icon.paw",
            Self::SealedChest => "icon.sealed",
            Self::Offer => "icon.offer",
            Self::Lever => "icon.lever",
            Self::Stairs => "icon.stairs",
        }
    }
}

pub fn ping_art(kind: PingKind) -> &'static str {
    match kind {
        PingKind::Here => "ping.here",
        PingKind::Danger => "ping.danger",
        PingKind::Loot => "ping.loot",
        PingKind::Exit => "ping.exit",
    }
}

#[derive(Default)]
pub(super) struct Landmarks(BTreeMap<ThingId, (Landmark, Point)>);

impl Landmarks {
    pub fn update(&mut self, replica: &Replica) {
        let here = replica.body().position;
        self.0.retain(|&id, &mut (_, at)| match replica.thing(id) {
            Some(thing) => !matches!(thing.pose, Pose::Open | Pose::Die),
            None => !here.within(at, SIGHT_RANGE / 2),
        });
        for thing in replica.things().iter().filter(|thing| !matches!(thing.pose, Pose::Open | Pose::Die)) {
            if let Some(landmark) = replica.archetype(thing.archetype).and_then(Landmark::from_archetype)
                && replica.visibility().get(thing.position.tile()) != Visibility::Hidden
            {
                self.0.insert(thing.id, (landmark, thing.position));
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (ThingId, Landmark, Point)> {
        self.0.iter().map(|(&id, &(landmark, at))| (id, landmark, at))
    }
}

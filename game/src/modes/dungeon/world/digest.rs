//! The digest of a dungeon: a hash of its state, which replays are checked against.
//!
//! It covers only gameplay state. Strings and archetype ids have no [`Digest`], so that rewording a text or renaming a
//! sprite changes no digest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use protocol::{Angle, ItemId, MoveState, Point, Shape, Terrain, Thing, ThingId, Tile};

use crate::content::{EnemyDef, Stat, Stats, StatusKind};
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;
use crate::mode::Seat;
use crate::progression::animal::NewAnimal;
use crate::progression::item::Item;
use crate::progression::pouch::Pouch;

/// State that is part of the digest.
pub(crate) trait Digest {
    fn add_to(&self, hasher: &mut StateHasher);
}

/// Implements [`Digest`] for a struct. Every field must be listed, either to be added or under `except`, so that a new
/// field cannot be left out by accident.
macro_rules! digest_fields {
    ($type:ident { $($field:ident),* $(,)? } $(except { $($skipped:ident),* $(,)? })?) => {
        impl $crate::modes::dungeon::world::Digest for $type {
            fn add_to(&self, hasher: &mut $crate::core::digest::StateHasher) {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($field.add_to(hasher);)*
            }
        }
    };
}
pub(crate) use digest_fields;

/// Implements [`Digest`] for types that are one number each.
macro_rules! digest_as_number {
    ($($type:ty: |$value:ident| $number:expr;)*) => {
        $(impl Digest for $type {
            fn add_to(&self, hasher: &mut StateHasher) {
                let $value = self;
                hasher.number($number);
            }
        })*
    };
}

digest_as_number! {
    bool: |flag| *flag;
    u8: |number| *number;
    u16: |number| *number;
    u32: |number| *number;
    u64: |number| number.cast_signed();
    i32: |number| *number;
    usize: |number| *number as i64;
    Angle: |angle| angle.0;
    Seat: |seat| seat.0;
    ThingId: |id| id.0;
    ItemId: |id| id.0;
    Item: |item| item.id.0;
    StatusKind: |kind| *kind as u8;
}

digest_fields!(Point { x, y });
digest_fields!(Tile { x, y });

impl<T: Digest> Digest for Option<T> {
    fn add_to(&self, hasher: &mut StateHasher) {
        self.as_slice().add_to(hasher);
    }
}

impl<T: Digest> Digest for [T] {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.count(self.len());
        for element in self {
            element.add_to(hasher);
        }
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn add_to(&self, hasher: &mut StateHasher) {
        self.0.add_to(hasher);
        self.1.add_to(hasher);
    }
}

impl<K, V: Digest> Digest for BTreeMap<K, V> {
    /// Adds the values in the order of their keys. The keys are left out.
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.count(self.len());
        for value in self.values() {
            value.add_to(hasher);
        }
    }
}

impl<T: Digest> Digest for BTreeSet<T> {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.count(self.len());
        for element in self {
            element.add_to(hasher);
        }
    }
}

impl Digest for Range<u32> {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(self.start).number(self.end);
    }
}

impl Digest for Rng {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.rng(self);
    }
}

impl Digest for Thing {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(self.id.0).point(self.position).number(self.angle.0);
        hasher.number(self.pose as u8).number(self.pose_tick);
    }
}

impl Digest for MoveState {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.point(self.position).number(self.facing.0).number(self.dash_direction.0);
        hasher.number(self.slow_ticks).number(self.stun_ticks).number(self.sprint_ticks).number(self.pull_ticks);
        hasher.number(self.combo).number(self.combo_ticks);
        self.active_move.map(|active| (active.kind as u8, active.ticks_left)).add_to(hasher);
        self.cooldowns.add_to(hasher);
    }
}

impl Digest for Shape {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Circle { radius } => hasher.number(0).number(radius),
            Self::Cone { radius, spread } => hasher.number(1).number(radius).number(spread),
            Self::Lane { length, radius } => hasher.number(2).number(length).number(radius),
        };
    }
}

impl Digest for Terrain {
    /// Adds the tiles that are not walls, each with whether it is solid.
    fn add_to(&self, hasher: &mut StateHasher) {
        for (index, kind) in self.tiles().map(|tile| self.kind(tile)).enumerate().filter(|(_, kind)| !kind.wall) {
            hasher.count(index).number(kind.solid);
        }
    }
}

impl Digest for Stats {
    fn add_to(&self, hasher: &mut StateHasher) {
        for stat in Stat::ALL {
            hasher.number(self[stat]);
        }
    }
}

impl Digest for EnemyDef {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.id(&self.id);
    }
}

impl Digest for NewAnimal {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.id(&self.species).number(self.rarity as u8);
    }
}

impl Digest for Pouch {
    fn add_to(&self, hasher: &mut StateHasher) {
        for (id, count) in self.counts() {
            hasher.id(id).number(count);
        }
    }
}

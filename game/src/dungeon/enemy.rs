//! An enemy's body: where it is and has been, its health, and what ails it.

use std::sync::Arc;

use protocol::{Angle, Figure, Marks, Point, Pose, Role, Terrain, Thing, slide};

use super::history::History;
use super::rules::Stage;
use crate::cast::hold_pose;
use crate::content::{Species, TICK_RATE};
use crate::mode::Seat;
use crate::stats::{Stat, Stats};

const FLINCH_TICKS: u32 = 5;
/// How long remains lie on the floor.
const REMAINS_TICKS: u32 = 4 * TICK_RATE;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Doing {
    Idling,
    /// `lost` counts the ticks since it last saw a hero.
    Hunting {
        lost: u32,
    },
    WindingUp {
        until: u32,
        angle: Angle,
        spots: Vec<Point>,
    },
    Charging {
        until: u32,
        angle: Angle,
        speed: i32,
    },
    Recovering {
        until: u32,
    },
    /// Sliding by `push` each tick for the first few, then dazed.
    Reeling {
        until: u32,
        push: Point,
    },
    Dead,
}

#[derive(Debug, Hash)]
pub(super) struct Enemy {
    pub species: Arc<Species>,
    pub stats: Stats,
    pub health: i32,
    pub thing: Thing,
    pub home: Point,
    pub doing: Doing,
    /// The tick from which it may attack again.
    pub ready: u32,
    pub stunned_until: u32,
    pub slowed_until: u32,
    /// Until when it burns, and who lit it.
    pub burning: Option<(u32, Seat)>,
    history: History<Point>,
}

impl Enemy {
    pub fn new(species: &Arc<Species>, strength: i32, position: Point, stage: &mut Stage) -> Self {
        let voice = &species.sounds;
        let sounds = [(Pose::Windup, &voice.windup), (Pose::Attack, &voice.attack), (Pose::Die, &voice.die)];
        let figure = Figure {
            name: species.name.clone(),
            glow: species.glow.map(Into::into),
            sounds: sounds.map(|(pose, sound)| (pose, sound.clone())).into(),
            ..Figure::new(&species.art, Role::Foe { radius: species.radius.0 as u16 })
        };
        let stats = species.stats.scaled(strength);
        Self {
            species: species.clone(),
            stats,
            health: stats[Stat::Hp].max(1),
            thing: stage.lasting(figure, position),
            home: position,
            doing: Doing::Idling,
            ready: 0,
            stunned_until: 0,
            slowed_until: 0,
            burning: None,
            history: History::new(position),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.doing != Doing::Dead
    }

    pub fn has_crumbled(&self, now: u32) -> bool {
        !self.is_alive() && now > self.thing.since + REMAINS_TICKS
    }

    pub fn position_at(&self, tick: u32, now: u32) -> Point {
        self.history.at(tick, now).unwrap_or(self.thing.position)
    }

    pub fn shove(&mut self, by: Point, terrain: &Terrain) {
        self.thing.position = slide(terrain, self.thing.position, by);
    }

    pub fn walk(&mut self, angle: Angle, percent: i32, terrain: &Terrain, now: u32) {
        let percent = if now < self.slowed_until { percent / 2 } else { percent };
        self.shove(angle.times(i32::from(self.species.speed.0) * percent / 100), terrain);
        self.thing.angle = angle.snapped();
        hold_pose(&mut self.thing, Pose::Walk, now);
    }

    pub fn alert(&mut self) {
        if self.doing == Doing::Idling {
            self.doing = Doing::Hunting { lost: 0 };
        }
    }

    /// Knocks it `distance` along `angle`, and returns whether that broke off an attack. Only a stun can: a player
    /// who just holds the attack button must still get hit.
    pub fn stagger(&mut self, angle: Angle, distance: i32, stun: u32, now: u32) -> bool {
        let attacking = matches!(self.doing, Doing::WindingUp { .. } | Doing::Charging { .. });
        if !self.is_alive() || attacking && stun == 0 {
            return false;
        }
        self.stunned_until = self.stunned_until.max(now + stun);
        let push = angle.times((distance / FLINCH_TICKS as i32).min(protocol::TILE - 1));
        self.doing = Doing::Reeling { until: now + FLINCH_TICKS, push };
        (self.thing.pose, self.thing.since) = (Pose::Hurt, now);
        attacking
    }

    pub fn die(&mut self, now: u32) {
        (self.doing, self.health, self.burning) = (Doing::Dead, 0, None);
        (self.stunned_until, self.slowed_until) = (0, 0);
        hold_pose(&mut self.thing, Pose::Die, now);
    }

    pub fn end_tick(&mut self, now: u32) {
        self.history.record(now, self.thing.position);
        self.thing.wounds = wounds(self.health, self.stats[Stat::Hp]);
        self.thing.marks = Marks::default()
            .with(Marks::BURNING, self.burning.is_some())
            .with(Marks::SLOWED, now < self.slowed_until)
            .with(Marks::STUNNED, now < self.stunned_until);
    }
}

/// Only the dead show as [`Thing::SLAIN`].
pub(super) fn wounds(health: i32, most: i32) -> u8 {
    let (slain, most) = (i32::from(Thing::SLAIN), most.max(1));
    (slain - (health.clamp(0, most) * slain + most - 1) / most) as u8
}

//! An enemy's state: position and rewind history, health, status effects, movement and knockback.

use std::sync::Arc;

use protocol::{Angle, Figure, FigureId, Point, Pose, Rank, Role, TILE, Terrain, Thing, ThingId, slide};

use super::ailment::Ailments;
use super::history::History;
use super::rules::Stage;
use crate::cast::hold_pose;
use crate::content::{Ailment, Attack, Elite, Species, Stance, Strength, TICK_RATE};
use crate::mode::Seat;

const FLINCH_TICKS: u32 = 5;
/// How long a dead enemy stays on the floor.
const REMAINS_TICKS: u32 = 4 * TICK_RATE;
/// How far from its home position a boss will walk, in sub-pixels.
const LAIR: i32 = 6 * TILE;
/// The percentage of maximum health that a boss regains per second while it sees no hero, so that it cannot be killed
/// from cover.
const UNSEEN_MENDING: u8 = 5;
/// How far to each side a shield covers, in the steps of an [`Angle`].
const SHIELD_SPREAD: u8 = 56;
const BOSS_MUSIC: &str = "boss";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Doing {
    /// The enemy is disguised. The value is its real archetype.
    Hiding(FigureId),
    Idling,
    /// `unseen_ticks` counts the ticks since the enemy last saw a hero.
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
    Leaping {
        until: u32,
        to: Point,
    },
    Recovering {
        until: u32,
    },
    /// The enemy slides by `knockback` each tick up to `until`, and then stays still while it is stunned.
    Reeling {
        until: u32,
        push: Point,
    },
    Dead,
}

#[derive(Debug, Hash)]
pub(super) struct Enemy {
    pub species: Arc<Species>,
    pub elite: Option<Arc<Elite>>,
    /// The enemy that summoned this one. Minions give no reward, so that a summoner cannot be farmed.
    pub master: Option<ThingId>,
    pub health: i32,
    pub most_health: i32,
    pub force: i32,
    pub defence: i32,
    pub thing: Thing,
    pub home: Point,
    pub doing: Doing,
    /// The tick from which the enemy may attack again.
    pub ready: u32,
    /// The current phase: 0 at first, and then one more than its index in `kind.phases`.
    pub phase: u8,
    /// The index of the attack last used in this phase, or `u8::MAX` before the first.
    pub turn: u8,
    pub ailments: Ailments,
    /// The seat credited with the damage over time that this enemy takes.
    pub tormentor: Option<Seat>,
    history: History<Point>,
}

impl Enemy {
    pub fn new(
        species: &Arc<Species>,
        elite: Option<&Arc<Elite>>,
        strength: Strength,
        at: Point,
        stage: &mut Stage,
    ) -> Self {
        let scale = |figure: u16, strength: u16, more: fn(&Elite) -> u16| {
            let percent = i64::from(strength) * i64::from(elite.map_or(100, |elite| more(elite)));
            ((i64::from(figure) * percent + 5000) / 10_000).clamp(1, 1_000_000) as i32
        };
        let (mut thing, mut doing) = (stage.lasting(figure(species, elite), at), Doing::Idling);
        if species.stance == Stance::Ambush {
            doing = Doing::Hiding(thing.figure);
            thing.figure = stage.cast.figure(Figure::new(&format!("{}.hidden", species.art), Role::Fixture));
        }
        let most_health = scale(species.stats.hp, strength.health, |elite| elite.health);
        Self {
            species: species.clone(),
            elite: elite.cloned(),
            master: None,
            health: most_health,
            most_health,
            force: scale(species.stats.atk, strength.attack, |elite| elite.attack),
            defence: i32::from(species.stats.def) + elite.map_or(0, |elite| elite.def.into()),
            thing,
            home: at,
            doing,
            ready: 0,
            phase: 0,
            turn: u8::MAX,
            ailments: Ailments::default(),
            tormentor: None,
            history: History::new(at),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.doing != Doing::Dead
    }

    pub fn is_hiding(&self) -> bool {
        matches!(self.doing, Doing::Hiding(_))
    }

    /// Returns whether a dead enemy should be removed. A dead boss never is.
    pub fn has_crumbled(&self, now: u32) -> bool {
        !self.is_alive() && now > self.thing.since + REMAINS_TICKS && !self.species.is_boss()
    }

    pub fn position_at(&self, tick: u32, now: u32) -> Point {
        self.history.at(tick, now).unwrap_or(self.thing.position)
    }

    /// Returns the attacks of the current phase. `kind` is the enemy's own, passed separately so that the result does
    /// not borrow the enemy.
    pub fn attacks<'a>(&self, species: &'a Species) -> &'a [Attack] {
        self.phase.checked_sub(1).map_or(&species.attacks, |later| &species.phases[usize::from(later)].attacks)
    }

    /// Returns the multiplier for walking speed and attack recovery, in percent.
    pub fn pace(&self) -> u32 {
        let phase = self.phase.checked_sub(1).map_or(100, |later| self.species.phases[usize::from(later)].pace);
        (u32::from(phase) * self.elite.as_ref().map_or(100, |elite| u32::from(elite.pace)) / 100).max(1)
    }

    /// Returns whether the enemy's shield blocks an attack that comes from `side`.
    pub fn guards(&self, side: Angle) -> bool {
        self.species.stance == Stance::Shield
            && matches!(self.doing, Doing::Idling | Doing::Hunting { .. })
            && self.thing.angle.gap(side) <= SHIELD_SPREAD
    }

    pub fn shove(&mut self, by: Point, terrain: &Terrain) {
        if self.species.stance != Stance::Rooted {
            self.thing.position = slide(terrain, self.thing.position, by);
        }
    }

    pub fn walk(&mut self, angle: Angle, percent: u32, terrain: &Terrain, now: u32) {
        let percent = percent * self.pace() / if self.ailments.has(Ailment::Slow, now) { 200 } else { 100 };
        let step = angle.times((u32::from(self.species.speed.0) * percent / 100).min(TILE as u32 - 1) as i32);
        let here = self.thing.position;
        let strays = self.species.is_boss() && self.home.distance(here + step) > LAIR.max(self.home.distance(here));
        if !strays {
            self.shove(step, terrain);
        }
        self.thing.angle = angle.snapped();
        hold_pose(&mut self.thing, if strays { Pose::Idle } else { Pose::Walk }, now);
    }

    pub fn alert(&mut self) {
        if self.doing == Doing::Idling {
            self.doing = Doing::Hunting { lost: 0 };
        }
    }

    /// Makes the enemy idle when every hero is out of range. Otherwise it would, on their return, finish an attack
    /// whose telegraph had expired.
    pub fn lose_interest(&mut self) {
        if !matches!(self.doing, Doing::Hiding(_) | Doing::Leaping { .. } | Doing::Dead) {
            self.doing = Doing::Idling;
        }
    }

    /// Removes the enemy's disguise, if it has one.
    pub fn reveal(&mut self) {
        if let Doing::Hiding(figure) = self.doing {
            (self.thing.figure, self.doing) = (figure, Doing::Hunting { lost: 0 });
        }
    }

    /// Knocks the enemy back by `distance` along `angle`, and returns whether that interrupted an attack. Only a stun
    /// interrupts, so that a player who just holds the attack button still gets hit. Bosses and leaping enemies are
    /// immune.
    pub fn stagger(&mut self, angle: Angle, distance: i32, stun: u32, now: u32) -> bool {
        let attacking = matches!(self.doing, Doing::WindingUp { .. } | Doing::Charging { .. });
        let is_open = self.species.stance == Stance::Shield && matches!(self.doing, Doing::Recovering { .. });
        let is_steady = self.species.is_boss() || matches!(self.doing, Doing::Leaping { .. } | Doing::Dead);
        if is_steady || stun == 0 && (attacking || is_open || distance == 0) {
            return false;
        }
        self.ailments.inflict(Ailment::Stun, 0, stun, now);
        let push = angle.times((distance / FLINCH_TICKS as i32).min(TILE - 1));
        self.doing = Doing::Reeling { until: now + FLINCH_TICKS, push };
        (self.thing.pose, self.thing.since) = (Pose::Hurt, now);
        attacking
    }

    pub fn die(&mut self, now: u32) {
        // A leaping enemy dies at its landing point, or its loot could drop on the obstacle that it was jumping over.
        if let Doing::Leaping { to, .. } = self.doing {
            self.thing.position = to;
        }
        (self.doing, self.health, self.ailments) = (Doing::Dead, 0, Ailments::default());
        hold_pose(&mut self.thing, Pose::Die, now);
    }

    pub fn end_tick(&mut self, now: u32) {
        if self.health > 0 && now.is_multiple_of(TICK_RATE) {
            let mends = match self.doing {
                Doing::Idling | Doing::Hunting { lost: TICK_RATE.. } if self.species.is_boss() => UNSEEN_MENDING,
                _ => self.elite.as_ref().map_or(0, |elite| elite.mends),
            };
            self.health = (self.health + self.most_health * i32::from(mends) / 100).min(self.most_health);
        }
        self.history.record(now, self.thing.position);
        self.thing.wounds = wounds(self.health, self.most_health);
        self.thing.marks = self.ailments.marks(now);
    }
}

fn figure(species: &Species, elite: Option<&Arc<Elite>>) -> Figure {
    let (voice, windups, blows) = (&species.sounds, [Pose::Windup, Pose::Ability], [Pose::Attack, Pose::Skill]);
    let sounds = windups.map(|pose| (pose, &voice.windup)).into_iter().chain(blows.map(|pose| (pose, &voice.attack)));
    let (name, rank) = match elite {
        _ if species.is_boss() => (species.name.clone(), Rank::Boss { music: BOSS_MUSIC.into() }),
        Some(elite) => (format!("{} {}", elite.name, species.name), Rank::Elite(elite.art.clone())),
        None => (species.name.clone(), Rank::Common),
    };
    Figure {
        name,
        glow: species.glow.map(Into::into),
        sounds: sounds.chain([(Pose::Die, &voice.die)]).map(|(pose, sound)| (pose, sound.clone())).collect(),
        ..Figure::new(&species.art, Role::Foe { radius: species.radius.0 as u16, rank })
    }
}

/// Returns the missing health on a scale from 0 to [`Thing::SLAIN`], which only the dead reach.
pub(super) fn wounds(health: i32, most: i32) -> u8 {
    let (slain, most) = (i32::from(Thing::SLAIN), most.max(1));
    (slain - (health.clamp(0, most) * slain + most - 1) / most) as u8
}
